"""One text under a variant, word by word."""

from typing import NamedTuple

from lexsieve.corpus.shard import Shard, tag_shard
from lexsieve.data.document import Document
from lexsieve.io.markup import without_markup
from lexsieve.rewriting.rewriter import Rewriter


class Word(NamedTuple):
    """One word of a text that `explain` was given.

    Attributes:
        text: The word as it is written.
        weight: Under KEY, what a query would gain by having it: its learnt weight times its idf.
            A stop word has 0. Under any other variant, the number of times that it is written.
        kept: Whether it is indexed.
    """

    text: str
    weight: float
    kept: bool


def explained(rewriter: Rewriter, text: str, title: str | None) -> list[Word]:
    """Weigh the words of a document whose fields are named as the collection's first and last."""
    *others, body = rewriter.fitted.fields or ["text"]
    heading = others[0] if others else f"title of {body}"
    fields = {heading: title, body: text} if title else {body: text}
    if not rewriter.keep_markup:
        fields = {name: without_markup(each) for name, each in fields.items()}
    shard = tag_shard(rewriter.tagger_name, Shard.of([Document("", fields)]))
    columns = (column.tolist() for column in rewriter.transform_shard(shard).word_weights())
    return [
        Word(shard.text[start:end].decode(), float(weight), kept)
        for start, end, weight, kept in zip(*columns, strict=True)
    ]
