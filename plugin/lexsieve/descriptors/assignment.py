"""Assigns descriptors to a shard's documents, with the words that caused each."""

from typing import NamedTuple

import numpy as np
import polars as pl

from lexsieve.core.arrays import Array
from lexsieve.corpus.shard import TaggedShard
from lexsieve.corpus.words import Words
from lexsieve.descriptors.features.occurrences import Occurrences
from lexsieve.descriptors.model import DescriptorModel, Policy
from lexsieve.descriptors.sparse import Matrix, rows_of, top_of_rows

MAX_EVIDENCE = 3  # phrases shown for an assignment


class Assignment(NamedTuple):
    """One descriptor that a model gave to a document.

    Attributes:
        descriptor: The descriptor's id.
        label: Its preferred label.
        score: The model's confidence, from 0 to 1.
        evidence: Up to three phrases that caused it, strongest first, as the document spells them.
    """

    descriptor: str
    label: str
    score: float
    evidence: list[str]


class Assigned(NamedTuple):
    """A document with all that a model gave to it.

    Attributes:
        id: The document's id.
        descriptors: Its assignments, best first. There may be none.
    """

    id: str
    descriptors: list[Assignment]


def assign_shard(
    model: DescriptorModel, policy: Policy, shard: TaggedShard
) -> list[list[Assignment]]:
    """List the assignments of each document in a shard, best first.

    Args:
        model: Scores the descriptors.
        policy: Chooses among them; see `DescriptorModel.policy`.
        shard: The documents, tagged as the model needs.
    """
    words = Words.of(shard)
    found, columns = model.encoder.find(words)
    counts = model.encoder.count(words, found, columns)
    chosen = policy.choose(model.scorer.predict(counts, policy.cut))

    # One to spare, as a label match is often a unit as well.
    causes = top_of_rows(model.scorer.evidence(counts, chosen), MAX_EVIDENCE + 1)
    spans = _spans(shard, words, found, columns)
    evidence = _quoted(causes, chosen["document"], spans, shard.text)

    names, label_texts = model.manifest.descriptors, model.manifest.labels
    assignments: list[list[Assignment]] = [[] for _ in range(words.documents)]
    rows = chosen.select("document", "descriptor", "score").iter_rows()
    for (document, number, score), phrases in zip(rows, evidence, strict=True):
        assignments[document].append(Assignment(names[number], label_texts[number], score, phrases))
    return assignments


def _spans(shard: TaggedShard, words: Words, found: Occurrences, columns: Array) -> pl.DataFrame:
    """Tabulate each occurrence's `document` and `column`, and its `start` and `end` in the text."""
    token_of_word = np.flatnonzero(shard.is_word)
    first_tokens = token_of_word[found.first]
    last_tokens = token_of_word[found.first + found.length - 1]
    return pl.DataFrame(
        {
            "document": words.document[found.first],
            "column": columns.astype(np.int32),
            "start": shard.tokens.starts[first_tokens],
            "end": shard.tokens.ends[last_tokens],
        }
    )


def _quoted(
    causes: Matrix, documents: pl.Series, spans: pl.DataFrame, text: bytes
) -> list[list[str]]:
    """Quote each assignment's causes as they first occur in its document, without repeats.

    Args:
        causes: Assignments by the Encoder's columns, strongest first.
        documents: The document of each assignment.
        spans: Where each column occurs in each document.
        text: The shard's text.
    """
    rows = rows_of(causes)
    wanted = pl.DataFrame(
        {"row": rows, "document": documents.gather(rows), "column": causes.indices}
    )
    located = wanted.join(spans, ["document", "column"], maintain_order="left_right")
    first_of_each = located.unique(["row", "column"], keep="first", maintain_order=True)
    phrases: list[dict[str, str]] = [{} for _ in range(len(documents))]
    for row, start, end in first_of_each.select("row", "start", "end").iter_rows():
        phrase = " ".join(text[start:end].decode().split())
        phrases[row].setdefault(phrase.lower(), phrase)
    return [list(distinct.values())[:MAX_EVIDENCE] for distinct in phrases]
