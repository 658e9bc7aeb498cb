"""Notices a collection that is mostly not English, for which the built-in tags would be nonsense."""

from collections import Counter
from collections.abc import Iterable, Iterator

import pycld2

from lexsieve.core.errors import LexsieveError
from lexsieve.corpus.shard import Shard

_COMMON = """a an and are as at be but by for if in into is it no not of on or s such that the their
    then there these they this to was will with"""
COMMON_ENGLISH = frozenset(_COMMON.split())
SAMPLE_FIELDS, FIELD_CHARACTERS = 120, 600  # how much of a shard is read
PASSAGE_CHARACTERS, FEWEST_CHARACTERS = 300, 80
ENGLISH, UNKNOWN = "en", "un"


def require_english(shards: Iterable[Shard]) -> None:
    """Refuse the shards if most of a sample of their passages is in other languages.

    A passage whose language is in doubt counts as English, so titles and jargon pass.
    """
    languages = Counter(_language(passage) for shard in shards for passage in _passages(shard))
    english = languages.pop(ENGLISH, 0)
    if languages.total() > english:
        ((language, _),) = languages.most_common(1)
        raise LexsieveError(
            f"this collection is mostly not English (it looks like {language!r}), and the built-in tagger knows "
            "only English. Give a spaCy pipeline and an analyser, as in --tagger de_core_news_sm --language de, "
            "or insist with --tagger builtin."
        )


def _passages(shard: Shard) -> Iterator[str]:
    """Sample the starts of the shard's fields, and join short ones until they can be judged."""
    texts = shard.field_texts()
    step = len(texts) // SAMPLE_FIELDS | 1  # an odd step meets titles and bodies alike
    passage = ""
    for text in texts[::step]:
        passage += text[:FIELD_CHARACTERS] + " "
        if len(passage) >= PASSAGE_CHARACTERS:
            yield passage
            passage = ""
    if len(passage) >= FEWEST_CHARACTERS:
        yield passage


def _language(passage: str) -> str:
    """Give the code of the passage's main language, or English's where that is in doubt."""
    if not passage.isprintable():  # CLD2 raises an error at a control character
        passage = "".join(each if each.isprintable() else " " for each in passage)
    is_reliable, _, languages = pycld2.detect(passage, isPlainText=True)
    _, code, _, _ = languages[0]
    return code if is_reliable and code != UNKNOWN else ENGLISH
