"""Tables with a row for each pair of topic and document, as judgements and runs both are."""

import itertools
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from lexsieve.core.errors import LexsieveError, excerpt, some
from lexsieve.core.progress import log
from lexsieve.data.ids import id_of_query, trec_ids
from lexsieve.data.readers.pairs.checks import (
    is_not_of_width,
    refuse,
    width_of,
)
from lexsieve.data.readers.pairs.columns import MOST_COLUMNS, read_columns
from lexsieve.data.readers.roles import DOC_NAMES, QUERY_NAMES, SKIP, TOPIC_NAMES, Roles
from lexsieve.io.delimited import header_delimiter
from lexsieve.io.memory import MemorySource
from lexsieve.io.origin import Origin
from lexsieve.io.rows import AnySource, frame_of, named_rows, whole_value
from lexsieve.io.source import Source
from lexsieve.io.spreadsheet import QUOTED_FORMULA
from lexsieve.io.values import Row, Rows, cell_text, find_column, plain, text_of

PAIR_NAMES = {"topic": TOPIC_NAMES, "query": QUERY_NAMES, "doc": (*DOC_NAMES, "id")}
# A list or an object of several ids, as JSON, Python or numpy writes it.
SEVERAL_IDS = r"""^[\[{]\s*(['"\[{].*[, ].*|[\d.]+[, ][\d., ]+)[\]}]$"""


@dataclass(frozen=True)
class PairFormat:
    """What sets judgements and runs apart."""

    option: str
    names: Mapping[str, Sequence[str]]  # the usual names of each role's column
    values: tuple[str, ...]  # a pair needs one of these roles; nested JSON holds the first
    value_of_place: Callable[[Any], Any]  # for a document that is only listed
    recognise: Callable[[Origin, pl.DataFrame], pl.DataFrame]  # names the columns c0, c1, …
    check_header: Callable[[Origin, list[str], dict[str, str]], None] = lambda *_: None

    def roles(self, given: Sequence[str]) -> Roles:
        roles = Roles.parse(self.option, given, self.names)
        if roles.in_order and not self.is_complete([*roles.in_order, *self.values]):
            raise LexsieveError(f"{self.option} is incomplete. Include topic (or query) and doc.")
        return roles

    @property
    def needs(self) -> str:
        return f"topic (or query), doc and {' or '.join(self.values)}"

    def is_complete(self, roles: Collection[str]) -> bool:
        needed = (("topic", "query"), ("doc",), self.values)
        return all(any(role in roles for role in choices) for choices in needed)


def read_pairs(source: AnySource, format: PairFormat, roles: Roles) -> pl.DataFrame:
    """Read a table of `line` and a column of text for each role that the input has.

    `query` is there only if the file has no topic ids, and then `topic` is made from it.
    """
    table = _table(source, format, roles)
    if "topic" in table.columns:
        table = table.drop("query", strict=False)
    else:
        ids = {query: id_of_query(query) for query in table["query"].unique()}
        table = table.with_columns(topic=pl.col("query").replace(ids))
    if not format.is_complete(table.columns):
        value = format.value_of_place(pl.int_range(1, pl.len() + 1).over("topic"))
        table = table.with_columns(**{format.values[0]: value}).cast({format.values[0]: pl.String})
    return table.with_columns(trec_ids(table["topic"]), trec_ids(table["doc"]))


def _table(source: AnySource, format: PairFormat, roles: Roles) -> pl.DataFrame:
    def is_table_header(columns: Sequence[str]) -> bool:
        # Below TREC's own header, tabs and spaces may be mixed.
        is_trec = list(columns[1:2]) == ["Q0"] and "\t" in source.head
        return not is_trec and _is_header(columns, format, roles)

    if (frame := frame_of(source)) and frame.header:
        found = _columns(source, frame.header, format, roles)
        return _as_typed(source, frame.texts(found).with_row_index("line", 1))
    if _is_nested(value := whole_value(source)):
        roles.check_unused(source, "data that is nested by topic")
        table = _text_table(["topic", "doc", format.values[0]], _nested_pairs(value, format))
        return table if isinstance(source, Source) else table.drop("line").with_row_index("line", 1)
    if hits := _objects_by_topic(value, roles):
        rows = (
            (number if isinstance(source, MemorySource) else 0, hit)
            for number, hit in enumerate(hits, 1)
        )
        return _named(source, rows, format, roles)
    if named := named_rows(source, is_table_header):
        return _named(source, named, format, roles)
    assert isinstance(source, Source)  # data in memory always has names
    return _text_columns(source, format, roles)


