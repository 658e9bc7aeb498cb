"""TREC's markup, which is too loose for an XML parser and too unlike HTML for an HTML one."""

import html
import re
from collections.abc import Iterator
from html.entities import html5

from lexsieve.io.source import Source

# A bare < stays text: a tag is a name, and anything after the name must be attributes.
MARKUP = re.compile(
    r"<!--(?:(?!<!--|-->).)*+-->|<(/?)(\d*+[a-z][\w.:-]*+)(\s++[\w:-]++\s*+=[^<>]*+|\s*+/?)>",
    re.IGNORECASE | re.DOTALL,
)
CDATA = re.compile(r"<!\[CDATA\[((?:(?!<!\[CDATA\[|\]\]>).)*+)\]\]>", re.DOTALL)
ENTITY = re.compile(r"&#?\w{1,32};")
DISK_ENTITIES = {"&hyph;": "-", "&blank;": " ", "&space;": " "}


def unescape(text: str) -> str:
    """Turn entities into their characters. An unknown one stays as it is."""
    return ENTITY.sub(_character, text)


def _character(found: re.Match[str]) -> str:
    entity = found[0]
    if entity.startswith("&#"):
        return html.unescape(entity)
    return DISK_ENTITIES.get(entity) or html5.get(entity[1:], entity)


def elements(source: Source, names: str, must_close: bool) -> Iterator[tuple[int, str, str]]:
    """Yield the line, attributes and content of each top-level element whose name matches `names`."""
    boundary = re.compile(rf"<(/?)({names})(\s[^<>]*+)?>", re.IGNORECASE)
    content: list[str] = []
    start, attributes, length = 0, "", 0

    def finish(closed: bool) -> Iterator[tuple[int, str, str]]:
        if start and must_close and not closed:
            raise source.error(start, "this record is never closed. Is the file cut short?")
        if start:
            yield start, attributes, "".join(content)

    for line, block in source.blocks():
        position = 0
        for tag in boundary.finditer(block):
            content.append(block[position : tag.start()])
            line += block.count("\n", position, tag.end())
            if tag[1] and not start:
                raise source.error(line, f"</{tag[2]}> closes nothing. Add the opening <{tag[2]}>.")
            yield from finish(closed=bool(tag[1]))
            start, attributes = 0 if tag[1] else line, tag[3] or ""
            content, length, position = [], 0, tag.end()
        if start:
            content.append(block[position:])
            length += len(content[-1])
            source.check_length(start, length)
    yield from finish(closed=False)
