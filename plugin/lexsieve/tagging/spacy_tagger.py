"""Any installed spaCy pipeline as the tagger."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from lexsieve.core.errors import LexsieveError
from lexsieve.core.manifest import fingerprint
from lexsieve.tagging.tagger import TAGGERS, Tagger, Token
from lexsieve.tagging.tagset import TAG_IDS

# A parser's memory grows with the text, so long fields are cut, between words where possible.
PIECE = re.compile(r"[^ ](?:.{0,20000}(?= |$)|.{0,20000})")
PENN_OF_UNIVERSAL = {
    "NOUN": "NN",
    "PROPN": "NNP",
    "ADJ": "JJ",
    "ADV": "RB",
    "VERB": "VB",
    "AUX": "VB",
    "NUM": "CD",
    "DET": "DT",
    "PRON": "PRP",
    "ADP": "IN",
    "CCONJ": "CC",
    "PUNCT": ".",
}


class SpacyTagger(Tagger):
    """Takes tokens, tags and noun chunks from the spaCy pipeline of this name or path."""

    def __init__(self, name: str) -> None:
        self._nlp = _load_pipeline(name)
        probe = self._nlp("A test.")
        is_parsed = probe.has_annotation("DEP") and probe.has_annotation("POS")
        if not (is_parsed and probe.noun_chunks_iterator):
            raise LexsieveError(
                f"the pipeline {name!r} gives no tags or no noun chunks. Choose a pipeline that gives both."
            )
        weights = self._nlp.to_bytes(exclude=["vocab"])
        self.identity = f"{name} {self._nlp.meta['version']} {fingerprint(weights)[:12]}"

    def annotate_all(self, texts: Sequence[str]) -> Iterator[Iterator[Token]]:
        pieces = [_pieces(text) for text in texts]
        docs = self._nlp.pipe((piece[0] for each in pieces for piece in each), batch_size=16)
        for each in pieces:
            # One Doc at a time is kept, so each text's tokens must be read before the next's.
            yield (token for piece in each for token in self._tokens(next(docs), piece.start()))

    def _tokens(self, doc: Any, offset: int) -> Iterator[Token]:
        """Yield the visible tokens of a Doc that starts at `offset` in its text."""
        chunks, is_head = ["O"] * len(doc), [False] * len(doc)
        for phrase in doc.noun_chunks:
            for token in phrase:
                chunks[token.i], is_head[token.i] = "I", False
            first = next((token.i for token in phrase if not token.is_space), phrase.start)
            chunks[first], is_head[phrase.root.i] = "B", True
        for token in doc:
            if not token.is_space:
                start = offset + token.idx
                tag = self._penn_tag(token)
                yield Token(start, start + len(token), tag, chunks[token.i], is_head[token.i])

    def _penn_tag(self, token: Any) -> str:
        """Give an English token's own tag, or else the Penn tag nearest to its universal one."""
        if self._nlp.lang == "en" and token.tag_ in TAG_IDS:
            return str(token.tag_)
        tag = PENN_OF_UNIVERSAL.get(token.pos_, "XX")
        is_plural_noun = tag.startswith("NN") and "Number=Plur" in token.morph
        return tag + "S" if is_plural_noun else tag


def _pieces(text: str) -> list[re.Match[str]]:
    """Cut a text into pieces for the parser, with spaces for line breaks, which are no tokens."""
    return list(PIECE.finditer(re.sub(r"\s", " ", text)))


def _load_pipeline(name: str) -> Any:
    try:
        import spacy
    except ImportError:
        raise _not_found(name, "A spaCy pipeline needs spaCy: pip install spacy") from None
    try:
        return spacy.load(name, exclude=["ner", "lemmatizer"])
    except (OSError, ValueError, ImportError, AttributeError):
        raise _not_found(name, f"To install a pipeline: python -m spacy download {name}") from None


def _not_found(name: str, remedy: str) -> LexsieveError:
    return LexsieveError(
        f"no tagger or spaCy pipeline {name!r} could be loaded. "
        f"The installed taggers are {', '.join(TAGGERS.names())}. {remedy}"
    )
