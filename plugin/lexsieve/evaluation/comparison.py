"""The result of `run` and of `compare`: scored runs, and how they differ from the baseline."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np
from ir_measures import Measure, SumAgg

from lexsieve.core.arrays import Array
from lexsieve.core.errors import LexsieveError, unknown
from lexsieve.evaluation.decision import Decision
from lexsieve.evaluation.evaluator import Scored
from lexsieve.evaluation.measure_names import parse_measure
from lexsieve.evaluation.measures import can_pick_winner, direction
from lexsieve.evaluation.statistics import ALPHA, CORRECTIONS, Sample, interval, p_value

if TYPE_CHECKING:
    import pandas as pd

DECIMALS = 12  # two values that differ only beyond these are a tie
Key = TypeVar("Key")


@dataclass(frozen=True)
class Change:
    """A run minus its baseline. Wins are topics where the run is better, whichever way that is."""

    difference: float
    low: float
    high: float
    wins: int
    ties: int
    losses: int
    p: float
    p_corrected: float

    @property
    def significant(self) -> bool:
        return self.p_corrected < ALPHA


class Tally(NamedTuple):
    """Among all runs: the topics where this one is best alone, and those where it shares that."""

    wins: int
    ties: int


class Control(NamedTuple):
    """One other way to reach a run's size."""

    kind: str
    meaning: str
    runs: list[str]  # one for each seed


@dataclass(frozen=True)
class Agreement:
    """The topics whose top tens differ between a live index and its copy, apart from ties."""

    live: str
    copy: str
    differing: list[str]


