"""Topics: each one's id and query, from any layout of topics or of a query log."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import NamedTuple

from lexsieve.core.errors import InputError, LexsieveError, excerpt, some, unknown
from lexsieve.core.inputs import InMemory, Inputs, listed
from lexsieve.core.progress import log
from lexsieve.data.ids import id_of_query, trec_id
from lexsieve.data.readers.roles import Roles
from lexsieve.data.readers.smart import is_smart, smart_rows
from lexsieve.data.readers.topics.fields import COUNT, FIELDS, ID_NAMES, count_of
from lexsieve.data.readers.topics.lines import line_rows
from lexsieve.data.readers.topics.markup import is_markup, markup_rows
from lexsieve.data.readers.topics.tables import table_rows
from lexsieve.data.topics import Topics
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


def read_topics(
    paths: Inputs | InMemory | Topics,
    topic_fields: Sequence[str] = (),
    encoding: str | None = None,
    clean_topics: bool = False,
    topic_columns: Sequence[str] = (),
) -> Topics:
    """Read topics or a query log, in any of the layouts of docs/topics.md.

    Args:
        paths: A path or several. Or a DataFrame, {id: query}, an iterable of dicts or named tuples,
            or `Topics`.
        topic_fields: The fields that are joined into each query. The default is the title.
        encoding: The files' encoding, if it is not one that is recognised.
        clean_topics: Whether to drop "relevant", "query", and sentences on what is not wanted.
        topic_columns: The roles of the columns, as in `["count", "query"]` or `["id=ref"]`.

    Returns:
        Each topic's id and query, and how often it was asked.
    """
    roles = Roles.parse("--topic-columns", topic_columns, ("id", "query", "count"))
    fields, inputs = listed(topic_fields), listed_inputs(paths)
    if not inputs:
        raise LexsieveError("no topics. Give a file of them, or the topics themselves.")
    queries, topics, names = dict[str, str](), list[_Topic](), []
    for item in inputs:
        with _opened(item, encoding, roles, fields) as (origin, numbered, smart):
            own = list(_topics(numbered, fields, origin, clean_topics))
        own = _without_total(own, origin.name)
        queries = _added(queries, own, origin)
        topics += own
        names.append(origin.name)
    name = ", ".join(names)
    _refuse_unused(fields, topics, name)
    counts = dict.fromkeys(queries, 1.0) | _times_asked(topics)
    if any(count != 1 for count in counts.values()):
        log.warning(
            "%s is a log of %d distinct queries. Each counts once, however often it was asked.",
            *(name, len(queries)),
        )
    return Topics(queries, name, smart, counts)


def queries_of(
    numbered: Rows, fields: Sequence[str], source: str, clean: bool, earlier: dict[str, str]
) -> dict[str, str]:
    """Add the queries of these rows to the `earlier` ones, by id."""
    topics = list(_topics(numbered, fields, Origin(source), clean))
    queries = _added(earlier, topics, Origin(source))
    _refuse_unused(fields, topics, source)
    return queries


def cleaned(text: str) -> str:
    """Drop "relevant", "query", and sentences on what is not wanted, as the categories paper does."""
    wanted = (sentence for sentence in SENTENCE_END.split(text) if not UNWANTED.search(sentence))
    return re.sub(r"(?i)\b(relevant|query)\b", "", " ".join(wanted))


@contextmanager
def _opened(
    item: str | InMemory, encoding: str | None, roles: Roles, fields: Sequence[str]
) -> Iterator[tuple[Origin, Rows, bool]]:
    """Open an input, and give its origin, its rows, and whether it has SMART's layout."""
    if isinstance(item, str):
        with Source(item, encoding) as source:
            yield source, _file_rows(source, roles, fields), is_smart(source)
        return
    given = item.data if isinstance(item.data, Topics) else None
    memory = (
        MemorySource(given.rows(), given.source) if given else MemorySource(item.data, IN_MEMORY)
    )
    yield memory, table_rows(memory, roles) or iter([]), bool(given and given.smart)


