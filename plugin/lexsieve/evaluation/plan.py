"""A Decision that has been checked, with its measures parsed."""

import math
from collections.abc import Iterable

from ir_measures import AP, Measure

from lexsieve.core.errors import LexsieveError, unknown
from lexsieve.core.progress import log
from lexsieve.evaluation.decision import Decision
from lexsieve.evaluation.measure_names import parse_measure, parse_measures
from lexsieve.evaluation.measures import (
    DEFAULT_MEASURES,
    KEPT,
    at_depth,
    can_pick_winner,
    rewards_returning_less,
)
from lexsieve.evaluation.statistics import CORRECTIONS, TESTS


class Plan:
    """`depth` is the most hits that a topic can have, where that is known."""

    def __init__(self, decision: Decision, judged: bool = True, depth: int | None = None) -> None:
        self.decision, self.judged, self.depth = decision, judged, depth
        self.has_verdict = judged
        self.wants_standings = False  # even of runs that have no size
        _check(decision, judged)
        named = self._measured(parse_measures(decision.measures) if judged else [KEPT], judged)
        self.shown = named or self._measured(parse_measures(DEFAULT_MEASURES), False)
        if decision.decide_by:
            (self.deciding,) = self._measured([parse_measure(decision.decide_by)], True)
        else:
            self.deciding = next(filter(can_pick_winner, named), AP)
        self.computed = list(dict.fromkeys([*self.shown, self.deciding]))
        # The measures that the user cares about get the detail, and guard the gate.
        self.detailed = named or [self.deciding]
        guards = [self.deciding] if decision.decide_by else self.detailed
        self.gated = [measure for measure in guards if not rewards_returning_less(measure)]
        if rewards_returning_less(self.deciding) or (
            decision.max_drop is not None and not self.gated
        ):
            raise LexsieveError(
                "LevelP and literal DFI reward returning less. Name another measure with --decide-by."
            )
        if not can_pick_winner(self.deciding):
            raise LexsieveError(
                f"{self.deciding} is no plain mean of effectiveness, so it cannot decide. "
                "Name another measure with --decide-by."
            )

    def _measured(self, measures: list[Measure], were_named: bool) -> list[Measure]:
        """The measures under the names that are true at this depth."""
        true = [at_depth(measure, self.depth) if self.depth else measure for measure in measures]
        for asked, given in zip(measures, true, strict=True):
            if were_named and asked != given:
                log.warning("At --depth %d, %s can only be %s.", self.depth, asked, given)
        return list(dict.fromkeys(true))


def _check(decision: Decision, judged: bool) -> None:
    if not judged and (decision.measures or decision.decide_by):
        raise LexsieveError("measures need judgements. Give --qrels.")
    _check_choice("test", decision.test, TESTS)
    _check_choice("correction", decision.correction, CORRECTIONS)
    shares = {
        "--tolerance": decision.tolerance,
        "--min-saving": decision.min_saving,
        "--max-drop": decision.max_drop,
    }
    for option, value in shares.items():
        if value is not None and not 0 <= value < 1:
            raise LexsieveError(
                f"{option} is a share from 0 to below 1, such as 0.05 or 5%, not {value:g}."
            )
    if not 0 < decision.min_grade < math.inf:
        raise LexsieveError(f"--min-grade must be above 0, not {decision.min_grade:g}.")
    for name in filter(None, [*decision.measures, decision.decide_by]):
        for measure in parse_measures([name]):
            # ir_measures leaves rel=1 out of a name, where it would pass for --min-grade.
            is_hidden = measure.params.get("rel") == 1 and "rel=" not in str(measure)
            if is_hidden and decision.min_grade != 1:
                raise LexsieveError(
                    f"{name} cannot be told from {measure} at --min-grade {decision.min_grade:g}. "
                    "Leave that option out, and give rel= in the other measures' names."
                )


def _check_choice(kind: str, name: str, choices: Iterable[str]) -> None:
    if name not in choices:
        raise unknown(kind, name, choices)
