"""A Decision that has been checked, with its measures parsed."""

from collections.abc import Iterable

from ir_measures import AP, Measure

from lexsieve.core.errors import LexsieveError, unknown
from lexsieve.evaluation.decision import Decision
from lexsieve.evaluation.measures import DEFAULT_MEASURES, KEPT, can_pick_winner, parse_measures
from lexsieve.evaluation.statistics import CORRECTIONS, TESTS


class Plan:
    def __init__(self, decision: Decision, judged: bool = True) -> None:
        self.decision, self.judged = decision, judged
        self.has_verdict = judged
        if not judged and (decision.measures or decision.decide_by):
            raise LexsieveError("measures need judgements. Give --qrels.")
        _check_choice("test", decision.test, TESTS)
        _check_choice("correction", decision.correction, CORRECTIONS)
        for option, value in (
            ("--tolerance", decision.tolerance),
            ("--max-drop", decision.max_drop),
        ):
            if value is not None and not 0 <= value < 1:
                raise LexsieveError(
                    f"{option} is a share from 0 to below 1, such as 0.05 or 5%, not {value:g}."
                )
        named = parse_measures(decision.measures) if judged else [KEPT]
        self.shown = named or parse_measures(DEFAULT_MEASURES)
        self.deciding: Measure = parse_measures([decision.decide_by or AP])[0] if judged else KEPT
        self.computed = list(dict.fromkeys([*self.shown, self.deciding]))
        # The measures that the user cares about get the detail, and guard the gate.
        self.detailed = named or [self.deciding]
        self.gated = (
            [self.deciding] if decision.decide_by else list(filter(can_pick_winner, self.detailed))
        )
        if not can_pick_winner(self.deciding) or (decision.max_drop is not None and not self.gated):
            raise LexsieveError(
                "LevelP and literal DFI reward returning less. Name another measure with --decide-by."
            )


def _check_choice(kind: str, name: str, choices: Iterable[str]) -> None:
    if name not in choices:
        raise unknown(kind, name, choices)
