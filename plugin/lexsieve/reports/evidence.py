"""Looks up the documents that the report shows, and what each variant dropped from them."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import Stemmer

from lexsieve.core.arrays import Array, following, previous
from lexsieve.core.spelling import one_spelling
from lexsieve.corpus.corpus import Corpus
from lexsieve.corpus.language import COMMON_ENGLISH
from lexsieve.corpus.shard import TaggedShard
from lexsieve.data.ids import trec_id
from lexsieve.evaluation.comparison import Comparison
from lexsieve.reports.cases import Case, rankings_of
from lexsieve.rewriting.rewriter import Rewriter
from lexsieve.rewriting.rewritten import Rewritten, WordWeights

TITLE_LENGTH, LONGEST_TEXT, ALL_TEXTS, SHORTEST_TEXT = 110, 20_000, 1_200_000, 300
WORD = re.compile(r"[^\W_]+")
# A sentence of 10 to 22 words. Those with an adverb leave no variant empty.
SENTENCE = re.compile(r"(?<=[.!?] )(?:[^\s.]+ ){9,21}[^\s.]+ ?\.")
ADVERB = re.compile(r"[a-z]{4}ly\b")
SAMPLE_START = re.compile(r"\s*(?:\S+\s*){0,20}")


class Marks(NamedTuple):
    """What a variant does to a text.

    Attributes:
        lengths: In characters, of plain text and of marked text in turn.
        tenths: The weight of each marked word. Without weights, all marked text is dropped.
        dropped: The numbers of the weighted words that are not indexed.
    """

    lengths: list[int]
    tenths: list[int] | None = None
    dropped: list[int] | None = None


class Sample(NamedTuple):
    """The characters of a document that show what each variant does."""

    document: str
    start: int
    end: int


@dataclass
class Evidence:
    """What the documents add to the page, where they are at hand. Keys are document ids."""

    titles: dict[str, str] = field(default_factory=dict)
    texts: dict[str, str] = field(default_factory=dict)
    # Runs that rewrite alike share their marks, under the name of the first.
    marked_as: dict[str, str] = field(default_factory=dict)
    marks: dict[str, dict[str, Marks]] = field(default_factory=dict)
    # By topic number: for each of the query's stems, the document's words that have it, in lower case.
    matches: dict[int, dict[str, list[list[str]]]] = field(default_factory=dict)
    sample: Sample | None = None


class _Gatherer:
    def __init__(self, comparison: Comparison, cases: list[Case]) -> None:
        self.evidence = Evidence()
        self._comparison = comparison
        self.cases: dict[str, list[Case]] = {}
        for case in cases:
            for moved in filter(None, dict.fromkeys(case.moved)):
                self.cases.setdefault(moved, []).append(case)
        self.wanted = set(self.cases).union(
            *(top["doc"] for top in rankings_of(comparison, cases).values())
        )
        share = ALL_TEXTS // max(len(self.cases), 1)
        self._length = int(np.clip(share, SHORTEST_TEXT, LONGEST_TEXT))
        self._stem = Stemmer.Stemmer("porter").stemWords

    def add(self, name: str, texts: Iterable[str]) -> None:
        """`texts` are the document's fields, which the page shows with one character between."""
        fields = list(texts)
        title = " ".join(next(filter(None, fields), "")[: 2 * TITLE_LENGTH].split())
        self.evidence.titles[name] = _cut(title, TITLE_LENGTH)
        if name not in self.cases:
            return
        self.evidence.texts[name] = text = _cut(" ".join(fields), self._length)
        words = sorted(set(WORD.findall(text.lower())) - COMMON_ENGLISH)
        by_stem: dict[str, list[str]] = {}
        for word, stem in zip(words, self._stem(list(map(one_spelling, words))), strict=True):
            by_stem.setdefault(stem, []).append(word)
        for number, run in {case.number: case.run for case in self.cases[name]}.items():
            query = self._comparison.queries_of(run).get(self._comparison.topics[number], "")
            asked = dict.fromkeys(self._stem(WORD.findall(one_spelling(query).lower())))
            matching = [by_stem[stem] for stem in asked if stem in by_stem]
            self.evidence.matches.setdefault(number, {})[name] = matching

    def choose_sample(self, documents: Mapping[str, Iterable[str]]) -> None:
        """Take a sentence from these documents, or else the first words of one."""
        texts = {name: _cut(" ".join(own), self._length) for name, own in documents.items()}
        options = []
        for name, text in texts.items():
            options += [(name, each) for each in SENTENCE.finditer(text.replace("\n", " "))]
            if options and any(ADVERB.search(each[0]) for _, each in options[-10:]):
                break
        options.sort(key=lambda option: not ADVERB.search(option[1][0]))
        name, found = options[0] if options else (min(texts), SAMPLE_START.match(texts[min(texts)]))
        assert found
        self.evidence.texts[name], self.evidence.sample = texts[name], Sample(name, *found.span())