def _is_header(columns: Sequence[str], format: PairFormat, roles: Roles) -> bool:
    return not roles.absent_from(columns) and _suffice(
        roles.find(columns, format.names), format, roles
    )


def _suffice(found: Collection[str], format: PairFormat, roles: Roles) -> bool:
    """Tell whether these roles make pairs. They need no value if the user says that there is none."""
    value = format.values[0]
    waived = [value] if roles.by_name.get(value) == SKIP else []
    return format.is_complete([*found, *waived])


def _text_columns(source: Source, format: PairFormat, roles: Roles) -> pl.DataFrame:
    """Read text whose columns get their roles from the option, a header or their content."""
    header, table = read_columns(source, len(roles.in_order) or None)
    if roles.in_order:
        return _in_order(source, table, roles.in_order, format.option)
    is_trec_run = header[1:2] == ["Q0"] and len(header) == 6  # may have spare columns
    names_every_column = len(header) == width_of(table) < MOST_COLUMNS
    if names_every_column and _is_header(header, format, roles) and (roles or not is_trec_run):
        found = _columns(source, header, format, roles)
        role_of = {column: role for role, column in found.items()}
        return _in_order(source, table, [role_of.get(name, SKIP) for name in header], "the header")
    if roles:
        raise roles.no_header(source)
    if header and _names_other_columns(source, header, format):
        raise _unrecognised(source, header, format)
    return format.recognise(source, table)


def _names_other_columns(source: Source, header: list[str], format: PairFormat) -> bool:
    """Tell whether a header shows that its columns may not be in any of the usual orders."""
    is_spreadsheet = header_delimiter(source, header.__eq__) not in (None, "\t")
    if is_spreadsheet or (find_column(header, ["rank"]) and "rank" not in format.names):
        return True
    found = Roles(format.option, (), {}).find(header, format.names)
    first_role = next((role for role, column in found.items() if column == header[0]), "topic")
    ends_without_value = header[-1] in (found.get("doc"), found.get("query"))
    return first_role not in ("topic", "query") or ends_without_value


def _unrecognised(source: Origin, columns: Collection[str], format: PairFormat) -> LexsieveError:
    return source.error(
        None,
        f"the columns {some(columns, 20)} are not recognised as {format.needs}. "
        f"Name them with {format.option}, as in topic=NAME,doc=NAME,{format.values[0]}=NAME, "
        f"or with {format.values[0]}={SKIP} if there is no such column.",
    )


def _in_order(source: Origin, table: pl.DataFrame, order: Sequence[str], by: str) -> pl.DataFrame:
    problem = (
        f"this line does not have the {len(order)} columns of {by}. "
        "Give every line the same columns, and every column a role."
    )
    refuse(source, table, is_not_of_width(len(order)), lambda _: problem)
    columns = {role: f"c{place}" for place, role in enumerate(order) if role != SKIP}
    return table.select("line", **columns)


def _is_nested(value: Any) -> bool:
    """Tell whether JSON is {topic: {doc: value}}, {topic: [doc, …]} or {topic: [[doc, value], …]}."""

    def is_flat(documents: Any) -> bool:
        items = documents.values() if isinstance(documents, dict) else documents
        return isinstance(documents, dict | list) and {dict, list}.isdisjoint(map(type, items))

    def is_paired(documents: Any) -> bool:
        return isinstance(documents, list) and all(
            isinstance(pair, list) and len(pair) == 2 and is_flat(pair) for pair in documents
        )

    if not isinstance(value, dict) or find_column(value, DOC_NAMES):
        return False
    return all(map(is_flat, value.values())) or all(map(is_paired, value.values()))