@dataclass(frozen=True)
class Comparison:
    """Scored runs, and how each differs from its baseline.

    Methods take a run by its name, and a measure by its name or as an object of ir_measures.

    Attributes:
        runs: The runs by name. Each has its `size`, if it comes from a study.
        topics: The topics' ids, in the order of all values by topic.
        decision: The measures, tests and margins of the comparison.
        queries: Each topic's query, where it is known.
        weights: How often each topic was asked, if they come from a log. Means and tests follow them.
        not_run: The cells of a study's grid that cannot run, each with the reason.
        collections: With several collections, each one's own Comparison. A run's values are then
            those of its own collection's topics.
        failed: The collections that gave no result, each with the cause.
    """

    runs: dict[str, Scored]  # the first of each group is its baseline
    topics: list[str]
    decision: Decision
    queries: dict[str, str] = field(default_factory=dict)
    only_relevant_judged: bool = False
    controls: dict[str, list[Control]] = field(default_factory=dict)
    control_runs: frozenset[str] = frozenset()  # those that are there only as controls
    note: str = ""  # how the scores came about, where that needs saying
    has_verdict: bool = True  # False where size is not the question
    weights: Array | None = None
    agreements: list[Agreement] = field(default_factory=list)
    not_run: dict[str, str] = field(default_factory=dict)
    collections: dict[str, "Comparison"] = field(default_factory=dict)
    failed: dict[str, str] = field(default_factory=dict)
    differing: Sequence[str] = ()  # the settings of ranking that the collections do not share
    is_fitted: bool = False  # whether some runs' settings were learnt from these topics

    def of(self, run: str) -> "Comparison":
        """Give the Comparison that has this run's topics: that of its collection, or this one."""
        return self.collections.get(run.partition("/")[0], self)

    def queries_of(self, run: str) -> dict[str, str]:
        return self.runs[run].queries or self.of(run).queries

    def __repr__(self) -> str:
        return f"<Comparison of {', '.join(self.runs)} over {len(self.topics)} topics>"

    @property
    def is_about_traffic(self) -> bool:
        """Whether the topics are a log, so that the share with no hits is worth a column."""
        has_limit = self.decision.max_no_hits is not None
        has_weights = any(self.of(run).weights is not None for run in self.runs)
        return has_limit or has_weights or not self.decision.judged

    def values(self, run: str, measure: str | Measure) -> Array:
        """Give a run's values in the order of `topics`. NaN marks a topic that the measure leaves out."""
        if run in self.not_run:
            raise LexsieveError(f"{run} was not run: {self.not_run[run]}.")
        if run not in self.runs:
            raise unknown("run", run, self.runs)
        values = self.runs[run].values
        if (parsed := parse_measure(measure)) not in values:
            raise unknown("measure of this comparison", str(measure), map(str, values))
        return values[parsed]

    def by_topic(self, run: str, measure: str | Measure) -> dict[str, float]:
        """Give a run's value for each topic that the measure does not leave out."""
        pairs = zip(self.of(run).topics, self.values(run, measure).tolist(), strict=True)
        return {topic: value for topic, value in pairs if not np.isnan(value)}

    def mean(self, run: str, measure: str | Measure) -> float:
        """Give a run's mean over the topics. As in trec_eval, counts such as NumRet are summed instead."""
        aggregator = parse_measure(measure).aggregator()
        weights = None if isinstance(aggregator, SumAgg) else self.of(run).weights
        values, weights = Sample.of(self.values(run, measure), weights)
        # The aggregator knows no weights, so each value is scaled by its own over the mean weight.
        for value in (values * weights / (weights.mean() if len(weights) else 1)).tolist():
            aggregator.add(value)
        return float(aggregator.result())

    def median(self, run: str, measure: str | Measure) -> float:
        """Give a run's median over the topics."""
        values = _numbers(self.values(run, measure))
        return float(np.median(values)) if len(values) else np.nan

    @cached_property
    def groups(self) -> dict[str, list[str]]:
        groups: dict[str, list[str]] = {}
        for name, run in self.runs.items():
            groups.setdefault(run.group, []).append(name)
        return groups

    def rivals(self, run: str) -> list[str]:
        """The runs of this run's group, baseline first, without any other that is only a control."""
        group = self.groups[self.runs[run].group]
        return [name for name in group if name == run or name not in self.control_runs]

    def baseline(self, run: str) -> str:
        return self.runs[run].baseline or self.groups[self.runs[run].group][0]

    @cached_property
    def families(self) -> dict[str, list[str]]:
        """Each baseline, with the other runs that are compared with it."""
        families: dict[str, list[str]] = {self.baseline(run): [] for run in self.runs}
        for run in self.runs:
            if run != self.baseline(run):
                families[self.baseline(run)].append(run)
        return families

    @cached_property
    def candidates(self) -> dict[str, list[str]]:
        """Each baseline, with the runs that could take its place: its family, without mere controls."""
        return {
            baseline: [run for run in runs if run not in self.control_runs]
            for baseline, runs in self.families.items()
        }

    def sized_by(self, run: str) -> str:
        """Name the run whose bytes stand for this one's. A live index is not merged, but its copy is."""
        return next((each.copy for each in self.agreements if each.live == run), run)

    def index_bytes(self, run: str) -> int:
        size = self.runs[self.sized_by(run)].size
        return size.index_bytes if size else 0

    def differences(self, run: str, measure: str | Measure) -> Array:
        """The run minus its baseline, by topic."""
        return (self.values(run, measure) - self.values(self.baseline(run), measure)).round(
            DECIMALS
        )

    def changes(self, measure: str | Measure) -> dict[str, Change]:
        """How each run differs from its baseline.

        Tests are corrected over the runs that share a baseline. Controls are a family of their
        own, so that adding them changes no other p.
        """
        measure = parse_measure(measure)
        if measure not in self._changes:
            found: dict[str, Change] = {}
            for baseline, runs in self.families.items():
                for are_controls in (False, True):
                    family = [run for run in runs if (run in self.control_runs) == are_controls]
                    pairs = {
                        run: (self.values(run, measure), self.values(baseline, measure))
                        for run in family
                    }
                    found |= self._tested(pairs, measure, self.of(baseline).weights)
            self._changes[measure] = {run: found[run] for run in self.runs if run in found}
        return self._changes[measure]

    @cached_property
    def _changes(self) -> dict[Measure, dict[str, Change]]:
        return {}

    def against_controls(self, run: str, measure: str | Measure) -> dict[str, Change]:
        """Test a run against each kind of its controls, taking the mean over any seeds."""
        own = self.values(run, measure)
        pairs = {
            control.kind: (
                own,
                np.mean([self.values(name, measure) for name in control.runs], axis=0),
            )
            for control in self.controls.get(run, ())
        }
        return self._tested(pairs, parse_measure(measure), self.of(run).weights)

    def _tested(
        self, pairs: Mapping[Key, tuple[Array, Array]], measure: Measure, weights: Array | None
    ) -> dict[Key, Change]:
        """Test one family of pairs of values: a run's, and those that it is set against."""
        decision = self.decision
        by_key = {
            key: Sample.of((new - old).round(DECIMALS), weights)
            for key, (new, old) in pairs.items()
        }
        p_values = np.array([p_value(decision.test, each) for each in by_key.values()])
        corrected = CORRECTIONS[decision.correction](p_values)
        changes = {}
        for place, (key, differences) in enumerate(by_key.items()):
            signs = np.sign(differences.values) * direction(measure)
            wins, ties, losses = (int((signs == sign).sum()) for sign in (1, 0, -1))
            low, high = interval(differences, topic_worth(*pairs[key]))
            p, p_corrected = float(p_values[place]), float(corrected[place])
            changes[key] = Change(differences.mean, low, high, wins, ties, losses, p, p_corrected)
        return changes

    def tally(self, run: str, measure: Measure) -> Tally:
        """The papers' many-way wins and ties, within the run's group."""
        rivals = self.rivals(run)
        values = np.round(
            [self.runs[name].values[measure] for name in rivals], DECIMALS
        ) * direction(measure)
        best = values == values.max(axis=0)
        own, shared = best[rivals.index(run)], best.sum(axis=0) > 1
        return Tally(int((own & ~shared).sum()), int((own & shared).sum()))

    def without_hits(self, run: str) -> list[str]:
        return list(compress(self.of(run).topics, self.runs[run].hits == 0))

    def no_hits(self, run: str) -> float:
        """Give the share of the traffic, or else of the topics, for which a run finds nothing."""
        return float(np.average(self.runs[run].hits == 0, weights=self.of(run).weights))

    def lost(self, run: str) -> list[str]:
        """The topics that have hits in the baseline, and none in this run."""
        return list(compress(self.of(run).topics, self.is_lost(run)))

    def is_lost(self, run: str) -> Array:
        """Tell, for each topic, whether it is among those that are `lost`."""
        before, after = (self.runs[name].hits for name in (self.baseline(run), run))
        return (before > 0) & (after == 0)

    def dfi_details(self, run: str) -> dict[str, dict[str, float]]:
        """Give the median, wins and ties that the categories paper prints beside each DFI."""
        return {
            str(measure): {
                "median": self.median(run, measure),
                **self.tally(run, measure)._asdict(),
            }
            for measure in self.decision.shown
            if measure.NAME == "DFI" and can_pick_winner(measure)
        }

    def records(self, by_topic: bool = False) -> list[dict[str, Any]]:
        """Give one flat row for each run, or for each run and topic."""
        if not by_topic:
            return [self._summary(run) | self._details(run) for run in self.runs]
        return [
            {"run": name, "topic": topic, "hits": int(run.hits[number])}
            | {str(measure): float(run.values[measure][number]) for measure in self.decision.shown}
            for name, run in self.runs.items()
            for number, topic in enumerate(self.of(name).topics)
        ]

    def _summary(self, name: str) -> dict[str, Any]:
        run = self.runs[name]
        means = {str(measure): self.mean(name, measure) for measure in self.decision.shown}
        return {
            "run": name,
            **(run.size.known() if run.size else {}),
            **(vars(run.cost) if run.cost else {}),
            "hits": float(run.hits.mean()),
            **({"no_hits": self.no_hits(name)} if self.is_about_traffic else {}),
            **means,
        }

    def _details(self, run: str) -> dict[str, Any]:
        details: dict[str, Any] = {}
        for name, figures in self.dfi_details(run).items():
            details |= {f"{name} {key} (all runs)": value for key, value in figures.items()}
        for measure in self.decision.shown:
            if change := self.changes(measure).get(run):
                details |= {f"{measure} {key}": value for key, value in vars(change).items()}
        scored = self.runs[run]
        origin = {"collection": run.partition("/")[0]} if self.collections else {}
        origin |= {"engine": scored.engine, "scoring": scored.scoring} if scored.engine else {}
        return details | origin

    def to_dataframe(self, by_topic: bool = False) -> "pd.DataFrame":
        """Give the columns of the CSV in pandas: a row for each run, or for each run and topic."""
        import pandas as pd

        return pd.DataFrame(self.records(by_topic)).set_index(
            ["run", "topic"] if by_topic else "run"
        )

    def _repr_html_(self) -> str:
        import pandas as pd

        return str(pd.DataFrame(map(self._summary, self.runs)).set_index("run").round(4).to_html())


def topic_worth(*values: Array) -> float:
    """What a topic that matters is worth: the mean value, with each weighted by itself."""
    sizes = np.abs(_numbers(np.concatenate(values)))
    return float(np.average(sizes, weights=sizes)) if sizes.any() else 1.0


def _numbers(values: Array) -> Array:
    return values[~np.isnan(values)]