def _times_asked(topics: list[_Topic]) -> dict[str, float]:
    asked = defaultdict[str, float](float)
    for topic in topics:
        if topic.asked is not None:
            asked[topic.id] += topic.asked
    return asked


def _file_rows(source: Source, roles: Roles, fields: Sequence[str]) -> Rows:
    if is_smart(source):
        roles.check_unused(source, "SMART's layout")
        return _smart_rows(source)
    if is_markup(source, roles):
        return markup_rows(source, roles, fields)
    return table_rows(source, roles) or line_rows(source, roles)


def _smart_rows(source: Source) -> Rows:
    for line, row in smart_rows(source):
        query = f"{row['title']} {row['text']}"
        if query.strip() or row["id"] != "0":  # CACM ends with an empty `.I 0`
            yield line, {"id": row["id"], "query": query}


def _topics(numbered: Rows, fields: Sequence[str], source: Origin, clean: bool) -> Iterator[_Topic]:
    fields, blank = tuple(fields) or ("title",), 0
    for line, row in numbered:
        id_column, text_columns = _columns(tuple(row), fields)
        texts = [_first_text(row, choices) for choices in text_columns]
        query = _joined(texts)
        name = trec_id(text_of(row[id_column]).strip()) if id_column else id_of_query(query)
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
                line, f"{problem} Write it like 1200, or see --topic-columns."
            ) from None
        query = _joined(list(map(cleaned, texts))) if clean else query
        yield _Topic(line, name, query, present, asked)
    if blank:
        log.warning("Skipped %d row(s) of %s that have no query.", blank, source.name)


def _without_total(topics: list[_Topic], source: str) -> list[_Topic]:
    """Drop the row in which a report adds up its counts."""
    half = sum(topic.asked or 0 for topic in topics) / 2

    def is_total(topic: _Topic) -> bool:
        return topic.asked == half and topic.query.lower() in ("total", "grand total")

    kept = list(itertools.filterfalse(is_total, topics))
    if len(kept) < len(topics):
        log.warning("Skipped the total of %s.", source)
    return kept


def _refuse_unused(fields: Sequence[str], topics: list[_Topic], source: str) -> None:
    """Refuse a chosen field that no topic has. One of several files may lack it, as TREC's do."""
    used = {name for topic in topics for name in topic.fields}
    for name in fields:
        if name not in used and name not in FIELDS:
            raise unknown("topic field", name, FIELDS)
        if name not in used:
            raise InputError(source, None, f"no topic has a {name}. Take it out of --topic-fields.")


def _added(earlier: dict[str, str], topics: list[_Topic], source: Origin) -> dict[str, str]:
    if not topics:
        raise source.error(None, "no topics. Check the input.")
    queries = dict(earlier)
    for line, name, query, *_ in topics:
        if queries.setdefault(name, query).casefold() != query.casefold():
            remedy = "Give each its own id, or name the columns, as in --topic-columns count,query."
            raise source.error(line, f"a second topic {excerpt(name)}. {remedy}")
    return queries


@lru_cache(maxsize=64)
def _columns(
    header: tuple[str, ...], fields: tuple[str, ...]
) -> tuple[str | None, list[list[str]]]:
    """Find the id's column, and for each field the columns that may hold it. A field may be any column."""
    found = ([find_column(header, [name]) for name in FIELDS.get(f, [f])] for f in fields)
    return find_column(header, ID_NAMES), [list(filter(None, columns)) for columns in found]


def _first_text(row: Row, columns: list[str]) -> str:
    return next(filter(None, (text_of(row[column]).strip() for column in columns)), "")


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
        remedy = (
            f"Give it a query, or name one of {some(others, 20)} with --topic-columns query=NAME."
        )
    else:
        remedy = "Give it a query."
    return source.error(line, f"topic {excerpt(name)} has no {' or '.join(fields)}. {remedy}")
