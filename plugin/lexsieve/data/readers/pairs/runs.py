"""Runs: each topic's ranked documents."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from lexsieve.core.errors import LexsieveError, excerpt, some
from lexsieve.core.inputs import InMemory, Inputs, paths_in
from lexsieve.core.progress import log
from lexsieve.data.readers.pairs.checks import checked_numbers, may_repeat_pairs, number, refuse
from lexsieve.data.readers.pairs.run_layouts import OPTION, recognise
from lexsieve.data.readers.pairs.table import PAIR_NAMES, PairFormat, read_pairs
from lexsieve.data.readers.roles import Roles, names
from lexsieve.data.run import Run
from lexsieve.io.frames import is_frame
from lexsieve.io.memory import is_nested, is_row, listed_inputs
from lexsieve.io.origin import Origin
from lexsieve.io.rows import opened
from lexsieve.io.source import Source
from lexsieve.io.values import find_column

HITS = pl.Schema({"topic": pl.String(), "doc": pl.String(), "score": pl.Float64()})
FIRST_HITS = 2000  # enough to clear an ordinary run of doubt about its order
FORMAT = PairFormat(
    OPTION,
    PAIR_NAMES
    | {"doc": ("docno", *PAIR_NAMES["doc"])}  # PyTerrier's docid is internal
    | {"score": names("score sim similarity rsv"), "rank": names("rank position")},
    values=("score", "rank"),
    value_of_place=lambda place: -place,
    recognise=recognise,
)


def read_run(
    path: Inputs | InMemory | Run,
    encoding: str | None = None,
    columns: Sequence[str] = (),
    name: str = "the run",
) -> Run:
    """Read a run, and put each topic's hits in order.

    Args:
        path: A path, or several that each hold a part of the run. Or a DataFrame,
            {topic: {doc: score}}, or an iterable of dicts or named tuples.
        encoding: The files' encoding, if it is not one that is recognised.
        columns: The roles of the columns, as in --run-columns.
        name: What messages call a run in memory.
    """
    if path is None:
        raise LexsieveError("no run. Give a file, or the run itself.")
    roles = FORMAT.roles(columns)
    parts = [_hits(item, encoding, roles, name) for item in listed_inputs(path)]
    hits = pl.concat(parts or [pl.DataFrame(schema=HITS)])
    if len(parts) > 1:
        _refuse_repeats(Origin(some(paths_in(path)) or name), hits.with_columns(line=None))
    return Run.ranked(hits)


def named_runs(runs: Inputs | InMemory | Run) -> dict[str, str | InMemory]:
    """Name each of the runs that are to be compared. Each can then be read more than once.

    A dict of runs names them. Otherwise a file goes by its name, or by its path where names
    repeat, and a run in memory is `run`, or `run 2` if it is the second of several.
    """
    items = listed_inputs(runs)
    data = items[0].data if len(items) == 1 and isinstance(items[0], InMemory) else None
    if not items or (isinstance(data, Mapping) and not data):
        raise LexsieveError("no runs. Name one or more run files.")
    if isinstance(data, Mapping) and any(map(_is_run, data.values())):
        return {str(name): _as_input(run) for name, run in data.items()}
    file_names = Counter(Path(path).name for path in set(paths_in(items)))

    def name_of(number: int, item: str | InMemory) -> str:
        if isinstance(item, InMemory):
            return f"run {number}" if len(items) > 1 else "run"
        return Path(item).name if file_names[Path(item).name] == 1 else item

    return {name_of(number, item): _as_input(item) for number, item in enumerate(items, 1)}


def _is_run(value: Any) -> bool:
    """Tell a whole run from one topic's hits, which are {doc: score} or [doc, …]."""
    if isinstance(value, str | PathLike | InMemory | Run | Iterator) or is_frame(value):
        return True
    if isinstance(value, Mapping):
        return bool(value) and is_nested(value)
    return isinstance(value, list | tuple) and any(map(_is_row_of_run, value[:1]))


def _is_row_of_run(item: Any) -> bool:
    """Tell a row of a whole run from a hit, which has only a document with its score or rank."""
    if not is_row(item):
        return False
    hit_names = [name for role in ("doc", *FORMAT.values) for name in FORMAT.names[role]]
    return not all(find_column([str(key)], hit_names) for key in getattr(item, "_fields", item))


def _as_input(run: Any) -> str | InMemory:
    if isinstance(run, str | PathLike):
        return str(run)
    data = run.data if isinstance(run, InMemory) else run
    return InMemory(list(data) if isinstance(data, Iterator) else data)


def _hits(item: str | InMemory, encoding: str | None, roles: Roles, name: str) -> pl.DataFrame:
    """Read the checked hits of one input, in any order."""
    if isinstance(item, InMemory) and isinstance(item.data, Run):
        return item.data.table.select(*HITS).cast(HITS)
    with opened(item, encoding, name) as source:
        if isinstance(source, Source) and source.is_blank:  # a system that found nothing
            return pl.DataFrame(schema=HITS)
        hits = _scored(source, read_pairs(source, FORMAT, roles))
        _refuse_repeats(source, hits)
        return hits.select(*HITS)


def _scored(source: Origin, hits: pl.DataFrame) -> pl.DataFrame:
    """Give the hits a numeric score, which is minus the rank in a run that has only ranks."""
    is_incomplete = (pl.col("topic") == "") | (pl.col("doc") == "")
    refuse(source, hits, is_incomplete, lambda _: "a hit needs a topic and a document.")
    role = "score" if "score" in hits.columns else "rank"
    values = checked_numbers(source, hits, role, math.inf)
    if role == "score":
        scored = hits.with_columns(score=values)
        _warn_of_order(source, scored)
        return scored
    refuse(
        source,
        hits,
        ~pl.struct("topic", number("rank")).is_first_distinct(),
        lambda row: f"rank {row['rank']} comes twice in a topic. Give each hit its own rank.",
    )
    return hits.with_columns(score=-values)


def _warn_of_order(source: Origin, hits: pl.DataFrame) -> None:
    """Say so if the scores never fall as the ranks rise, so that ordering by score undoes the ranks."""
    if "rank" not in hits.columns or (_score_steps(hits.head(FIRST_HITS)) < 0).any():
        return
    steps = _score_steps(hits)
    if steps.is_empty() or (steps < 0).any():
        return
    log.warning(
        "The scores of %s %s. The hits were ordered by score, as in trec_eval. To order them by "
        "rank, give %s topic,-,doc,rank,-,- or, below a header, rank=NAME.",
        source.name,
        "rise with its ranks, as distances do"
        if (steps > 0).any()
        else "are all equal in each topic",
        OPTION,
    )


def _score_steps(hits: pl.DataFrame) -> pl.Series:
    """Give the change in score from each rank of a topic to the next."""
    ranked = hits.select("topic", "score", number("rank")).sort("topic", "rank")
    is_next_rank = (pl.col("topic") == pl.col("topic").shift()) & (pl.col("rank").diff() > 0)
    return ranked.select(pl.col("score").diff().filter(is_next_rank)).to_series()


def _refuse_repeats(source: Origin, hits: pl.DataFrame) -> None:
    if may_repeat_pairs(hits):
        refuse(
            source,
            hits,
            ~pl.struct("topic", "doc").is_first_distinct(),
            lambda row: (
                f"document {excerpt(row['doc'])} is listed twice for topic "
                f"{excerpt(row['topic'])}. Keep one of the two {source.unit}s."
            ),
        )
