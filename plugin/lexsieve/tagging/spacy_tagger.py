"""Any installed spaCy pipeline as the tagger."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from lexsieve.core.arrays import Array
from lexsieve.core.errors import LexsieveError
from lexsieve.core.manifest import fingerprint
from lexsieve.core.workers import processes
from lexsieve.tagging.characters import byte_offsets
from lexsieve.tagging.tagset import BEGINS_PHRASE, HEAD, IN_PHRASE, TAG_IDS, WORD
from lexsieve.tagging.tokens import END, Tokens

# A parser's memory grows with the text, so long fields are cut, between words where possible.
PIECE = re.compile(rf"[^ {END}](?:[^{END}]{{0,20000}}(?=[ {END}])|[^{END}]{{0,20000}})")
PENN_OF_UNIVERSAL = {
    "NOUN": "NN",
    "PROPN": "NNP",
    "ADJ": "JJ",
    "ADV": "RB",
    "VERB": "VB",
    "AUX": "VB",
}
PENN_OF_UNIVERSAL |= {
    "NUM": "CD",
    "DET": "DT",
    "PRON": "PRP",
    "ADP": "IN",
    "CCONJ": "CC",
    "PUNCT": ".",
}


class SpacyTagger:
    pool = staticmethod(processes)

    def __init__(self, name: str) -> None:
        try:
            import spacy
        except ImportError:
            raise LexsieveError(f"--tagger {name} needs spaCy: pip install spacy") from None
        try:
            self._nlp = spacy.load(name, exclude=["ner", "lemmatizer"])
        except (OSError, ValueError, ImportError, AttributeError):
            raise LexsieveError(
                f"no spaCy pipeline {name!r} could be loaded. Install it: python -m spacy download {name}"
            ) from None
        probe: Any = self._nlp("A test.")
        if (
            not probe.has_annotation("DEP")
            or not probe.has_annotation("POS")
            or not probe.noun_chunks_iterator
        ):
            raise LexsieveError(
                f"the pipeline {name!r} gives no tags or no noun chunks. Choose one that does."
            )
        weights = self._nlp.to_bytes(exclude=["vocab"])
        self.identity = f"{name} {self._nlp.meta['version']} {fingerprint(weights)[:12]}"

    def tag(self, text: bytes) -> Tokens:
        spaced = re.sub(r"\s", " ", text.decode())  # a line break is no token
        pieces = ((piece[0], piece.start()) for piece in PIECE.finditer(spaced))
        docs = self._nlp.pipe(pieces, as_tuples=True, batch_size=16)
        rows = np.array([row for doc, offset in docs for row in self._rows(doc, offset)], np.int64)
        columns: Array = rows.reshape(-1, 4).T
        starts, ends = byte_offsets(text, columns[:2]).astype(np.uint32)
        tags, marks = columns[2:].astype(np.uint8)
        return Tokens(starts, ends, tags, marks)

    def _rows(self, doc: Any, offset: int) -> Iterator[tuple[int, int, int, int]]:
        marks = np.zeros(len(doc), np.uint8)
        for chunk in doc.noun_chunks:
            marks[chunk.start : chunk.end] = IN_PHRASE
            marks[next((token.i for token in chunk if not token.is_space), chunk.start)] |= (
                BEGINS_PHRASE
            )
            marks[chunk.root.i] |= HEAD
        for token, mark in zip(doc, marks.tolist(), strict=True):
            if not token.is_space:
                start = offset + token.idx
                is_word = any(map(str.isalnum, token.text))
                yield start, start + len(token), TAG_IDS[self._penn(token)], mark | WORD * is_word

    def _penn(self, token: Any) -> str:
        if self._nlp.lang == "en" and token.tag_ in TAG_IDS:
            return str(token.tag_)
        tag = PENN_OF_UNIVERSAL.get(token.pos_, "XX")
        return tag + "S" if tag.startswith("NN") and "Number=Plur" in token.morph else tag
