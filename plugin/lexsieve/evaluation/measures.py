"""Our own measures, and the names of all. Who computes them is another matter."""

import contextlib
import io
import math
from collections.abc import Iterable
from typing import Any

import ir_measures
from ir_measures import MeanAgg, Measure, ParamInfo

from lexsieve.core.errors import LexsieveError, excerpt

CUTOFF = ParamInfo(dtype=int, default=1000, desc="documents below this rank are missed")


class _Partial(Measure):
    """A measure that gives NaN for the topics that it leaves out."""

    def aggregator(self) -> MeanAgg:
        return _MeanOfNumbers()


class _DFI(_Partial):
    """Distance From Ideal: the rank sum of the relevant documents over its least possible value."""

    __name__ = NAME = "DFI"
    SUPPORTED_PARAMS = {  # noqa: RUF012
        "cutoff": CUTOFF,
        "missed": ParamInfo(dtype=str, default="penalise", choices=["penalise", "ignore"]),
    }


class _LevelP(Measure):
    """The categories paper's precision, averaged over ten levels of recall."""

    __name__ = NAME = "LevelP"
    SUPPORTED_PARAMS = {"cutoff": CUTOFF}  # noqa: RUF012


class _LevelR(_LevelP):
    """The recall that is reached at the same ten levels."""

    __name__ = NAME = "LevelR"


class _Kept(_Partial):
    """Without judgements: the share of the baseline's top ten that is still in the top ten."""

    __name__ = NAME = "Kept"
    SUPPORTED_PARAMS = {"cutoff": CUTOFF}  # noqa: RUF012


class _MeanOfNumbers(MeanAgg):
    def add(self, value: float) -> None:
        if not math.isnan(value):
            super().add(value)


DFI, LevelP, LevelR = _DFI(), _LevelP(), _LevelR()
KEPT = _Kept(cutoff=10)
OURS = [DFI, LevelP, LevelR]
for _measure in OURS:
    ir_measures.measures.register(_measure)

DEFAULT_MEASURES = ("P@10", "R@1000", "LevelP", "LevelR", "AP", "nDCG@10", "DFI")


def lower_is_better(measure: Measure) -> bool:
    return measure.NAME == "DFI"


def can_pick_winner(measure: Measure) -> bool:
    """Literal DFI and LevelP reward a run for returning less."""
    return measure.NAME != "LevelP" and measure.params.get("missed") != "ignore"


def parse_measures(names: Iterable[str | Measure]) -> list[Measure]:
    """From ir_measures' names, trec_eval's, or ours."""
    return list(dict.fromkeys(measure for name in names for measure in _parse(name)))


def _parse(name: str | Measure) -> list[Any]:
    try:
        try:
            measures = [ir_measures.parse_measure(name)]  # type: ignore[arg-type]
        except (NameError, ValueError):
            with contextlib.redirect_stdout(io.StringIO()):  # it prints what it skips
                measures = ir_measures.parse_trec_measure(str(name))
        for measure in measures:
            measure.validate_params()
            if not 1 <= measure.params.get("cutoff", 1) < 2**31 or measure.params.get("rel", 1) < 1:
                raise ValueError(name)
    except (AssertionError, KeyError, RecursionError, TypeError, ValueError):
        raise LexsieveError(
            f"unknown measure {excerpt(str(name))}. Give -m once for each, with names such as "
            "AP, P@10, nDCG@10, map, ndcg_cut.10, DFI, LevelP or LevelR."
        ) from None
    return measures