def _objects_by_topic(value: Any, roles: Roles) -> list[Row]:
    """List the rows of {topic: [{…}, …]}. Objects that name their own topic are merely wrapped."""
    if not isinstance(value, dict) or not all(isinstance(each, list) for each in value.values()):
        return []
    objects = [(topic, item) for topic, items in value.items() for item in items]
    if not objects or not all(isinstance(item, dict) for _, item in objects):
        return []
    found = roles.find(objects[0][1], PAIR_NAMES)
    if "topic" in found or "query" in found:
        return []
    return [{"topic": topic, **item} for topic, item in objects]


def _nested_pairs(topics: dict[str, Any], format: PairFormat) -> Iterator[tuple[Any, ...]]:
    pairs: Iterable[Any]
    for topic, documents in topics.items():
        if isinstance(documents, dict):
            pairs = documents.items()
        elif documents and isinstance(documents[0], list):
            pairs = documents
        else:
            pairs = [(doc, format.value_of_place(place)) for place, doc in enumerate(documents, 1)]
        yield from ((None, topic, text_of(doc), text_of(value)) for doc, value in pairs)


def _named(source: Origin, numbered: Rows, format: PairFormat, roles: Roles) -> pl.DataFrame:
    first = next(numbered, None)
    if first is None:
        return _text_table(["topic", "doc", format.values[0]], iter([]))
    found = _columns(source, list(first[1]), format, roles)
    records = (
        (line, *(cell_text(row.get(column)) for column in found.values()))
        for line, row in itertools.chain([first], numbered)
    )
    return _as_typed(source, _text_table(list(found), records))


def _as_typed(source: Origin, table: pl.DataFrame) -> pl.DataFrame:
    """Strip each cell of white space and of a formula's guarding quote, and refuse a list of ids."""
    table = table.with_columns(
        pl.col(pl.String).str.strip_chars().str.replace(QUOTED_FORMULA, "$1")
    )
    _refuse_lists(source, table, "doc")
    _refuse_lists(source, table, "topic" if "topic" in table.columns else "query")
    return table


def _refuse_lists(source: Origin, table: pl.DataFrame, role: str) -> None:
    remedy = "Write one row per topic and document, or write {topic: [doc, …]}."
    refuse(
        source,
        table,
        pl.col(role).str.contains(SEVERAL_IDS),
        lambda row: f"the {role} {excerpt(row[role])} holds several values. {remedy}",
    )


def _columns(source: Origin, header: list[str], format: PairFormat, roles: Roles) -> dict[str, str]:
    """Find each role's column, and refuse a header that lacks one."""
    roles.check_named(source, header)
    found = roles.find(header, format.names)
    if not _suffice(found, format, roles):
        raise _unrecognised(source, header, format)
    if format.values[0] not in roles.by_name:
        if any(role in found and role in roles.by_name for role in format.values):
            found.pop(format.values[0], None)  # a rank that the user names outranks a score
        format.check_header(source, header, found)
    _warn_of_alternatives(source, header, found, format, roles)
    return found


def _warn_of_alternatives(
    source: Origin, header: list[str], found: dict[str, str], format: PairFormat, roles: Roles
) -> None:
    """Say which column was taken where another could have the same role."""
    spare = [column for column in header if column not in found.values()]
    for role in ("doc", format.values[0]):
        if role in roles.by_name or plain(found.get(role, "")) in ("", "docno"):
            continue
        others = [column for column in spare if find_column([column], format.names[role])]
        if plain(found[role]) == "id":
            others = [column for column in spare if plain(column).endswith("id")]
        if others:
            log.warning(
                "Took the %s from the column %r of %s, not %s. %s %s=NAME chooses another column.",
                *(role, found[role], source.name, some(others), format.option, role),
            )


def _text_table(roles: list[str], records: Iterator[tuple[Any, ...]]) -> pl.DataFrame:
    schema = {"line": pl.UInt32()} | dict.fromkeys(roles, pl.String())
    return pl.DataFrame(records, schema, orient="row")
