"""The built-in tagger as the spaCy component `lexsieve_tagger`."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from spacy.attrs import IS_SPACE, ORTH, POS, TAG
from spacy.language import Language
from spacy.parts_of_speech import IDS
from spacy.tokens import Doc, Span
from spacy.util import minibatch

from lexsieve.core.arrays import Array, bounds_of, following, owners
from lexsieve.tagging.tagset import BEGINS_PHRASE, IN_PHRASE, UNIVERSAL

LABELS = {**UNIVERSAL, "_SP": "SPACE"}  # our tags in their order, then spaCy's for white space


class TaggerComponent:
    """Keeps the Doc's own tokens, and sets `tag_`, `pos_` and `doc.spans["noun_phrases"]`."""

    def __init__(self) -> None:
        # spaCy imports this module whenever it starts, even if no pipeline has the component.
        from lexsieve.tagging.builtin import BuiltInTagger

        self._tagger = BuiltInTagger()

    def __call__(self, doc: Doc) -> Doc:
        """Tag one Doc in place."""
        self._annotate([doc])
        return doc

    def pipe(self, docs: Iterable[Doc], batch_size: int = 1000) -> Iterator[Doc]:
        """Tag a stream of Docs in place, `batch_size` at a time."""
        for batch in minibatch(docs, batch_size):
            self._annotate(batch)
            yield from batch

    def _annotate(self, docs: Sequence[Doc]) -> None:
        """Move the tokens out of the Docs, and their tags back in, as arrays."""
        strings = docs[0].vocab.strings
        attributes = [doc.to_array([ORTH, IS_SPACE]).reshape(-1, 2) for doc in docs]
        orths, is_space = np.concatenate(attributes).T
        visible = np.flatnonzero(is_space == 0)
        distinct_orths, tokens = np.unique(orths[visible], return_inverse=True)
        spellings = [strings[orth] for orth in distinct_orths.tolist()]
        bounds = bounds_of([len(doc) for doc in docs])
        tags, marks = self._tagger.tag_tokens(spellings, tokens, np.searchsorted(visible, bounds))

        labels = np.array([(strings.add(tag), IDS[pos]) for tag, pos in LABELS.items()], np.uint64)
        space_label = labels[-1]
        annotations: Any = np.tile(space_label, (len(orths), 1))
        annotations[visible] = labels[tags]
        phrases, label = _phrases(marks, visible, bounds), strings.add("NP")
        for doc, (start, end), spans in zip(docs, pairwise(bounds.tolist()), phrases, strict=True):
            doc.from_array([TAG, POS], annotations[start:end])
            doc.spans["noun_phrases"] = [Span(doc, first, last, label) for first, last in spans]


def _phrases(marks: Array, places: Array, bounds: Array) -> Iterator[Iterator[tuple[int, int]]]:
    """Yield the starts and ends of each Doc's noun phrases.

    `places` are the marked tokens' positions in the batch, which `bounds` divides into Docs.
    """
    inside, begins = marks & IN_PHRASE > 0, marks & BEGINS_PHRASE > 0
    continues = inside & ~begins
    firsts, lasts = places[begins], places[inside & ~following(continues)]
    phrase_bounds = np.searchsorted(firsts, bounds)
    doc_starts = bounds[owners(phrase_bounds)]
    starts, ends = (firsts - doc_starts).tolist(), (lasts + 1 - doc_starts).tolist()
    for low, high in pairwise(phrase_bounds.tolist()):
        yield zip(starts[low:high], ends[low:high], strict=True)


@Language.factory("lexsieve_tagger", assigns=["token.tag", "token.pos", "doc.spans"])
def make_tagger(nlp: Language, name: str) -> TaggerComponent:
    """Make the component for `nlp.add_pipe("lexsieve_tagger")`."""
    return TaggerComponent()
