"""Documents in TREC markup."""

import re
from collections import defaultdict

from lexsieve.io.markup import NAME, page_fields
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
# What else the TREC disks and AQUAINT say about a story, which is left out beside its text.
DISK_NOTES = """
    abs access an au author byline caption category city cn co code company copyrght correction
    correction-date country date1 date_time dateline day descript do doctype edition f feature g
    graphic gv h[1-8] header ht in journal language limlen memo month ms name note ns page parent
    pe pg.col phrase product pub pubdate pubyear re region slug so specs st state subject tp
    trailer unk word.ct xx"""
ELEMENT = r"<({})(?:\s[^<>]*+)?(?<!/)>((?:[^<]++|<(?!/?\1[\s>]))*+)"
DISK_NOTE = re.compile(ELEMENT.format("|".join(DISK_NOTES.split())), re.IGNORECASE)
OTHER_PART = re.compile(ELEMENT.format(NAME), re.IGNORECASE)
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
    """Split a document into its id, title and text. Other parts go by their names, and markup stays."""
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
    others = _other_parts("".join(parts[""])) if "text" in parts else {}
    if "contents" in others:  # a column of this name would replace the text
        parts["text"].append(others.pop("contents"))
    # Without a TEXT part, as in Vaswani, the body is whatever else there is.
    parts.setdefault("text", parts[""])
    if page := markup[end:]:
        for field, text in page_fields(page).items():
            parts[field].append(text)
    id, title, text = (_joined(parts[field]) for field in ("id", "title", "text"))
    return {"id": unescape(id), "title": title, "text": text} | others


def _other_parts(markup: str) -> Row:
    """Collect the parts that have text, and are not the usual notes on a story."""
    parts: dict[str, list[str]] = defaultdict(list)
    for name, content in OTHER_PART.findall(DISK_NOTE.sub("", markup)):
        if name.lower() != "id" and MARKUP.sub("", content).strip():
            parts[name.lower()].append(content)
    return {name: _joined(contents) for name, contents in parts.items()}


def _is_web_page(markup: str, opening: str, parts: dict[str, list[str]]) -> bool:
    """Tell whether a page starts here, in which <section> and <summary> are HTML's elements."""
    is_newswire = opening == "body" and re.search("<text[ >]", markup, re.IGNORECASE)
    return "id" in parts and not is_newswire


def _joined(parts: list[str]) -> str:
    return " ".join(filter(None, map(str.strip, parts)))
