"""The parts of a topic, the names that they go by, and which is the query if none is a title."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean
from typing import Any

from lexsieve.data.readers.roles import QUERY_NAMES, names
from lexsieve.io.values import Row, plain, text_of

# Each list is in order of preference, and is matched without case or punctuation.
ID_NAMES = (
    "_id",
    *names("qid queryid topicid id questionid num number topic topicnumber querynumber"),
    *names("queryno topicno qno requestid requestnumber identifier"),
)
LOOSE_QUERY_NAMES = names("keyword keywords term terms search phrase q utterance rawutterance")
FIELDS = {
    "title": (
        "title",
        *QUERY_NAMES,
        *names("questiontext text contents topictitle requesttext"),
    ),
    "desc": names("desc description question topicdescription"),
    "narr": names("narr narrative topicnarrative"),
    "smry": names("smry summary"),
    "con": names("con concepts"),
    "def": names("def definitions"),
    "dom": names("dom domain"),
}
EXPLICIT_QUERY_NAMES = (*QUERY_NAMES, "questiontext")
TEXT_NAMES = (*(name for known in FIELDS.values() for name in known), *LOOSE_QUERY_NAMES)
COUNT_NAMES = names(
    "count counts searches frequency freq querycount searchcount totalsearches numsearches "
    "numberofsearches totaluniquesearches uniquesearches searchvolume volume occurrences times "
    "impressions weight popularity n cnt"
)
COUNT = "_count"  # where a reader puts the number of times that a query was asked
THOUSANDS = re.compile(r"[1-9]\d{0,2}([,'’\s]\d{3})+|[1-9]\d{0,2}(\.\d{3}){2,}")
BOOKKEEPING = re.compile(r".*(id|url|date|time|lang|language|type|author)|head|dom|domain|other")
HAS_WORD = re.compile(r"(?:^|[\s(\"'])[^\W\d_]{2,}(?![\w/]|:/)")


def count_of(cell: Any) -> float:
    """Read how often a query was asked. It raises ValueError unless that is beyond doubt."""
    text = text_of(cell).strip()
    if isinstance(cell, str) and re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", text):
        raise ValueError(text)  # 1.200 is over a thousand in much of Europe
    if isinstance(cell, str) and THOUSANDS.fullmatch(text):
        return float(re.sub(r"\D", "", text))
    count = float(text.replace(",", "."))
    if not 0 <= count < math.inf:
        raise ValueError(text)
    return count


def shortest_text(topics: Iterable[Row]) -> str | None:
    """Name the part whose text is shortest on average, of those that tell one topic from another."""
    texts, count = defaultdict[str, list[str]](list), 0
    for row in topics:
        count += 1
        for name, value in row.items():
            if text := " ".join(text_of(value).split()):
                texts[name].append(text)

    def is_prose(name: str) -> bool:
        is_id = plain(name) in ID_NAMES and name != "topic"
        is_label = is_id or BOOKKEEPING.fullmatch(plain(name))
        return not is_label and sum(bool(HAS_WORD.search(text)) for text in texts[name]) > count / 2

    def preference(name: str) -> tuple[bool, bool, float]:
        is_missing = len(texts[name]) < count
        is_category = len(set(texts[name])) <= count / 2
        return is_missing, is_category, fmean(map(len, texts[name]))

    return min(filter(is_prose, texts), key=preference, default=None)
