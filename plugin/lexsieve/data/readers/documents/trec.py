"""Documents in TREC markup."""

import re
from collections import defaultdict

from lexsieve.io.markup import page_fields
from lexsieve.io.sgml import MARKUP, elements, unescape
from lexsieve.io.source import Source
from lexsieve.io.values import Row, Rows

FIELD_OF = {
    "docno": "id",
    **dict.fromkeys(["hl", "head", "headline", "title", "ti", "ttl"], "title"),
    **dict.fromkeys(["text", "summary", "abstract", "lp", "leadpara"], "text"),
}
BOOKKEEPING = {"docid", "dochdr", "docoldno", "fileid", "first", "second", "1st_line", "2nd_line"}
BOOKKEEPING |= {"date", "dd", "profile", "length", "section", "type", "script", "style"}
OPENS_DOCUMENT = re.compile(r"<doc(\s[^<>]*+)?>\s*+<|^<doc(>|\s++id=)", re.I | re.MULTILINE)
ID_ATTRIBUTE = re.compile(r"""\sid\s*+=\s*+["']([^"']*+)""", re.IGNORECASE)


def is_trec(source: Source) -> bool:
    return bool(OPENS_DOCUMENT.search(source.head[:10_000]))


def trec_rows(source: Source) -> Rows:
    """Yield the id, title and text of each <DOC>."""
    for line, attributes, markup in elements(source, "doc", must_close=True):
        row = _fields(markup)
        if not row["id"] and (attribute := ID_ATTRIBUTE.search(attributes)):
            row["id"] = unescape(attribute[1])
        yield line, row


def _fields(markup: str) -> Row:
    """Split a document into its id, title and text. Markup within the last two stays."""
    parts: dict[str, list[str]] = defaultdict(list)
    inside, position, end = "", 0, len(markup)
    for tag in MARKUP.finditer(markup):
        is_end, name = bool(tag[1]), (tag[2] or "").lower()
        if name in ("html", "body") and not inside and _is_web_page(markup, name, parts):
            end = tag.start()
            break
        starts_part = name == "text" or (not inside and (name in FIELD_OF or name in BOOKKEEPING))
        if name and (name == inside if is_end else starts_part):
            parts[FIELD_OF.get(inside, inside)].append(markup[position : tag.start()])
            inside, position = "" if is_end else name, tag.end()
    parts[FIELD_OF.get(inside, inside)].append(markup[position:end])
    # Without a TEXT part, as in Vaswani, the body is whatever else there is.
    parts.setdefault("text", parts[""])
    if page := markup[end:]:
        for field, text in page_fields(page).items():
            parts[field].append(text)
    id, title, text = (_joined(parts[field]) for field in ("id", "title", "text"))
    return {"id": unescape(id), "title": title, "text": text}


def _is_web_page(markup: str, opening: str, parts: dict[str, list[str]]) -> bool:
    """Tell whether a page starts here, in which <section> and <summary> are HTML's elements."""
    is_newswire = opening == "body" and re.search("<text[ >]", markup, re.IGNORECASE)
    return "id" in parts and not is_newswire


def _joined(parts: list[str]) -> str:
    return " ".join(filter(None, map(str.strip, parts)))
