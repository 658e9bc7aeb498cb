"""Several collections in one Comparison, and each variant's effect over all of them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from ir_measures import Measure

from lexsieve.evaluation.comparison import DECIMALS, Agreement, Change, Comparison
from lexsieve.evaluation.measure_names import parse_measure
from lexsieve.evaluation.measures import direction
from lexsieve.evaluation.statistics import ALPHA, CORRECTIONS, Sample, over_collections


def joined(
    collections: dict[str, Comparison], failed: dict[str, str], differing: Sequence[str] = ()
) -> Comparison:
    """Make one Comparison, in which each name begins with that of its collection."""
    parts = [_named(part, f"{name}/") for name, part in collections.items()]
    return Comparison(
        {name: run for part in parts for name, run in part.runs.items()},
        [topic for part in parts for topic in part.topics],
        parts[0].decision,
        controls={name: own for part in parts for name, own in part.controls.items()},
        control_runs=frozenset(name for part in parts for name in part.control_runs),
        note=" ".join(f"On {name}: {part.note}" for name, part in collections.items() if part.note),
        agreements=[agreement for part in parts for agreement in part.agreements],
        not_run={name: why for part in parts for name, why in part.not_run.items()},
        collections=collections,
        failed=failed,
        differing=differing,
    )


def _named(part: Comparison, prefix: str) -> Comparison:
    runs = {
        prefix + name: replace(
            run, group=(prefix + run.group).rstrip("/"), baseline=prefix + part.baseline(name)
        )
        for name, run in part.runs.items()
    }
    controls = {
        prefix + name: [each._replace(runs=[prefix + run for run in each.runs]) for each in own]
        for name, own in part.controls.items()
    }
    return replace(
        part,
        runs=runs,
        topics=[prefix + topic for topic in part.topics],
        controls=controls,
        control_runs=frozenset(prefix + name for name in part.control_runs),
        agreements=[
            Agreement(prefix + each.live, prefix + each.copy, each.differing)
            for each in part.agreements
        ],
        not_run={prefix + name: why for name, why in part.not_run.items()},
    )


def effects(comparison: Comparison, measure: str | Measure | None = None) -> dict[str, Change]:
    """Test each run's mean change over all collections, under its name without a collection.

    Each collection weighs the same, and wins, ties and losses count collections. A run that any
    collection lacks has no effect.

    Args:
        comparison: The result of a study of several collections.
        measure: The default is the deciding one.
    """
    measure = parse_measure(measure or comparison.decision.deciding)
    parts = list(comparison.collections.values())
    found: dict[str, Change] = {}
    for family in parts[0].families.values() if parts[1:] else ():
        everywhere = [run for run in family if all(run in part.runs for part in parts)]
        for are_controls in (False, True):
            samples = {
                run: [Sample.of(part.differences(run, measure), part.weights) for part in parts]
                for run in everywhere
                if (run in parts[0].control_runs) == are_controls
            }
            found |= _tested(samples, direction(measure), comparison.decision.correction)
    return found


def _tested(
    samples: Mapping[str, Sequence[Sample]], sign: int, correction: str
) -> dict[str, Change]:
    summaries = {run: over_collections(own) for run, own in samples.items()}
    p_values = np.array([summary.t_test() for summary in summaries.values()])
    corrected = CORRECTIONS[correction](p_values)
    changes = {}
    for place, (run, summary) in enumerate(summaries.items()):
        signs = [sign * np.sign(round(sample.mean, DECIMALS)) for sample in samples[run]]
        wins, ties, losses = map(signs.count, (1, 0, -1))
        low, high = summary.t_interval(ALPHA)
        p, p_corrected = float(p_values[place]), float(corrected[place])
        changes[run] = Change(summary.mean, low, high, wins, ties, losses, p, p_corrected)
    return changes
