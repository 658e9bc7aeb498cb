"""How ids are written in runs, and when two spellings are the same id."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from typing import TYPE_CHECKING
from urllib.parse import quote

from lexsieve.core.progress import log

if TYPE_CHECKING:  # an engine's Java starts before Polars is loaded
    import polars as pl

WHITESPACE = re.compile(r"\s")
SPACE = r"[\s\x1c-\x1f]"  # the same characters, for Polars
LEADING_ZEROS = re.compile(r"(?<!\d)0+(?=\d)")
# MB001, AILA_Q1, WT04-1, and CLEF's 10.2452/401-AH
PREFIXED = re.compile(r"(?:10\.\d+/|[a-z][a-z_.:-]*+(?:\d+[_.:-][a-z]*+)?)(\d+)(-[a-z]+)?")


def trec_id(name: str) -> str:
    """Spell an id as one column of a TREC file: white space is percent-encoded."""
    if name.isalnum():
        return name
    return WHITESPACE.sub(lambda space: quote(space[0]), name)


def id_of_query(query: str) -> str:
    """Make the id of a topic that is known only by its text."""
    return trec_id(" ".join(query.casefold().split()))


def match_ids(wanted: Iterable[str], available: Iterable[str]) -> dict[str, str]:
    """Pair ids exactly, and then without leading zeros where that leaves no choice."""
    wanted, available = set(wanted), set(available)
    matches = {name: name for name in wanted & available}
    candidates = _by_number(available)
    for number, names in _by_number(wanted).items():
        if len(names) == len(candidates[number]) == 1:
            matches[names[0]] = candidates[number][0]
    return matches


def _by_number(names: Iterable[str]) -> defaultdict[str, list[str]]:
    groups = defaultdict(list)
    for name in names:
        if (digits := name.removesuffix(".0")).isdigit():  # pandas writes 12 as 12.0
            groups[digits.lstrip("0")].append(name)
    return groups


def match_topics(wanted: Iterable[str], available: Iterable[str]) -> dict[str, str]:
    """Pair topic ids as `match_ids` does or, if it pairs none, without case or a track's prefix."""
    wanted, available = list(dict.fromkeys(wanted)), list(dict.fromkeys(available))
    if exact := match_ids(wanted, available):
        return exact
    # Only one side may lose a prefix: A.1 and B.1 are topics of different tasks.
    spellings = [(_folded, _folded)]
    for bare in (_without_prefix, _number_alone):
        spellings += [(bare, _folded), (_folded, bare)]
    for ours, theirs in spellings:
        own, other = _by_spelling(wanted, ours), _by_spelling(available, theirs)
        if matches := {name: other[key] for key, name in own.items() if key in other}:
            log.warning(
                "Matched %d topic id(s) by ignoring case or a prefix, such as %r to %r.",
                *(len(matches), *next(iter(matches.items()))),
            )
            return matches
    return {}


def _by_spelling(names: Collection[str], spell: Callable[[str], str]) -> dict[str, str]:
    """Index the ids by their new spelling. The result is empty if an id has none, or two have the same."""
    respelled = {spell(name): name for name in names}
    return respelled if len(respelled) == len(names) and "" not in respelled else {}


def _folded(name: str) -> str:
    return LEADING_ZEROS.sub("", name.casefold())


def _without_prefix(name: str) -> str:
    parts = PREFIXED.fullmatch(_folded(name))
    return "".join(parts.groups("")) if parts else ""


def _number_alone(name: str) -> str:
    return _without_prefix(name).partition("-")[0]


def trec_ids(column: "pl.Series") -> "pl.Series":
    """Apply `trec_id` to a column."""
    if not column.str.join().str.contains(SPACE).item():  # one search is far faster than many
        return column
    spaced = column.filter(column.str.contains(SPACE)).unique()
    return column.replace({name: trec_id(name) for name in spaced})
