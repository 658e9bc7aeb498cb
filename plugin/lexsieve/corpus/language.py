"""Notices a collection that is mostly not English, for which the built-in tags would be nonsense."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache

from lexsieve.core.errors import LexsieveError
from lexsieve.corpus.shard import Shard

_COMMON = """a an and are as at be but by for if in into is it no not of on or s such that the their
    then there these they this to was will with"""
COMMON_ENGLISH = frozenset(_COMMON.split())
SAMPLE_FIELDS, PASSAGE_WORDS, FEWEST_WORDS = 120, 50, 15
FOREIGN_SHARE = 0.2


def require_english(shards: Iterable[Shard]) -> None:
    """Only positive evidence of another language counts, so terse English passes."""
    votes = Counter(_language(passage) for shard in shards for passage in _passages(shard))
    english = votes.pop(None, 0)
    if votes.total() > english:
        ((language, _),) = votes.most_common(1)
        raise LexsieveError(
            f"this collection is mostly not English (it looks like {language}), and the built-in tagger knows "
            "only English. Give a spaCy pipeline and an analyser, as in --tagger de_core_news_sm --language de, "
            "or insist with --tagger builtin."
        )


def _passages(shard: Shard) -> Iterator[list[str]]:
    texts, words = shard.field_texts(), list[str]()
    step = len(texts) // SAMPLE_FIELDS | 1  # an odd step meets titles and bodies alike
    for text in texts[::step]:
        words += re.findall(r"[^\W\d_]{2,}", text[:600].lower())
        if len(words) >= PASSAGE_WORDS:
            yield words
            words = []
    if len(words) >= FEWEST_WORDS:
        yield words


def _language(words: list[str]) -> str | None:
    scripts = Counter(unicodedata.name(word[0], "").partition(" ")[0] for word in words)
    if scripts["LATIN"] < len(words) / 2:
        return f"the {scripts.most_common(1)[0][0].title()} script"
    english = sum(word in COMMON_ENGLISH for word in words)
    if english > FOREIGN_SHARE * len(words):
        return None
    count, code = max(
        (sum(word in stop for word in words), code) for code, stop in _stop_lists().items()
    )
    return repr(code) if count > max(FOREIGN_SHARE * len(words), 2 * english) else None


@cache
def _stop_lists() -> dict[str, set[str]]:
    import stopwordsiso

    return {
        code: stopwordsiso.stopwords(code) - COMMON_ENGLISH
        for code in stopwordsiso.langs()
        if code != "en"
    }
