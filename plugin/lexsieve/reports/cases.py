"""The cases that the page shows in detail, and the plain data that explains them."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import polars as pl

from lexsieve.evaluation.comparison import Comparison
from lexsieve.evaluation.measures import direction

MOST_CASES = 2500  # pairs of run and topic, which bounds the page's size


class Case(NamedTuple):
    """A run on a topic, with the relevant document that moved most from the baseline's ranking."""

    run: str
    number: int
    moved: str | None
    before: int | None
    after: int | None


class WeightedText(NamedTuple):
    lengths: list[int]  # in characters, of the text between words and of words, in turn
    tenths: list[int]  # each word's weight
    dropped: list[int]  # the numbers of the words that are not indexed


@dataclass
class Evidence:
    """What the documents add to the page, where they are at hand. Keys are document ids."""

    titles: dict[str, str] = field(default_factory=dict)
    texts: dict[str, str] = field(default_factory=dict)
    # By run: lengths in characters, of kept text and dropped text in turn.
    dropped: dict[str, dict[str, list[int]]] = field(default_factory=dict)
    weights: dict[str, dict[str, WeightedText]] = field(default_factory=dict)  # by weighted run
    # By topic number: the document's words, in lower case, that match the query's.
    matches: dict[int, dict[str, list[str]]] = field(default_factory=dict)


def cases_of(comparison: Comparison) -> list[Case]:
    """Every topic of every run, or where that is too many, each run's worst."""
    measure = comparison.decision.deciding
    runs = list(comparison.changes(measure))
    cases = []
    for run in runs:
        gains = comparison.differences(run, measure) * direction(measure)
        before, after = (
            comparison.runs[name].relevant.drop("grade") for name in (comparison.baseline(run), run)
        )
        pairs = before.join(after, ["number", "doc"], "full", coalesce=True, suffix="_after")
        rise = (1 / pl.col("rank_after")).fill_null(0) - (1 / pl.col("rank")).fill_null(0)
        # Where a topic got worse, the document that fell explains it, even if another rose further.
        sign = pl.Series(np.where(gains > 0, 1, -1)[pairs["number"].to_numpy()])
        moves = pairs.with_columns(move=rise * sign).filter(pl.col("move") != 0).sort("move", "doc")
        moved = {
            number: move
            for number, *move in moves.select("number", "doc", "rank", "rank_after").iter_rows()
        }
        for number in np.argsort(gains, kind="stable")[: max(MOST_CASES // len(runs), 1)].tolist():
            cases.append(Case(run, number, *moved.get(number, (None, None, None))))
    return cases


def rankings_of(comparison: Comparison, cases: list[Case]) -> dict[str, pl.DataFrame]:
    """The top tens that those cases show."""
    numbers: dict[str, set[int]] = {run: set() for run in comparison.runs}
    for case in cases:
        numbers[case.run].add(case.number)
        numbers[comparison.baseline(case.run)].add(case.number)
    return {
        name: run.top.filter(pl.col("number").is_in(list(numbers[name])))
        for name, run in comparison.runs.items()
    }
