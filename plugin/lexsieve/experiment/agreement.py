"""How well the copy of a live index agrees with it."""

import math
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from lexsieve.data.run_files import run_parts
from lexsieve.evaluation.comparison import Agreement
from lexsieve.evaluation.evaluator import TOP
from lexsieve.experiment.grid import Cell
from lexsieve.rewriting.expression import ALL_TEXT

Top = list[tuple[str, float]]  # documents with their scores
SAME_SCORE = 1e-5  # of the score: single-precision sums depend on the order of their terms


def agreements(cells: Sequence[Cell], folder: Path, topics: Sequence[str]) -> list[Agreement]:
    """Compare the top tens of each LIVE with those of the FT beside it."""
    copies = {cell.group: cell for cell in cells if cell.rewriter.expression == ALL_TEXT}
    found = []
    for live in (cell for cell in cells if cell.is_live and cell.group in copies):
        copy = copies[live.group]
        theirs, ours = (_top_tens(folder / cell.run_file) for cell in (live, copy))
        differing = [t for t in topics if not _agree(theirs.get(t, []), ours.get(t, []))]
        found.append(Agreement(live.name, copy.name, differing))
    return found


def _top_tens(run_file: Path) -> dict[str, Top]:
    tops: dict[str, Top] = {}
    for part in run_parts(run_file):
        top = part.table.filter(pl.col("rank") <= TOP).select("topic", "doc", "score")
        tops |= top.rows_by_key("topic")
    return tops


def _agree(one: Top, other: Top) -> bool:
    """Tell whether two top tens are the same, apart from the order and the choice of tied hits."""
    if len(one) != len(other):
        return False
    if [doc for doc, _ in one] == [doc for doc, _ in other]:
        return True
    scores, last = dict(other), other[-1][1]
    may_be_cut = last if len(other) == TOP else math.nan
    return all(
        _is_close(score, beside) and _is_close(score, scores.get(doc, may_be_cut))
        for (doc, score), (_, beside) in zip(one, other, strict=True)
    )


def _is_close(one: float, other: float) -> bool:
    return math.isclose(one, other, rel_tol=SAME_SCORE)
