"""Judgements: TREC's four columns, Cranfield's three, CACM's, and tables with a header."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import polars as pl

from lexsieve.core.errors import InputError, excerpt
from lexsieve.formats import rows
from lexsieve.formats.columns import read_columns, refuse, trec_ids, width_of
from lexsieve.formats.document import ID_NAMES
from lexsieve.formats.source import FilePath, Source, listed
from lexsieve.formats.topics import id_of_query

TOPIC_NAMES = ("queryid", "qid", "topicid", "topic")
QUERY_NAMES = ("query", "querytext")
DOC_NAMES = (*ID_NAMES[2:], "doc", "document", "id")
GRADE_NAMES = ("score", "relevance", "rel", "rating", "grade", "label", "judgement", "judgment")
MAX_GRADE = 1_000_000
SCHEMA = {"topic": pl.String(), "doc": pl.String(), "grade": pl.Float64()}


@dataclass(frozen=True)
class Qrels:
    table: pl.DataFrame  # topic, doc, grade
    source: str = "the judgements"

    @property
    def topics(self) -> list[str]:
        return self.table["topic"].unique(maintain_order=True).to_list()

    @property
    def are_all_relevant(self) -> bool:
        return bool((self.table["grade"] > 0).all())

    def renamed(self, column: str, names: Mapping[str, str]) -> Self:
        changed = {old: new for old, new in names.items() if old != new}
        return (
            replace(self, table=self.table.with_columns(pl.col(column).replace(changed)))
            if changed
            else self
        )

    def of_topics(self, topics: Sequence[str]) -> Self:
        return replace(self, table=self.table.filter(pl.col("topic").is_in(list(topics))))


def read_qrels(
    paths: FilePath | Sequence[FilePath], encoding: str | None = None, columns: Sequence[str] = ()
) -> Qrels:
    parts = [_read(path, encoding) for path in listed(paths)]
    if len(parts) == 1:
        return parts[0]
    table = pl.concat(part.table for part in parts).unique(maintain_order=True)
    names = ", ".join(p.source for p in parts)
    for topic, doc, _ in (
        table.filter(pl.struct("topic", "doc").is_duplicated()).head(1).iter_rows()
    ):
        raise InputError(
            names,
            None,
            f"two grades for document {excerpt(doc)} and topic {excerpt(topic)}. Keep one.",
        )
    return Qrels(table, names)


def _read(path: FilePath, encoding: str | None) -> Qrels:
    with Source(path, encoding) as source:
        if rows.is_json(source):
            table = _named(source, rows.json_rows(source))
        elif delimiter := rows.header_delimiter(source, _is_header):
            table = _named(source, rows.table_rows(source, delimiter, _is_header))
        else:
            table = _positional(source)
        grade = (
            pl.col("grade").str.strip_chars().str.replace(",", ".").cast(pl.Float64, strict=False)
        )
        refuse(
            source,
            table,
            grade.is_null() | ~(grade.abs() <= MAX_GRADE),
            lambda row: (
                f"the grade {excerpt(row['grade'])} is not a number. Write 0, 1, 2.5 and so on."
            ),
        )
        table = table.with_columns(grade, trec_ids(table["topic"]), trec_ids(table["doc"]))
        return Qrels(_without_repeats(source, table).select(*SCHEMA), source.name)


def _without_repeats(source: Source, table: pl.DataFrame) -> pl.DataFrame:
    if table.select(pl.struct("topic", "doc").hash().n_unique()).item() == len(table):
        return table
    table = table.with_columns(first=pl.col("line").first().over("topic", "doc"))
    refuse(
        source,
        table,
        pl.col("grade") != pl.col("grade").first().over("topic", "doc"),
        lambda row: (
            f"line {row['first']} gives document {excerpt(row['doc'])} another grade for topic "
            f"{excerpt(row['topic'])}. Keep one of the two."
        ),
    )
    return table.unique(["topic", "doc"], keep="first", maintain_order=True)


def _columns(columns: Sequence[str]) -> list[str | None]:
    return [
        rows.find_column(columns, names)
        for names in (TOPIC_NAMES + QUERY_NAMES, DOC_NAMES, GRADE_NAMES)
    ]


def _is_header(columns: Sequence[str]) -> bool:
    return all(_columns(columns))


def _named(source: Source, numbered: rows.Rows) -> pl.DataFrame:
    judgements, columns, by_text = [], list[str](), False
    for line, row in numbered:
        if not columns:
            columns = [column or "" for column in _columns(list(row))]
            by_text = rows.plain(columns[0]) in QUERY_NAMES
            if rows.find_column(row, ["rank"]) and rows.plain(columns[2]) == "score":
                raise source.error(
                    line, "ranks and scores: this is a run. Are the arguments swapped?"
                )
        topic, doc, grade = (rows.text_of(row.get(column)).strip() for column in columns)
        if by_text and not grade:  # Quepid also lists what nobody has rated
            continue
        if not (topic and doc and grade):
            raise source.error(
                line, "a judgement needs a topic, a document and a grade. Fill them in."
            )
        judgements.append((line, id_of_query(topic) if by_text else topic, doc, grade))
    if not judgements:
        raise source.error(None, "no judgements. Check the path.")
    return pl.DataFrame(judgements, ["line", *SCHEMA], orient="row")


def _positional(source: Source) -> pl.DataFrame:
    table = read_columns(source, keep_spaces=True)
    width = width_of(table)
    layouts = "Write `topic 0 document grade`, or a table whose header names those columns."
    if width not in (3, 4):
        hint = "This looks like a run: are the arguments swapped?" if width >= 6 else layouts
        raise source.error(table["line"][0], f"judgements have 3 or 4 columns, not {width}. {hint}")
    uneven = pl.col(f"c{width - 1}").is_null() | pl.col(f"c{width}").is_not_null()
    refuse(source, table, uneven, lambda _: f"not {width} columns like the first line. {layouts}")
    if width == 3:
        ranks = pl.col("c2") == pl.int_range(1, pl.len() + 1).over("c0").cast(pl.String)
        if table.select(ranks.all() & (pl.len() >= 10 * pl.col("c0").n_unique())).item():
            raise source.error(
                None, "the last column counts ranks: this is a run. Are the arguments swapped?"
            )
        return table.select("line", topic="c0", doc="c1", grade="c2")
    is_zero = pl.col("c2", "c3").cast(pl.Float64, strict=False).eq_missing(0)
    if all(table.select(is_zero.all()).row(0)):
        return table.select("line", topic="c0", doc="c1", grade=pl.lit("1"))  # CACM's form
    return table.select("line", topic="c0", doc="c2", grade="c3")
