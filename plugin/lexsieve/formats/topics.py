"""Topics: TREC's generations, JSON Lines, tables, SMART, and plain lists of queries."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from lexsieve.core.errors import InputError, excerpt, some, unknown
from lexsieve.formats import rows
from lexsieve.formats.ids import trec_id
from lexsieve.formats.rows import Row, Rows, find_column, text_of
from lexsieve.formats.sgml import elements, pieces, unescape
from lexsieve.formats.smart import is_smart, smart_rows
from lexsieve.formats.source import FilePath, Source, listed

ID_NAMES = ("_id", "qid", "queryid", "topicid", "id", "num", "number", "topic")
FIELDS = {
    "title": ("title", "query", "querytext", "text", "contents", "question"),
    "desc": ("desc", "description", "question"),
    "narr": ("narr", "narrative"),
    "smry": ("smry", "summary"),
    "con": ("con", "concepts"),
    "def": ("def", "definitions"),
    "dom": ("dom", "domain"),
}
LABELS = {"num": "Number", "title": "Topic", "desc": "Description", "narr": "Narrative"}
LABELS |= {
    "smry": "Summary",
    "con": r"Concepts?(?:\(s\))?",
    "def": r"Definitions?(?:\(s\))?",
    "dom": "Domain",
}
SENTENCE_END = re.compile(r"(?<=[.?!])(?<!\b[A-Z]\.)\s+(?=[A-Z0-9(\"])|\n[ \t]*\n")
UNWANTED = re.compile(
    r"\bNOT\b|(?i:\b(irrelevant|non-?relevant|excluded?|(not|nor|never|neither)\W+(\w+\W+){0,4}?(relevant|of\s+interest|wanted))\b)"
)


@dataclass(frozen=True)
class Topics:
    queries: dict[str, str]
    source: str = "the topics"
    smart: bool = False  # judgements of SMART collections may count topics by position


def read_topics(
    paths: FilePath | Sequence[FilePath],
    topic_fields: Sequence[str] = (),
    encoding: str | None = None,
    clean_topics: bool = False,
    topic_columns: Sequence[str] = (),
) -> Topics:
    """Each topic's id and query, the query being `topic_fields` joined."""
    queries, names, smart = dict[str, str](), [], False
    for path in listed(paths):
        with Source(path, encoding) as source:
            smart = is_smart(source)
            queries = queries_of(
                _smart_rows(source) if smart else _rows(source),
                listed(topic_fields) or ["title"],
                source.name,
                clean_topics,
                queries,
            )
            names.append(source.name)
    return Topics(queries, ", ".join(names), smart)


def cleaned(text: str) -> str:
    """As in the categories paper: without "relevant", "query", and sentences on what is not wanted."""
    wanted = (sentence for sentence in SENTENCE_END.split(text) if not UNWANTED.search(sentence))
    return re.sub(r"(?i)\b(relevant|query)\b", "", " ".join(wanted))


def queries_of(
    numbered: Rows, fields: Sequence[str], source: str, clean: bool, earlier: dict[str, str]
) -> dict[str, str]:
    for field in fields:
        if field not in FIELDS:
            raise unknown("topic field", field, FIELDS)
    queries = dict(earlier)
    for line, row in numbered:
        query = " ".join(" ".join(_field(row, field) for field in fields).split())
        id_column = find_column(row, ID_NAMES)
        name = trec_id(text_of(row[id_column]).strip()) if id_column else id_of_query(query)
        if not query:
            present = ",".join(field for field in FIELDS if _field(row, field))
            remedy = f"Choose --topic-fields from {present}." if present else "Give it a query."
            raise InputError(
                source, line, f"topic {excerpt(name)} has no {' or '.join(fields)}. {remedy}"
            )
        if clean:
            query = " ".join(" ".join(cleaned(_field(row, field)) for field in fields).split())
        if not name:
            raise InputError(source, line, "this topic has no id. Give it one.")
        if queries.setdefault(name, query).casefold() != query.casefold():
            raise InputError(source, line, f"a second topic {excerpt(name)}. Give each its own id.")
    if not queries:
        raise InputError(source, None, "no topics. Check the path.")
    return queries


def id_of_query(query: str) -> str:
    """The id of a topic that is known only by its text."""
    return trec_id(" ".join(query.casefold().split()))


def _field(row: Row, field: str) -> str:
    texts = (text_of(row[column]) for name in FIELDS[field] if (column := find_column(row, [name])))
    return next(filter(str.strip, texts), "")


def _is_header(columns: Sequence[str]) -> bool:
    has_query = find_column(columns, FIELDS["title"])
    return bool(
        has_query
        and (find_column(columns, ID_NAMES) or find_column(columns, ["query", "querytext"]))
    )


def _rows(source: Source) -> Rows:
    if rows.is_json(source):
        return rows.json_rows(source)
    if re.search(r"<(top|topic)[\s>]", source.head[:10_000], re.IGNORECASE):
        return _trec_rows(source)
    if delimiter := rows.header_delimiter(source, _is_header):
        return rows.table_rows(source, delimiter, _is_header)
    return _headerless_rows(source)


def _headerless_rows(source: Source) -> Rows:
    numbered = (
        d
        for d in ",;"
        if all(re.match(rf"\d+{d}", line) for line in source.head.split("\n") if line.strip())
    )
    delimiter = "\t" if "\t" in source.head else next(numbered, "\t")
    has_ids = delimiter in source.head
    for line, cells in rows.cells(source, delimiter):
        if has_ids and len(cells) == 1 and cells[0].startswith("#"):
            continue
        if has_ids and len(cells) == 1:
            raise source.error(line, f"no tab in {some(cells)}. Write each topic as id<TAB>query.")
        yield (
            line,
            {"id": cells[0], "query": " ".join(cells[1:])} if has_ids else {"query": cells[0]},
        )


def _smart_rows(source: Source) -> Rows:
    for line, row in smart_rows(source):
        query = f"{row['title']} {row['text']}"
        if query.strip() or row["id"] != "0":  # CACM ends with an empty `.I 0`
            yield line, {"id": row["id"], "query": query}


def _trec_rows(source: Source) -> Rows:
    for line, attributes, markup in elements(source, "top|topic", must_close=False):
        number = re.search(r"""\b(?:number|id)\s*=\s*["']?([^"'\s]+)""", attributes)
        row = {"num": number[1] if number else ""}
        field = ""
        for tag, text in pieces(markup):
            field = tag or field  # a comment does not end a field
            text = re.sub(rf"^\s*{LABELS.get(tag, '(?!)')}\s*:", "", text, flags=re.IGNORECASE)
            row[field] = f"{row.get(field, '')} {unescape(text)}"
        yield line, row
