"""How runs are to be compared: by which measures and tests, and with what margins."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, ClassVar

from ir_measures import AP, Measure

from lexsieve.core.errors import LexsieveError, unknown
from lexsieve.core.progress import log
from lexsieve.core.settings import MEASURES, Between, Settings, option_name
from lexsieve.evaluation.measure_names import parse_measure, parse_measures
from lexsieve.evaluation.measures import (
    DEFAULT_MEASURES,
    KEPT,
    at_depth,
    can_pick_winner,
    rewards_returning_less,
)

DEFAULT_TOLERANCE = 0.05
USUAL_DEPTH, MAX_DEPTH = 1000, 1_000_000


@dataclass(frozen=True, kw_only=True)
class Decision(Settings):
    """The settings of a comparison, and the measures that follow from them."""

    judged: ClassVar[bool] = True

    measures: Annotated[
        Sequence[str],
        MEASURES(
            "A measure to report, such as AP or nDCG@10. Repeatable.",
            "NAME",
            flags=("--measure", "-m"),
        ),
    ] = ()
    depth: Annotated[
        int | None,
        MEASURES.whole(
            "The maximum number of hits per topic. A study's default is 1000, or 10 without judgements."
        ),
        Between(1, MAX_DEPTH),
    ] = None
    min_grade: Annotated[float, MEASURES("The lowest grade that counts as relevant.", "X")] = 1
    baseline: Annotated[
        str | None,
        MEASURES(
            "The run or variant to compare the others with. The default is the first listed.",
            "NAME",
        ),
    ] = None
    test: Annotated[
        str, MEASURES("The paired significance test: t, wilcoxon or randomisation.", "NAME")
    ] = "t"
    correction: Annotated[
        str,
        MEASURES("The correction for multiple comparisons: holm, bonferroni or none.", "NAME"),
    ] = "holm"
    decide_by: Annotated[
        str | None,
        MEASURES(
            "The measure that decides the recommendation and --max-drop. The default is the first --measure, or AP.",
            "NAME",
        ),
    ] = None
    tolerance: Annotated[
        float | None,
        MEASURES.share(
            "The largest relative loss that still counts as being as good as the baseline. A study's default is 5%."
        ),
    ] = None
    min_saving: Annotated[
        float,
        MEASURES.share(
            "Recommend a smaller index only if it saves at least this share of the bytes."
        ),
    ] = 0.1
    max_drop: Annotated[
        float | None,
        MEASURES.share(
            "Fail the gate (exit status 1) if a run's mean is worse than the baseline's by more than this share."
        ),
    ] = None
    max_no_hits: Annotated[
        float | None,
        MEASURES.share(
            "Fail the gate (exit status 1) if a run has no hits for more than this share of the query traffic."
        ),
    ] = None

    @property
    def margin(self) -> float:
        """The tolerance that is in force."""
        return DEFAULT_TOLERANCE if self.tolerance is None else self.tolerance

    @cached_property
    def named(self) -> list[Measure]:
        """The measures that the user asked for."""
        return self._at_depth(parse_measures(self.measures))

    @cached_property
    def shown(self) -> list[Measure]:
        """The measures of the main table."""
        return self.named or self._at_depth(parse_measures(DEFAULT_MEASURES))

    @cached_property
    def deciding(self) -> Measure:
        """The measure of the verdict."""
        if self.decide_by:
            return self._at_depth([parse_measure(self.decide_by)])[0]
        return next(filter(can_pick_winner, self.named), AP)

    @property
    def computed(self) -> list[Measure]:
        return list(dict.fromkeys([*self.shown, self.deciding]))

    @property
    def explorable(self) -> list[Measure]:
        """The measures of a report's menu, with the deciding one first."""
        return list(dict.fromkeys([self.deciding, *self.shown]))

    @property
    def detailed(self) -> list[Measure]:
        """The measures whose tests are printed."""
        return self.named or [self.deciding]

    @property
    def gated(self) -> list[Measure]:
        """The measures that the gate checks."""
        guards = [self.deciding] if self.decide_by else self.detailed
        return [measure for measure in guards if not rewards_returning_less(measure)]

    def check(self) -> None:
        """Refuse settings that cannot be met, and say which measures the depth has renamed."""
        from lexsieve.evaluation.statistics import CORRECTIONS, TESTS

        if self.test not in TESTS:
            raise unknown("test", self.test, TESTS)
        if self.correction not in CORRECTIONS:
            raise unknown("correction", self.correction, CORRECTIONS)
        for name in ("tolerance", "min_saving", "max_drop", "max_no_hits"):
            if (share := getattr(self, name)) is not None and not 0 <= share < 1:
                raise LexsieveError(
                    f"{option_name(name)} is a share from 0 to below 1, such as 0.05 or 5%, not {share:g}."
                )
        if not self.min_grade > 0:
            raise LexsieveError(f"--min-grade must be above 0, not {self.min_grade:g}.")
        for name in filter(None, [*self.measures, self.decide_by]):
            self._check_name(name)
        if rewards_returning_less(self.deciding) or (self.max_drop is not None and not self.gated):
            raise LexsieveError(
                "LevelP and literal DFI reward retrieving fewer documents. Name another measure with --decide-by."
            )
        if self.max_drop is not None and all(
            each.NAME in ("NumQ", "NumRel") for each in self.gated
        ):
            raise LexsieveError(
                f"{self.gated[0]} is the same for every run, so the gate could not fail. Name another measure."
            )
        if not can_pick_winner(self.deciding):
            raise LexsieveError(
                f"{self.deciding} is not a plain mean of effectiveness, so it cannot rank the runs. "
                "Name another measure with --decide-by."
            )

    def _check_name(self, name: str) -> None:
        if not self.judged:
            raise LexsieveError("measures need judgements. Give --qrels.")
        for measure in parse_measures([name]):
            # ir_measures leaves rel=1 out of a name, where it would pass for --min-grade.
            is_hidden = measure.params.get("rel") == 1 and "rel=" not in str(measure)
            if is_hidden and self.min_grade != 1:
                raise LexsieveError(
                    f"{name} cannot be distinguished from {measure} at --min-grade {self.min_grade:g}. "
                    "Leave out --min-grade, and give rel= in the other measures' names."
                )
            if (true := self._at_depth([measure])[0]) != measure:
                log.warning("At --depth %d, %s is computed as %s.", self.depth, measure, true)

    def _at_depth(self, measures: list[Measure]) -> list[Measure]:
        """Give the measures the names that are true at this depth."""
        true = (at_depth(measure, self.depth) if self.depth else measure for measure in measures)
        return list(dict.fromkeys(true))


class Unjudged(Decision):
    """Without judgements, the baseline's top tens stand in for them."""

    judged = False

    @cached_property
    def named(self) -> list[Measure]:
        return self._at_depth([KEPT])
