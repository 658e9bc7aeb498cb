"""Turns the units that raised a score into a few phrases that a reader can follow."""

from collections.abc import Iterable
from functools import lru_cache

MAX_PHRASES = 3
_FUNCTION_WORDS = """a about above after again against all almost also although always am among an and
    another any are as at be because been before being below between both but by can cannot could did do
    does done down due during each either even ever few for from further had has have having he hence her
    here him his how however i if in into is it its itself just less many may me might more most much must
    my neither no nor not now of off often on once one only onto or other others our out over own per
    rather same several shall she should since so some still such than that the their them then there
    thereby therefore these they this those though through thus to too toward towards under until up upon
    us very via was we well were what when where whereas whether which while who whom whose why will with
    within without would yet you your 's n't 're 've 'll 'd"""
FUNCTION_WORDS = frozenset(_FUNCTION_WORDS.split())


def telling_phrases(quotations: Iterable[str]) -> list[str]:
    """Choose among quotations, which come strongest first, those that each say something new.

    Function words are cut from their ends. A phrase takes the place of a word that is part of it.
    """
    chosen: list[tuple[frozenset[str], str]] = []
    for words, phrase in map(_trimmed, quotations):
        place = len(chosen)
        for number, (other, _) in enumerate(chosen):
            if words <= other:
                break
            if other < words:
                place = min(place, number)
        else:
            if words and place < MAX_PHRASES:
                chosen = [pair for pair in chosen if not pair[0] < words]
                chosen.insert(place, (words, phrase))
    return [phrase for _, phrase in chosen]


@lru_cache(maxsize=10_000)  # a document's descriptors share most of their phrases
def _trimmed(quotation: str) -> tuple[frozenset[str], str]:
    """Cut function words from a quotation's ends, and give its distinct words with what is left."""
    words = quotation.split()
    telling = [place for place, word in enumerate(words) if _is_telling(word)]
    phrase = " ".join(words[telling[0] : telling[-1] + 1]) if telling else ""
    return frozenset(phrase.lower().replace("-", " ").split()), phrase


def _is_telling(word: str) -> bool:
    """US, WHO and IT are names."""
    return word.lower() not in FUNCTION_WORDS or word in ("US", "WHO", "IT")
