"""Topics with named columns: tables, query logs with a header, and JSON of any nesting."""

import itertools
from collections.abc import Sequence
from functools import partial

from lexsieve.data.ids import id_of_query
from lexsieve.data.readers.roles import DOC_NAMES, GRADE_NAMES, QUERY_NAMES, TOPIC_NAMES, Roles
from lexsieve.data.readers.topics.fields import (
    COUNT,
    COUNT_NAMES,
    EXPLICIT_QUERY_NAMES,
    FIELDS,
    ID_NAMES,
    LOOSE_QUERY_NAMES,
    TEXT_NAMES,
)
from lexsieve.data.readers.topics.json_shapes import is_table, nested_rows, with_turns
from lexsieve.io.memory import MemorySource
from lexsieve.io.origin import Origin
from lexsieve.io.rows import AnySource, named_rows
from lexsieve.io.values import Row, Rows, find_column, plain, text_of

KEYS = {"id": "_id", "query": "title", "count": COUNT}
SAMPLE_ROWS = 1000


def table_rows(source: AnySource, roles: Roles, fields: Sequence[str]) -> Rows | None:
    """Read a row for each topic, or return None if the file has no named columns."""
    is_header = partial(_is_header, source, roles)
    named = nested_rows(source, roles) or named_rows(source, is_header)
    if named and (index := _index_of_ids(source)):
        named = ((number, {"id": row[index], **row}) for number, row in named)
    return named and _with_roles(source, with_turns(named), roles, fields)


def _index_of_ids(source: AnySource) -> str | None:
    """Name a DataFrame's index, if it holds no queries and no column holds ids."""
    frame = source.frame if isinstance(source, MemorySource) else None
    if not frame or not frame.index or find_column(frame.header, ID_NAMES):
        return None
    return None if find_column([frame.index], TEXT_NAMES) else frame.index


def _is_header(source: AnySource, roles: Roles, columns: Sequence[str]) -> bool:
    if roles.absent_from(columns) or (roles.in_order and source.head):
        return False
    if "query" in roles.by_name:
        return True
    filled = [column for column in columns if column]
    if len(filled) == 1:  # lower down, `keyword` is one more query of a list
        first_line = source.head[:1000].lstrip().partition("\n")[0]
        is_first = not source.head or plain(first_line) == plain(filled[0])
        known = (
            (*QUERY_NAMES, "keyword", "keywords", "text") if is_first else ("query", "querytext")
        )
        return bool(find_column(filled, known))
    if len(filled) == 2 and any(character.isdigit() for character in "".join(filled)):
        return False  # `query<TAB>30` is a line of a log
    has_key = roles.find(filled, {"id": ID_NAMES, "count": COUNT_NAMES})
    return bool(find_column(filled, TEXT_NAMES if has_key else (*QUERY_NAMES, "keyword")))


def _with_roles(source: Origin, numbered: Rows, roles: Roles, fields: Sequence[str]) -> Rows:
    """Put each row's id, query and count under the names that the reader of topics prefers."""
    sample = list(itertools.islice(numbered, SAMPLE_ROWS))
    header = list(dict.fromkeys(column for _, row in sample for column in row))
    if sample:
        roles.check_named(source, header)
    found, hidden = _columns(header, [row for _, row in sample], roles, fields)
    is_listed_once = _is_judged(header) and "id" not in found
    for line, row in itertools.chain(sample, numbered):
        # In SQuAD's layout, the only title is an article's.
        if not found and not find_column(row, QUERY_NAMES) and any(map(is_table, row.values())):
            raise source.error(None, "this JSON nests its topics. Write one object for each topic.")
        topic = {column: value for column, value in row.items() if column not in hidden}
        topic |= {KEYS[role]: row.get(column) for role, column in found.items()}
        if is_listed_once and (query := text_of(topic.get("title")).strip()):
            topic["_id"] = id_of_query(query)  # its rows are judgements, not repeated searches
        yield line, topic


def _columns(
    header: list[str], sample: list[Row], roles: Roles, fields: Sequence[str]
) -> tuple[dict[str, str], set[str]]:
    """Find the column of each role, and the columns that must not pass for an id or a query.

    In a table that also holds documents, `id`, `title` and `text` may be the document's. In any
    table, a column such as `query` comes before `title` and `text`, unless `fields` were chosen.
    """
    has_documents = _is_judged(header) or find_column(header, DOC_NAMES)
    titles = [column for column in header if find_column([column], FIELDS["title"])]
    query_names: Sequence[str] = ()
    if has_documents or (len(titles) > 1 and not fields):
        query_names = EXPLICIT_QUERY_NAMES
    elif not titles:
        query_names = LOOSE_QUERY_NAMES
    count_names = () if find_column(header, DOC_NAMES) else COUNT_NAMES
    id_names = (*TOPIC_NAMES, *ID_NAMES) if has_documents else ID_NAMES
    found = roles.find(header, {"id": id_names, "query": query_names, "count": count_names})
    if _is_judged(header) and "id" not in roles.by_name and not _ids_follow_queries(sample, found):
        del found["id"]
    overruled = {*map(plain, ID_NAMES), *(FIELDS["title"] if "query" in found else ())}
    return found, {column for column in header if plain(column) in overruled}


def _is_judged(header: list[str]) -> bool:
    """Tell whether a column holds grades, as `rating` or `median_relevance` does."""
    endings = tuple(name for name in GRADE_NAMES if name != "score")  # `popularity_score` is none
    return "score" in header or any(plain(column).endswith(endings) for column in header)


def _ids_follow_queries(sample: list[Row], found: dict[str, str]) -> bool:
    """Tell whether a bare `id` column is the query's, and not the row's or the document's."""
    if "query" not in found or plain(found.get("id", "")) != "id":
        return True
    pairs = {(text_of(row.get(found["id"])), text_of(row.get(found["query"]))) for row in sample}
    ids, queries = {name for name, _ in pairs}, {query for _, query in pairs}
    return len(pairs) == len(ids) == len(queries)
