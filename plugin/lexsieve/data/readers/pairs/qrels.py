"""Judgements: one grade for each judged pair of topic and document."""

import re
from collections.abc import Sequence

import polars as pl

from lexsieve.core.errors import InputError, LexsieveError, excerpt
from lexsieve.core.inputs import InMemory, Inputs
from lexsieve.core.progress import log
from lexsieve.data.ids import match_ids
from lexsieve.data.qrels import SCHEMA, Qrels
from lexsieve.data.readers.pairs.checks import (
    checked_numbers,
    may_repeat_pairs,
    refuse,
)
from lexsieve.data.readers.pairs.qrels_layouts import OPTION, check_header, recognise
from lexsieve.data.readers.pairs.table import PAIR_NAMES, PairFormat, read_pairs
from lexsieve.data.readers.roles import GRADE_NAMES, Roles, names
from lexsieve.io.memory import listed_inputs
from lexsieve.io.origin import Origin
from lexsieve.io.rows import AnySource, opened

IN_MEMORY = "the judgements"
MAX_GRADE = 1_000_000
SUBTOPIC_NAMES = names("subtopic subtopicid intentid aspectid iteration iter")
FORMAT = PairFormat(
    OPTION,
    PAIR_NAMES | {"grade": GRADE_NAMES, "subtopic": SUBTOPIC_NAMES},
    values=("grade",),
    value_of_place=lambda _: 1,
    recognise=recognise,
    check_header=check_header,
)
WORD_SCALES = (
    {"false": 0, "true": 1},
    {"no": 0, "yes": 1},
    {"irrelevant": 0, "not relevant": 0, "relevant": 1},
    {"irrelevant": 0, "partial": 1, "exact": 2},  # WANDS
    {"irrelevant": 0, "complement": 1, "substitute": 2, "exact": 3},  # ESCI
    {"i": 0, "c": 1, "s": 2, "e": 3},
    {f"l{level}": level for level in range(10)},  # NTCIR
)
UNJUDGED_HEADER = re.compile(r"\W*topic\W+query\W+doc\W+grade\W+best rank\W+runs")


def read_qrels(
    paths: Inputs | InMemory | Qrels, encoding: str | None = None, columns: Sequence[str] = ()
) -> Qrels:
    """Read the judgements of one or more inputs together.

    Args:
        paths: A path or several. Or a DataFrame, {topic: {doc: grade}}, or an iterable of dicts or
            named tuples.
        encoding: The files' encoding, if it is not one that is recognised.
        columns: The roles of the columns, as in --qrels-columns.
    """
    roles, parts = FORMAT.roles(columns), list[Qrels]()
    inputs = listed_inputs(paths)
    for item in inputs:
        if isinstance(item, InMemory) and isinstance(item.data, Qrels):
            parts.append(item.data)
            continue
        with opened(item, encoding, IN_MEMORY) as source:
            # The option describes the user's files, not the unjudged.csv that is added to them.
            is_own = len(inputs) > 1 and UNJUDGED_HEADER.match(source.head)
            parts.append(_read(source, FORMAT.roles([]) if is_own else roles))
    if not parts:
        raise LexsieveError(
            "no judgements. Give a qrels file or, in Python, the judgements themselves."
        )
    qrels = parts[0]
    for part in parts[1:]:
        # A spreadsheet drops the leading zeros of topic ids.
        aligned = part.renamed("topic", match_ids(part.topics, qrels.topics))
        qrels = Qrels(
            pl.concat([qrels.table, aligned.table]),
            f"{qrels.source}, {part.source}",
            qrels.known_by_text | part.known_by_text,
        ).without_repeats()
    if qrels.table.is_empty():
        raise InputError(
            qrels.source, None, "no judgements. Check the path, and fill in the grades."
        )
    return qrels


def _read(source: AnySource, roles: Roles) -> Qrels:
    table = read_pairs(source, FORMAT, roles)
    graded = table.filter(pl.col("grade") != "")
    if skipped := len(table) - len(graded):
        log.warning("Skipped %d row(s) of %s that have no grade.", skipped, source.name)
    refuse(
        source,
        graded,
        (pl.col("topic") == "") | (pl.col("doc") == ""),
        lambda _: "a judgement needs a topic, a document and a grade.",
    )
    graded = _one_grade_each(source, graded.with_columns(grade=_grades(source, graded)))
    known_by_text = frozenset(graded["topic"].unique() if "query" in graded.columns else [])
    return Qrels(graded.select(*SCHEMA), source.name, known_by_text)


def _grades(source: Origin, table: pl.DataFrame) -> pl.Series:
    """Read the grades as numbers, whether they are written so or as the words of a known scale."""
    first_word = table["grade"][0].lower() if len(table) else ""
    for scale in WORD_SCALES:
        if first_word not in scale:
            continue
        words = table["grade"].str.to_lowercase()
        if words.is_in(list(scale)).all():
            values = ", ".join(f"{name} = {grade}" for name, grade in scale.items())
            log.warning("Read the grades of %s as %s.", source.name, values)
            return words.replace_strict(scale, return_dtype=pl.Float64)
    return checked_numbers(source, table, "grade", MAX_GRADE)


def _one_grade_each(source: Origin, table: pl.DataFrame) -> pl.DataFrame:
    """Drop repeats, and keep a document's highest grade over the subtopics of a topic."""
    pair = ["topic", "doc"]
    if not may_repeat_pairs(table):
        return table
    judgement = [*pair, "subtopic"] if "subtopic" in table.columns else pair
    refuse(
        source,
        table.with_columns(first=pl.col("line").first().over(judgement)),
        pl.col("grade") != pl.col("grade").first().over(judgement),
        lambda row: (
            f"{source.unit} {row['first']} gives document {excerpt(row['doc'])} another grade for topic "
            f"{excerpt(row['topic'])}. Keep one of the two grades. If the grades are for different subtopics, "
            f"name that column with {OPTION}."
        ),
    )
    if table.n_unique(judgement) > table.n_unique(pair):
        log.warning(
            "%s judges documents by subtopic or round. Each document gets its highest grade for the topic.",
            source.name,
        )
    highest = table.with_columns(pl.col("grade").max().over(pair))
    return highest.unique(pair, keep="first", maintain_order=True)
