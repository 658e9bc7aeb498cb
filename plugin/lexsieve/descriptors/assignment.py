"""Assigns descriptors to a shard's documents, with the words that caused each."""

from typing import NamedTuple

import numpy as np
import polars as pl

from lexsieve.corpus.shard import TaggedShard
from lexsieve.corpus.words import Words
from lexsieve.descriptors.model import DescriptorModel, Policy
from lexsieve.descriptors.models.base import EVIDENCE
from lexsieve.descriptors.sparse import best_of, rows_of


class Assignment(NamedTuple):
    descriptor: str
    label: str
    score: float
    evidence: list[str]  # as the document spells them


def assign_shard(
    model: DescriptorModel, policy: Policy, shard: TaggedShard
) -> list[list[Assignment]]:
    """For each document, best first."""
    words = Words.of(shard)
    found, columns = model.encoder.find(words)
    counts = model.encoder.matrix(words, found, columns)
    chosen = policy.choose(model.scorer.predict(counts, policy.cut))
    causes = best_of(model.scorer.evidence(counts, chosen), EVIDENCE + 1)

    tokens = np.flatnonzero(shard.is_word)
    spans = {
        "start": shard.tokens.starts[tokens[found.first]],
        "end": shard.tokens.ends[tokens[found.first + found.length - 1]],
    }
    occurrences = pl.DataFrame(
        {"document": words.document[found.first], "column": columns.astype(np.int32), **spans}
    )
    wanted = pl.DataFrame(
        {
            "row": rows_of(causes),
            "document": chosen["document"].gather(rows_of(causes)),
            "column": causes.indices,
        }
    )
    located = wanted.join(occurrences, ["document", "column"], maintain_order="left_right").unique(
        ["row", "column"], keep="first", maintain_order=True
    )
    evidence: list[dict[str, str]] = [{} for _ in range(len(chosen))]
    for row, start, end in located.select("row", "start", "end").iter_rows():
        text = " ".join(shard.text[start:end].decode().split())
        evidence[row].setdefault(text.lower(), text)  # a label is often a unit as well

    names, labels = model.manifest.descriptors, model.manifest.labels
    assignments: list[list[Assignment]] = [[] for _ in range(words.documents)]
    rows = chosen.select("document", "descriptor", "score").iter_rows()
    for (document, number, score), texts in zip(rows, evidence, strict=True):
        assignments[document].append(
            Assignment(names[number], labels[number], score, [*texts.values()][:EVIDENCE])
        )
    return assignments


class Assigned(NamedTuple):
    id: str
    descriptors: list[Assignment]
