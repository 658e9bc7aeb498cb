"""Moves tokens out of spaCy Docs, and tags back in, as arrays."""

from collections.abc import Sequence

import numpy as np
from spacy.attrs import IS_SPACE, ORTH, POS, TAG
from spacy.parts_of_speech import IDS
from spacy.tokens import Doc, Span

from lexsieve.core.arrays import Array, bounds_of, following
from lexsieve.tagging.builtin import BuiltInTagger
from lexsieve.tagging.tagset import BEGINS_PHRASE, IN_PHRASE, UNIVERSAL

LABELS = {**UNIVERSAL, "_SP": "SPACE"}


class Annotator:
    def __init__(self) -> None:
        self._tagger = BuiltInTagger()

    def __call__(self, docs: Sequence[Doc]) -> None:
        strings = docs[0].vocab.strings
        labels = np.array([(strings.add(tag), IDS[pos]) for tag, pos in LABELS.items()], np.uint64)
        columns = [doc.to_array([ORTH, IS_SPACE]).reshape(-1, 2) for doc in docs]
        places = [np.flatnonzero(each[:, 1] == 0) for each in columns]
        spellings, which = np.unique(
            np.concatenate([c[p, 0] for c, p in zip(columns, places, strict=True)]),
            return_inverse=True,
        )
        bounds = bounds_of([len(each) for each in places])
        tags, marks = self._tagger.tag_tokens(
            [strings[key] for key in spellings.tolist()], which, bounds
        )
        for doc, visible, start, end in zip(docs, places, bounds, bounds[1:], strict=False):
            annotations = np.full(len(doc), len(LABELS) - 1)
            annotations[visible] = tags[start:end]
            doc.from_array([TAG, POS], labels[annotations])
            doc.spans["noun_phrases"] = [
                Span(doc, a, b + 1, "NP") for a, b in _phrases(marks[start:end], visible)
            ]


def _phrases(marks: Array, places: Array) -> list[tuple[int, int]]:
    inside, begins = marks & IN_PHRASE > 0, marks & BEGINS_PHRASE > 0
    ends = inside & ~following(inside & ~begins)
    return list(zip(places[begins].tolist(), places[ends].tolist(), strict=True))
