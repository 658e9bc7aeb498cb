"""Our own measures, and what each measure is good for. Who computes them is another matter."""

import math
from typing import Any

import ir_measures
from ir_measures import MeanAgg, Measure, ParamInfo, SumAgg

CUTOFF = ParamInfo(dtype=int, default=1000, desc="documents below this rank are missed")
REL = ParamInfo(dtype=(int, float), default=1, desc="the lowest grade that is relevant")
GEOMETRIC = ("gm_map", "gm_bpref")


class _Partial(Measure):
    """A measure that gives NaN for the topics that it leaves out."""

    def aggregator(self) -> MeanAgg:
        return _MeanOfNumbers()


class _DFI(_Partial):
    """Distance From Ideal: the rank sum of the relevant documents over its least possible value."""

    __name__ = NAME = "DFI"
    SUPPORTED_PARAMS = {  # noqa: RUF012
        "cutoff": CUTOFF,
        "rel": REL,
        "missed": ParamInfo(dtype=str, default="penalise", choices=["penalise", "ignore"]),
    }


class _LevelP(Measure):
    """The categories paper's precision, averaged over ten levels of recall."""

    __name__ = NAME = "LevelP"
    SUPPORTED_PARAMS = {"cutoff": CUTOFF, "rel": REL}  # noqa: RUF012


class _LevelR(_LevelP):
    """The recall that is reached at the same ten levels."""

    __name__ = NAME = "LevelR"


class _Kept(_Partial):
    """Without judgements: the share of the baseline's top ten that is still in the top ten."""

    __name__ = NAME = "Kept"
    SUPPORTED_PARAMS = {"cutoff": CUTOFF}  # noqa: RUF012


class TrecEvalMeasure(Measure):
    """One of trec_eval's measures that ir_measures lacks, under the name that trec_eval prints."""

    GRADED = ("G", "Rndcg", "ndcg_rel")

    def __init__(self, name: str) -> None:
        super().__init__()
        self.__name__ = self.NAME = name
        self.SUPPORTED_PARAMS = {} if name in self.GRADED else {"rel": REL}
        # A geometric mean's values by topic are logarithms, with this floor.
        self.DEFAULT = math.log(1e-5) if name in GEOMETRIC else 0.0

    def aggregator(self) -> MeanAgg | SumAgg:
        if self.NAME in GEOMETRIC:
            return _MeanOfLogarithms()
        return SumAgg() if self.NAME == "num_nonrel_judged_ret" else MeanAgg()


class _MeanOfNumbers(MeanAgg):
    def add(self, value: float) -> None:
        if not math.isnan(value):
            super().add(value)


class _MeanOfLogarithms(MeanAgg):
    def result(self) -> float:
        return math.exp(super().result())


DFI, LevelP, LevelR = _DFI(), _LevelP(), _LevelR()
KEPT = _Kept(cutoff=10)
OURS = [DFI, LevelP, LevelR]
for _measure in OURS:
    ir_measures.measures.register(_measure)

DEFAULT_MEASURES = ("P@10", "R@1000", "LevelP", "LevelR", "AP", "nDCG@10", "DFI")


def direction(measure: Measure) -> int:
    """1 where more is better, and -1 where less is."""
    return -1 if measure.NAME in ("DFI", "num_nonrel_judged_ret") else 1


def rewards_returning_less(measure: Measure) -> bool:
    """True of the categories paper's precision, and of its literal DFI."""
    return measure.NAME == "LevelP" or measure.params.get("missed") == "ignore"


def can_pick_winner(measure: Measure) -> bool:
    """Whether a better mean of the values by topic shows a better ranking."""
    is_count = isinstance(measure.aggregator(), SumAgg)
    return not (
        is_count or measure.NAME in ("Judged", *GEOMETRIC) or rewards_returning_less(measure)
    )


def relevance_level(measure: Measure, min_grade: float) -> float | None:
    """The lowest grade that the measure counts as relevant, or None if it has no such level."""
    if "rel" in measure.params:
        return float(measure.params["rel"])
    is_binary = "rel" in measure.SUPPORTED_PARAMS and measure["rel"] == 1
    return min_grade if is_binary else None


def at_depth(measure: Measure, depth: int) -> Measure:
    """The measure that this one amounts to on a run that is cut off at `depth`."""
    cutoff: Any = measure["cutoff"] if "cutoff" in measure.SUPPORTED_PARAMS else None
    return measure(cutoff=depth) if isinstance(cutoff, int) and cutoff > depth else measure
