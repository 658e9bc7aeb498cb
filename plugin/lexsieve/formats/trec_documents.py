"""Documents in TREC markup."""

import re
from collections import defaultdict

from lexsieve.formats.rows import Rows
from lexsieve.formats.sgml import elements, pieces, unescape
from lexsieve.formats.source import Source

FIELD_OF = {
    "docno": "id",
    **dict.fromkeys(["hl", "head", "headline", "title", "ti", "ttl"], "title"),
    **dict.fromkeys(["text", "summary", "abstract", "lp", "leadpara"], "text"),
}
BOOKKEEPING = {"docid", "dochdr", "docoldno", "fileid", "first", "second", "1st_line", "2nd_line"}
BOOKKEEPING |= {"date", "dd", "profile", "length", "section", "type", "script", "style"}


def is_trec(source: Source) -> bool:
    return bool(re.search(r"<doc(\s[^<>]*+)?>\s*+<|^<doc>", source.head[:10_000], re.I | re.M))


def trec_rows(source: Source) -> Rows:
    for line, _, markup in elements(source, "doc", must_close=True):
        parts: dict[str, list[str]] = defaultdict(list)
        inside = ""
        for tag, text in pieces(markup):
            if tag == f"/{inside}":
                inside = ""
            elif tag == "text" or (not inside and (tag in FIELD_OF or tag in BOOKKEEPING)):
                inside = tag
            parts[FIELD_OF.get(inside, inside)].append(text)
        # Without a TEXT part, as in Vaswani and in web pages, the body is whatever else there is.
        parts.setdefault("text", parts[""])
        yield line, {field: _joined(parts[field]) for field in ("id", "title", "text")}


def _joined(parts: list[str]) -> str:
    return unescape(" ".join(filter(None, map(str.strip, parts))))
