"""The built-in tagger as the spaCy component `lexsieve_tagger`."""

from collections.abc import Iterable, Iterator

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch


class TaggerComponent:
    """Keeps the Doc's own tokens, and sets `tag_`, `pos_` and `doc.spans["noun_phrases"]`."""

    def __init__(self) -> None:
        # spaCy imports this module whenever it starts, so the work waits until here.
        from lexsieve.integrations.spacy_annotator import Annotator

        self._annotate = Annotator()

    def __call__(self, doc: Doc) -> Doc:
        self._annotate([doc])
        return doc

    def pipe(self, docs: Iterable[Doc], batch_size: int = 1000) -> Iterator[Doc]:
        for batch in minibatch(docs, batch_size):
            self._annotate(batch)
            yield from batch


@Language.factory("lexsieve_tagger", assigns=["token.tag", "token.pos", "doc.spans"])
def make_tagger(nlp: Language, name: str) -> TaggerComponent:
    return TaggerComponent()
