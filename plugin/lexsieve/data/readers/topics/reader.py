"""Topics: each one's id and query, from any layout of topics or of a query log."""

import itertools
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, NamedTuple

from lexsieve.core.errors import InputError, LexsieveError, excerpt, some, unknown
from lexsieve.core.inputs import InMemory, Inputs, listed
from lexsieve.core.progress import log
from lexsieve.data.ids import id_of_query, trec_id
from lexsieve.data.readers.roles import Roles
from lexsieve.data.readers.smart import is_smart, smart_rows
from lexsieve.data.readers.topics.fields import (
    COUNT,
    EXPLICIT_QUERY_NAMES,
    FIELDS,
    ID_NAMES,
    count_of,
)
from lexsieve.data.readers.topics.lines import line_rows
from lexsieve.data.readers.topics.markup import is_markup, markup_rows
from lexsieve.data.readers.topics.tables import table_rows
from lexsieve.data.topics import Topics
from lexsieve.io.markup import without_markup
from lexsieve.io.memory import MemorySource, listed_inputs
from lexsieve.io.origin import Origin
from lexsieve.io.source import Source
from lexsieve.io.values import Row, Rows, find_column, text_of

IN_MEMORY = "the topics"
SENTENCE_END = re.compile(r"(?<=[.?!])(?<!\b[A-Z]\.)\s+(?=[A-Z0-9(\"])|\n[ \t]*\n")
UNWANTED = re.compile(
    r"\bNOT\b|(?i:\b(irrelevant|non-?relevant|excluded?|(not|nor|never|neither)\W+(\w+\W+){0,4}?(relevant|of\s+interest|wanted))\b)"
)


class _Topic(NamedTuple):
    line: int
    id: str
    query: str
    fields: list[str]  # those of the chosen fields that it has
    asked: float | None  # None where a repeat is not one more search


class _Input(NamedTuple):
    origin: Origin
    rows: Rows
    is_smart: bool
    is_plain: bool  # its markup has been removed already, or is to stay


def read_topics(
    paths: Inputs | InMemory | Topics,
    topic_fields: Sequence[str] = (),
    encoding: str | None = None,
    clean_topics: bool = False,
    topic_columns: Sequence[str] = (),
    keep_markup: bool = False,
) -> Topics:
    """Read topics or a query log, in any of the layouts of docs/topics.md.

    Args:
        paths: A path or several. Or a DataFrame, {id: query}, an iterable of dicts or named tuples,
            or `Topics`.
        topic_fields: The fields that are joined into each query. The default is the title.
        encoding: The files' encoding, if it is not one that is recognised.
        clean_topics: Whether to drop "relevant", "query", and sentences on what is not wanted.
        topic_columns: The roles of the columns, as in `["count", "query"]` or `["id=ref"]`.
        keep_markup: Whether to leave HTML and XML tags in a query.

    Returns:
        Each topic's id and query, and how often it was asked.
    """
    roles = Roles.parse("--topic-columns", topic_columns, ("id", "query", "count"))
    fields, inputs = listed(topic_fields), listed_inputs(paths)
    if not inputs:
        raise LexsieveError("no topics. Give a topics file or, in Python, the topics themselves.")
    queries, topics, names = dict[str, str](), list[_Topic](), []
    for item in inputs:
        with _opened(item, encoding, roles, fields) as opened:
            own = list(
                _topics(
                    opened._replace(is_plain=opened.is_plain or keep_markup), fields, clean_topics
                )
            )
        origin = opened.origin
        own = _without_total(own, origin.name)
        queries = _added(queries, own, origin)
        topics += own
        names.append(origin.name)
    name = ", ".join(names)
    _refuse_unused(fields, topics, name)
    counts = dict.fromkeys(queries, 1.0) | _times_asked(topics)
    if any(count != 1 for count in counts.values()):
        log.warning(
            "%s is a log of %d distinct queries. Each query is weighted by its frequency.",
            *(name, len(queries)),
        )
    return Topics(queries, name, opened.is_smart, counts)


def cleaned(text: str) -> str:
    """Drop "relevant", "query", and sentences on what is not wanted, as the categories paper does."""
    wanted = (sentence for sentence in SENTENCE_END.split(text) if not UNWANTED.search(sentence))
    return re.sub(r"(?i)\b(relevant|query)\b", "", " ".join(wanted))


@contextmanager
def _opened(
    item: str | InMemory, encoding: str | None, roles: Roles, fields: Sequence[str]
) -> Iterator[_Input]:
    """Open a file or data in memory as rows of topics."""
    if isinstance(item, str):
        with Source(item, encoding) as source:
            yield _file_input(source, roles, fields)
        return
    given = item.data if isinstance(item.data, Topics) else None
    memory = (
        MemorySource(given.rows(), given.source) if given else MemorySource(item.data, IN_MEMORY)
    )
    rows = table_rows(memory, roles, fields) or iter([])
    yield _Input(memory, rows, is_smart=bool(given and given.smart), is_plain=given is not None)


def _times_asked(topics: list[_Topic]) -> dict[str, float]:
    asked = defaultdict[str, float](float)
    for topic in topics:
        if topic.asked is not None:
            asked[topic.id] += topic.asked
    return asked


def _file_input(source: Source, roles: Roles, fields: Sequence[str]) -> _Input:
    if is_smart(source):
        roles.check_unused(source, "SMART's layout")
        return _Input(source, _smart_rows(source), is_smart=True, is_plain=False)
    if is_markup(source, roles):
        return _Input(source, markup_rows(source, roles, fields), is_smart=False, is_plain=True)
    rows = table_rows(source, roles, fields) or line_rows(source, roles)
    return _Input(source, rows, is_smart=False, is_plain=False)


