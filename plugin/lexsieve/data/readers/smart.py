"""The SMART layout of Cranfield, CACM and their kin, for documents and queries alike."""

import re
from collections import defaultdict
from collections.abc import Iterator

from lexsieve.io.source import Source
from lexsieve.io.values import Rows

MARKER = re.compile(r"\.I[ \t]+(?P<id>\S+)\s*|\.(?P<field>[A-Z])\s*")


def is_smart(source: Source) -> bool:
    return bool(re.match(r"\s*\.I[ \t]", source.head))


def smart_rows(source: Source) -> Rows:
    """Yield each record's id, title (.T) and text (.W)."""
    for line, name, fields in _records(source):
        title, text = ("\n".join(fields[field]).strip() for field in "TW")
        yield line, {"id": name, "title": title, "text": text}


def _records(source: Source) -> Iterator[tuple[int, str, dict[str, list[str]]]]:
    record, field, length = None, "", 0
    for line, text in source.lines():
        marker = MARKER.fullmatch(text) if text.startswith(".") else None
        if marker and marker["field"] == "I":
            raise source.error(line, "the .I line has no id. Write the line as `.I 12`.")
        if marker and marker["id"]:
            if record:
                yield record
            fields: dict[str, list[str]] = defaultdict(list)
            record, field, length = (line, marker["id"], fields), "", 0
        elif marker:
            field = marker["field"]
        elif record and field:
            length += len(text) + 1
            source.check_length(record[0], length)
            record[2][field].append(text)
        elif text.strip():
            raise source.error(
                line, "text outside any field. Put `.I 12` and `.W` lines above the text."
            )
    if record:
        yield record
