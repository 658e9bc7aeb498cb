"""Moves tokens out of spaCy Docs, and tags back in, as arrays."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from spacy.attrs import IS_SPACE, ORTH, POS, TAG
from spacy.parts_of_speech import IDS
from spacy.tokens import Doc, Span

from lexsieve.core.arrays import Array, bounds_of, following, owners
from lexsieve.tagging.builtin import BuiltInTagger
from lexsieve.tagging.tagset import BEGINS_PHRASE, IN_PHRASE, UNIVERSAL

LABELS = {**UNIVERSAL, "_SP": "SPACE"}


class Annotator:
    def __init__(self) -> None:
        self._tagger = BuiltInTagger()

    def __call__(self, docs: Sequence[Doc]) -> None:
        strings = docs[0].vocab.strings
        labels = np.array([(strings.add(tag), IDS[pos]) for tag, pos in LABELS.items()], np.uint64)
        columns = np.concatenate([doc.to_array([ORTH, IS_SPACE]).reshape(-1, 2) for doc in docs])
        visible = np.flatnonzero(columns[:, 1] == 0)
        keys, which = np.unique(columns[visible, 0], return_inverse=True)
        bounds = bounds_of([len(doc) for doc in docs])
        spellings = [strings[key] for key in keys.tolist()]
        tags, marks = self._tagger.tag_tokens(spellings, which, np.searchsorted(visible, bounds))

        annotations: Any = np.tile(labels[-1], (len(columns), 1))
        annotations[visible] = labels[tags]
        phrases, label = _phrases(marks, visible, bounds), strings.add("NP")
        for doc, (start, end), spans in zip(docs, pairwise(bounds.tolist()), phrases, strict=True):
            doc.from_array([TAG, POS], annotations[start:end])
            doc.spans["noun_phrases"] = [Span(doc, first, last, label) for first, last in spans]


def _phrases(marks: Array, places: Array, bounds: Array) -> Iterator[Iterator[tuple[int, int]]]:
    """For each Doc, where its phrases start and end."""
    inside, begins = marks & IN_PHRASE > 0, marks & BEGINS_PHRASE > 0
    firsts, lasts = places[begins], places[inside & ~following(inside & ~begins)]
    by_doc = np.searchsorted(firsts, bounds)
    offsets = bounds[owners(by_doc)]
    starts, ends = (firsts - offsets).tolist(), (lasts + 1 - offsets).tolist()
    for low, high in pairwise(by_doc.tolist()):
        yield zip(starts[low:high], ends[low:high], strict=True)