def _smart_rows(source: Source) -> Rows:
    for line, row in smart_rows(source):
        query = f"{row['title']} {row['text']}"
        if query.strip() or row["id"] != "0":  # CACM ends with an empty `.I 0`
            yield line, {"id": row["id"], "query": query}


def _topics(opened: _Input, fields: Sequence[str], clean: bool) -> Iterator[_Topic]:
    source, fields = opened.origin, tuple(fields) or ("title",)
    blank, with_markup = 0, 0
    for line, row in opened.rows:
        id_column, text_columns = _columns(tuple(row), fields)
        try:
            texts = [_first_text(row, choices, _query_text) for choices in text_columns]
        except ValueError as error:
            raise source.error(line, str(error)) from None
        query = _joined(texts)
        name = trec_id(text_of(row[id_column]).strip()) if id_column else id_of_query(query)
        if ("<" in query or "&" in query) and not opened.is_plain:
            texts = list(map(without_markup, texts))
            written, query = query, _joined(texts)
            with_markup += int(query != written)
        if not query and not id_column and any(text_columns):
            blank += 1
            continue
        if not query:
            raise _without_query(source, line, name, row, fields)
        if not name:
            raise source.error(line, "this topic has no id.")
        present = list(itertools.compress(fields, texts))
        uncounted = None if id_column else 1.0
        try:
            asked = count_of(row[COUNT]) if COUNT in row else uncounted
        except ValueError:
            problem = f"the count {excerpt(text_of(row[COUNT]))} is not a plain number."
            raise source.error(
                line, f"{problem} Write the count like 1200, or see --topic-columns."
            ) from None
        query = _joined(list(map(cleaned, texts))) if clean else query
        yield _Topic(line, name, query, present, asked)
    if blank:
        log.warning("Skipped %d row(s) of %s that have no query.", blank, source.name)
    if with_markup:
        log.warning(
            "Removed HTML or XML markup from %d topic(s) of %s. --keep-markup keeps the markup.",
            with_markup,
            source.name,
        )


def _without_total(topics: list[_Topic], source: str) -> list[_Topic]:
    """Drop the row in which a report adds up its counts."""
    half = sum(topic.asked or 0 for topic in topics) / 2

    def is_total(topic: _Topic) -> bool:
        return topic.asked == half and topic.query.lower() in ("total", "grand total")

    kept = list(itertools.filterfalse(is_total, topics))
    if len(kept) < len(topics):
        log.warning("Skipped the total row of %s.", source)
    return kept


def _refuse_unused(fields: Sequence[str], topics: list[_Topic], source: str) -> None:
    """Refuse a chosen field that no topic has. One of several files may lack it, as TREC's do."""
    used = {name for topic in topics for name in topic.fields}
    for name in fields:
        if name not in used and name not in FIELDS:
            raise unknown("topic field", name, FIELDS)
        if name not in used:
            raise InputError(
                source, None, f"no topic has a {name}. Remove that field from --topic-fields."
            )


def _added(earlier: dict[str, str], topics: list[_Topic], source: Origin) -> dict[str, str]:
    if not topics:
        raise source.error(None, "no topics. Check the input.")
    queries = dict(earlier)
    for line, name, query, *_ in topics:
        if queries.setdefault(name, query).casefold() != query.casefold():
            remedy = "Give each topic its own id, or name the columns, as in --topic-columns count,query."
            raise source.error(line, f"two topics have the id {excerpt(name)}. {remedy}")
    return queries


@lru_cache(maxsize=64)
def _columns(
    header: tuple[str, ...], fields: tuple[str, ...]
) -> tuple[str | None, list[list[str]]]:
    """Find the id's column, and for each field the columns that may hold it. A field may be any column."""
    found = ([find_column(header, [name]) for name in FIELDS.get(f, [f])] for f in fields)
    return find_column(header, ID_NAMES), [list(filter(None, columns)) for columns in found]


def _first_text(row: Row, columns: list[str], spell: Callable[[Any], str] = text_of) -> str:
    return next(filter(None, (spell(row[column]).strip() for column in columns)), "")


def _query_text(value: Any) -> str:
    """Spell a field as text. Of an object, only the text counts, and ValueError says it has none."""
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return " ".join(map(_query_text, value))
    if not isinstance(value, dict) or len(value) < 2:
        return text_of(value)
    if key := find_column(value, (*EXPLICIT_QUERY_NAMES, *FIELDS["title"])):
        return _query_text(value[key])
    raise ValueError(
        f"the query is an object of {some(value)}. Put the query's words under the key `text`."
    )


def _joined(texts: list[str]) -> str:
    return " ".join(" ".join(texts).replace("\0", " ").split())


def _without_query(
    source: Origin, line: int, name: str, row: Row, fields: Sequence[str]
) -> LexsieveError:
    for chosen in fields:
        if chosen not in FIELDS and not find_column(row, [chosen]):
            own = (column for column in row if not column.startswith("_"))
            return unknown("topic field", chosen, dict.fromkeys([*FIELDS, *own]))
    _, choices = _columns(tuple(row), tuple(FIELDS))
    present = [f for f, columns in zip(FIELDS, choices, strict=True) if _first_text(row, columns)]
    others = [key for key, value in row.items() if text_of(value).strip() and key[:1] != "_"]
    if present:
        remedy = f"Choose --topic-fields from {','.join(present)}."
    elif others:
        remedy = f"Give the topic a query, or name one of {some(others, 20)} with --topic-columns query=NAME."
    else:
        remedy = "Give the topic a query."
    return source.error(line, f"topic {excerpt(name)} has no {' or '.join(fields)}. {remedy}")
