"""What a grade is worth to a measure, and whether the judgements have what it needs."""

from collections.abc import Sequence

import polars as pl
from ir_measures import Measure

from lexsieve.core.errors import LexsieveError
from lexsieve.data.qrels import Qrels
from lexsieve.evaluation.measures import relevance_level

GRADE = pl.col("grade")
HIGHEST_EXPONENT = 1000  # 2 to a higher power is no longer a number


def gain_of(measure: Measure, min_grade: float) -> pl.Expr:
    """A judgement's gain under the measure: 0 if it is not relevant."""
    if (level := relevance_level(measure, min_grade)) is not None:
        return GRADE.ge(level).cast(pl.Float64)
    gain = GRADE
    if gains := measure.params.get("gains"):
        gain = gain.replace({float(grade): float(value) for grade, value in gains.items()})
    if measure.params.get("dcg") == "exp-log2":
        gain = 2**gain - 1
    return gain.clip(lower_bound=0)


def check_grades(qrels: Qrels, measures: Sequence[Measure], min_grade: float) -> None:
    """Refuse a measure to which no document is relevant, as every run would score the same."""
    highest = qrels.table.select(GRADE.max()).item()
    for measure in measures:
        level = relevance_level(measure, min_grade)
        if level is not None and highest < level:
            option = "rel= in its name" if "rel" in measure.params else "--min-grade"
            raise LexsieveError(
                f"{measure} counts a grade of {level:g} or more as relevant, but the highest in "
                f"{qrels.source} is {highest:g}. Set the lowest relevant grade with {option}."
            )
        if measure.params.get("dcg") == "exp-log2" and highest > HIGHEST_EXPONENT:
            raise LexsieveError(
                f"{measure} takes grades up to {HIGHEST_EXPONENT}, not {highest:g}. Use plain nDCG."
            )
