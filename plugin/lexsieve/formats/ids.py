"""How ids are written in runs, and when two spellings are the same id."""

import re
from collections import defaultdict
from collections.abc import Iterable
from urllib.parse import quote

WHITESPACE = re.compile(r"\s")


def trec_id(name: str) -> str:
    """The id as one column of a TREC file: white space is percent-encoded."""
    if name.isalnum():
        return name
    return WHITESPACE.sub(lambda space: quote(space[0]), name)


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
