"""The units of a term bank that are more than plain words, such as C++, HIV/AIDS and adolescen*."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from lexsieve.core.spelling import one_spelling

WORD = re.compile(r"\w+")
PIECE = re.compile(r"\w+\*?|\s+|[^\w\s]")
HYPHEN = r"[-\u2010-\u2013]"
BETWEEN_WORDS = rf"(?:\s|{HYPHEN})+"
# What a librarian may mean by a unit, and it cannot do.
FAULTS = {
    r"^\W*$": "has no word",
    r"(?<!\w)\*|\*\w|\w\?\w": "has a wildcard that is not a * at the end of a word",
    r"\w\s+(AND|OR|NOT)\s+\w|[;|]": "holds several units. Give each its own row, or use and_unit",
}


def fault_of(unit: str) -> str | None:
    """Say why a unit could not be matched as its writer meant it, if there is a reason."""
    return next((fault for form, fault in FAULTS.items() if re.search(form, unit)), None)


class Patterns:
    """Finds units as they are spelt, in any case. A * stands for the rest of a word."""

    def __init__(self, units: Sequence[str]) -> None:
        self._by_start: dict[str, list[tuple[int, int, re.Pattern[str]]]] = defaultdict(list)
        for number, unit in enumerate(one_spelling(unit).strip().lower() for unit in units):
            first = next(WORD.finditer(unit))
            self._by_start[first[0]].append((number, first.start(), _compiled(unit)))

    def __bool__(self) -> bool:
        return bool(self._by_start)

    def find(self, texts: Sequence[str]) -> Iterator[tuple[int, int, str]]:
        """Yield the number of the text, that of the unit, and the words of each match."""
        candidates_of: dict[str, list[tuple[int, int, re.Pattern[str]]]] = {}
        for place, text in enumerate(map(one_spelling, texts)):
            for word in WORD.finditer(text):
                if word[0] not in candidates_of:
                    starts = (word[0].lower()[:end] for end in range(1, len(word[0]) + 1))
                    own = [each for start in starts for each in self._by_start.get(start, ())]
                    candidates_of[word[0]] = own
                for number, marks_before, pattern in candidates_of[word[0]]:
                    if match := pattern.match(text, max(word.start() - marks_before, 0)):
                        yield place, number, match[0]


def _compiled(unit: str) -> re.Pattern[str]:
    pieces = [
        piece
        for piece in PIECE.findall(re.sub(rf"(?<=[\w*]){HYPHEN}(?=\w)", " ", unit))
        if piece.strip()
    ]
    words = [place for place, piece in enumerate(pieces) if WORD.match(piece)]
    parts = [_literal(pieces[0])]
    for place, (before, piece) in enumerate(pairwise(pieces), 1):
        if WORD.match(before) and WORD.match(piece):
            parts.append(BETWEEN_WORDS)
        elif words[0] < place <= words[-1]:  # HIV / AIDS is HIV/AIDS, but C ++ is not C++
            parts.append(r"\s*")
        parts.append(_literal(piece))
    goes_on = r"\w" if WORD.match(pieces[-1]) else re.escape(pieces[-1])
    return re.compile(rf"(?<!\w){''.join(parts)}(?!{goes_on})", re.IGNORECASE)


def _literal(piece: str) -> str:
    return re.escape(piece[:-1]) + r"\w*" if piece.endswith("*") else re.escape(piece)
