"""TREC's markup, which is too loose for an XML parser and too unlike HTML for an HTML one."""

import html
import re
from collections.abc import Iterator

from lexsieve.formats.source import Source

# A bare < stays text: a tag is a name, and anything after the name must be attributes.
MARKUP = re.compile(
    r"<!--(?:(?!<!--|-->).)*+-->|<(/?)(\d*+[a-z][\w.:-]*+)(\s++[\w:-]++\s*+=[^<>]*+|\s*+/?)>",
    re.IGNORECASE | re.DOTALL,
)
ENTITY = re.compile(r"&#?\w{1,12};")
DISK_ENTITIES = {"&hyph;": "-", "&blank;": " ", "&space;": " "}


def unescape(text: str) -> str:
    return ENTITY.sub(lambda entity: DISK_ENTITIES.get(entity[0]) or html.unescape(entity[0]), text)


def pieces(markup: str) -> Iterator[tuple[str, str]]:
    """Each tag, as `name` or `/name`, with the text after it. The first has the name ''."""
    parts = ["", "", "", *MARKUP.split(markup)]
    for slash, name, _, text in zip(*[iter(parts)] * 4, strict=True):
        yield (slash + name).lower() if name else "", text


def elements(source: Source, names: str, must_close: bool) -> Iterator[tuple[int, str, str]]:
    """The line, attributes and content of each top-level element whose name matches `names`."""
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
