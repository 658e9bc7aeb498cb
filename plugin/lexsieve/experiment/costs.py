"""Times each cell's indexing and queries, one cell at a time."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lexsieve.core.arrays import Array
from lexsieve.core.progress import progress
from lexsieve.data.cost import Cost
from lexsieve.evaluation.evaluator import TOP, Scored
from lexsieve.experiment.grid import Cell
from lexsieve.experiment.runner import Runner
from lexsieve.experiment.topic_set import TopicSet

MOST_QUERIES = 200
WARMING_ROUNDS, TIMED_ROUNDS = 2, 4


def score_with_costs(runner: Runner, cells: Sequence[Cell], topics: TopicSet) -> dict[str, Scored]:
    """Score the cells as `Runner.score_all` does, but build every index anew and on its own."""
    built = {cell.index: cell for cell in reversed(cells) if not cell.is_live}
    in_order = [cell for cell in cells if built.get(cell.index) is cell]
    firsts = {cell.engine.name: cell for cell in reversed(in_order)}
    index_seconds = {}
    # An engine's first index is slow to build, whichever it is, so that one is built twice.
    with progress("Timing the indexing", len(firsts) + len(in_order)) as advance:
        for cell in [*firsts.values(), *in_order]:
            index_seconds[cell.index] = runner.index(cell, anew=True).seconds
            advance(1)
    scored = runner.score_all(cells)
    for cell, times in zip(cells, _query_seconds(runner, cells, topics), strict=True):
        p50, p95 = (1000 * np.percentile(times, [50, 95])).tolist()
        cost = Cost(index_seconds.get(cell.index), p50, p95)
        scored[cell.name] = replace(scored[cell.name], cost=cost)
    return scored


def _query_seconds(runner: Runner, cells: Sequence[Cell], topics: TopicSet) -> list[Array]:
    """Give each cell's time for each query of a sample, as the median of several rounds."""
    samples = [_sample(topics.under(cell.labels.topic_fields)) for cell in cells]
    folders = [runner.index(cell).folder for cell in cells]
    queries = [cell.queries(list(asked)) for cell, asked in zip(cells, samples, strict=True)]
    rounds: list[list[list[float]]] = [[] for _ in cells]
    order = list(range(len(cells)))
    with progress("Timing the queries", WARMING_ROUNDS + TIMED_ROUNDS) as advance:
        for _ in range(WARMING_ROUNDS + TIMED_ROUNDS):
            for n in order:
                rounds[n].append(cells[n].engine.query_seconds(folders[n], queries[n], TOP))
            order.reverse()  # so that a drift of the machine favours no cell
            advance(1)
    medians = (np.median(own[WARMING_ROUNDS:], axis=0) for own in rounds)
    return [
        np.repeat(each, list(asked.values())) for each, asked in zip(medians, samples, strict=True)
    ]


def _sample(topics: TopicSet) -> Counter[str]:
    """Draw queries as the traffic asks them, and count how often each was drawn."""
    queries, weights = list(topics.queries.values()), topics.weights
    random = np.random.default_rng(0)
    if weights is None:
        drawn = random.permutation(len(queries))[:MOST_QUERIES]
    else:
        drawn = random.choice(len(queries), MOST_QUERIES, p=weights / weights.sum())
    return Counter(queries[n] for n in drawn)