def gather_evidence(
    comparison: Comparison,
    cases: list[Case],
    corpus: Corpus | None,
    rewriters: Mapping[str, Rewriter],
) -> Evidence:
    """Find the cases' documents in a corpus, and what the Rewriter of each run dropped from them."""
    gatherer = _Gatherer(comparison, cases)
    evidence = gatherer.evidence
    firsts: dict[str, str] = {}
    for run, rewriter in rewriters.items():
        evidence.marked_as[run] = firsts.setdefault(rewriter.text_key, run)
    variants = set(rewriters) - comparison.control_runs
    for shard in corpus.shards_with(gatherer.wanted) if corpus else ():
        texts = shard.by_document(shard.field_texts())
        ids = enumerate(map(trec_id, shard.catalogue.ids))
        places = {name: place for place, name in ids if name in gatherer.wanted}
        if places and rewriters and not evidence.sample:
            gatherer.choose_sample({name: texts[place] for name, place in places.items()})
        rewritten: dict[str, Array | WordWeights] = {}
        for name, place in places.items():
            gatherer.add(name, texts[place])
            if name not in evidence.texts:
                continue
            is_sample = evidence.sample and name == evidence.sample.document
            own = variants | {case.run for case in gatherer.cases.get(name, ())}
            shown = (first for run, first in evidence.marked_as.items() if is_sample or run in own)
            span = _span(shard, place, len(evidence.texts[name]))
            for run in dict.fromkeys(shown):
                if run not in rewritten:
                    rewritten[run] = _marks(rewriters[run].transform_shard(shard))
                marks = rewritten[run]
                evidence.marks.setdefault(run, {})[name] = (
                    _weighted(shard, span, marks)
                    if isinstance(marks, WordWeights)
                    else Marks(_lengths(shard, span, marks))
                )
    return evidence


def _marks(text: Rewritten) -> Array | WordWeights:
    return text.word_weights() if text.weighted else _dropped_edges(text.shard, text.kept())


def _dropped_edges(shard: TaggedShard, kept: Array) -> Array:
    """The byte offsets at which stretches of dropped words begin and end, in turn."""
    dropped = shard.is_word & ~kept
    goes_on = dropped & following(dropped) & (shard.field_of == following(shard.field_of, -1))
    starts = shard.tokens.starts[dropped & ~previous(goes_on)]
    ends = shard.tokens.ends[dropped & ~goes_on]
    return np.stack([starts, ends], axis=1).ravel().astype(np.int64)


def _span(shard: TaggedShard, place: int, shown: int) -> tuple[int, int]:
    """Find the bytes of a document that hold at least its first `shown` characters."""
    first, last = shard.field_bounds[place : place + 2]
    start, end = shard.field_ends[first - 1] + 1 if first else 0, shard.field_ends[last - 1]
    if end - start <= shown:
        return start, end
    characters = shard.text[start : min(end, start + 4 * shown)].decode(errors="ignore")
    return start, start + len(characters[:shown].encode())


def _lengths(shard: TaggedShard, span: tuple[int, int], edges: Array) -> list[int]:
    """Cut a span at these byte offsets, and count the characters of each piece."""
    start, end = span
    low, high = np.searchsorted(edges, [start, end + 1])
    offsets = [start, *edges[low:high].tolist(), end]
    if shard.text[start:end].isascii():
        return np.diff(offsets).tolist()
    return [len(shard.text[a:b].decode(errors="ignore")) for a, b in pairwise(offsets)]


def _weighted(shard: TaggedShard, span: tuple[int, int], words: WordWeights) -> Marks:
    start, end = span
    own = slice(np.searchsorted(words.starts, start), np.searchsorted(words.ends, end, "right"))
    edges = np.stack([words.starts[own], words.ends[own]], axis=1).ravel()
    tenths = np.rint(10 * words.weights[own]).astype(int)
    dropped = np.flatnonzero(~words.kept[own])
    return Marks(_lengths(shard, span, edges), tenths.tolist(), dropped.tolist())


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else text[:length] + "…"
