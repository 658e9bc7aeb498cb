"""Looks up the documents that the report shows, and what each variant dropped from them."""

import re
from collections.abc import Iterable, Mapping
from itertools import pairwise

import numpy as np
import Stemmer

from lexsieve.core.arrays import Array, following, previous
from lexsieve.core.spelling import one_spelling
from lexsieve.corpus.corpus import Corpus
from lexsieve.corpus.language import COMMON_ENGLISH
from lexsieve.corpus.shard import TaggedShard
from lexsieve.data.ids import trec_id
from lexsieve.evaluation.comparison import Comparison
from lexsieve.reports.cases import Case, Evidence, WeightedText, rankings_of
from lexsieve.rewriting.rewriter import Rewriter
from lexsieve.rewriting.rewritten import Rewritten, WordWeights

TITLE_LENGTH, LONGEST_TEXT, ALL_TEXTS = 110, 20_000, 1_500_000
WORD = re.compile(r"[^\W_]+")


class _Gatherer:
    def __init__(self, comparison: Comparison, cases: list[Case]) -> None:
        self.evidence = Evidence()
        self._comparison = comparison
        self.cases: dict[str, list[Case]] = {}
        for case in cases:
            if case.moved:
                self.cases.setdefault(case.moved, []).append(case)
        self.wanted = set(self.cases).union(
            *(top["doc"] for top in rankings_of(comparison, cases).values())
        )
        self._length = min(LONGEST_TEXT, ALL_TEXTS // max(len(self.cases), 1))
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
        stems = self._stem(list(map(one_spelling, words)))
        for number, run in {case.number: case.run for case in self.cases[name]}.items():
            query = self._comparison.queries_of(run).get(self._comparison.topics[number], "")
            asked = set(self._stem(WORD.findall(one_spelling(query).lower())))
            matching = [word for word, stem in zip(words, stems, strict=True) if stem in asked]
            self.evidence.matches.setdefault(number, {})[name] = matching


def gather_evidence(
    comparison: Comparison,
    cases: list[Case],
    corpus: Corpus | None,
    rewriters: Mapping[str, Rewriter],
) -> Evidence:
    """Find the cases' documents in a corpus, and what the Rewriter of each run dropped from them."""
    gatherer = _Gatherer(comparison, cases)
    evidence = gatherer.evidence
    for shard in corpus.shards_with(gatherer.wanted) if corpus else ():
        texts = shard.by_document(shard.field_texts())
        rewritten: dict[str, Array | WordWeights] = {}
        for place, name in enumerate(map(trec_id, shard.catalogue.ids)):
            if name not in gatherer.wanted:
                continue
            gatherer.add(name, texts[place])
            for run in {case.run for case in gatherer.cases.get(name, ())} & set(rewriters):
                if run not in rewritten:
                    rewritten[run] = _marks(rewriters[run].transform_shard(shard))
                marks, span = rewritten[run], _span(shard, place, len(evidence.texts[name]))
                if isinstance(marks, WordWeights):
                    evidence.weights.setdefault(run, {})[name] = _weighted(shard, span, marks)
                else:
                    evidence.dropped.setdefault(run, {})[name] = _lengths(shard, span, marks)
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


def _weighted(shard: TaggedShard, span: tuple[int, int], words: WordWeights) -> WeightedText:
    start, end = span
    own = slice(np.searchsorted(words.starts, start), np.searchsorted(words.ends, end, "right"))
    edges = np.stack([words.starts[own], words.ends[own]], axis=1).ravel()
    tenths = np.rint(10 * words.weights[own]).astype(int)
    dropped = np.flatnonzero(~words.kept[own])
    return WeightedText(_lengths(shard, span, edges), tenths.tolist(), dropped.tolist())


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else text[:length] + "…"
