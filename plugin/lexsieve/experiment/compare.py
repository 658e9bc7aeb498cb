"""Compares runs from any system."""

from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from lexsieve.core.errors import InputError, LexsieveError, some, unknown
from lexsieve.core.inputs import InMemory
from lexsieve.core.progress import log, progress
from lexsieve.core.unused import refuse_unused, unless
from lexsieve.core.workers import in_order, threads, worker_count
from lexsieve.data.ids import match_topics
from lexsieve.data.layout import TopicLayout
from lexsieve.data.qrels import Qrels
from lexsieve.data.readers.pairs.qrels import read_qrels
from lexsieve.data.readers.pairs.runs import named_runs, read_run
from lexsieve.data.readers.topics.reader import read_topics
from lexsieve.data.run import Run, best_passages
from lexsieve.data.topics import Topics
from lexsieve.evaluation.comparison import Comparison
from lexsieve.evaluation.decision import Decision, Unjudged
from lexsieve.evaluation.evaluator import TOP, Evaluator, Scored
from lexsieve.evaluation.gate import check_gate_has_rival
from lexsieve.evaluation.grades import check_grades
from lexsieve.evaluation.matching import aligned_ids, judged_queries, possibly_judged
from lexsieve.evaluation.statistics import traffic
from lexsieve.experiment.study import RunSet

MOST_THREADS = 4  # each holds a whole run


class _Outcome(NamedTuple):
    scored: Scored
    near_ids: list[str]  # those that may be a judged document's, but for leading zeros
    has_passages: bool


def compare_runs(settings: RunSet) -> Comparison:
    """Score runs over all judged topics, or over those that are named.

    Without judgements, the baseline's top tens stand in for them.
    """
    decision = settings.part(Decision if settings.qrels else Unjudged)
    decision.check()
    runs = _baseline_first(named_runs(settings.runs), decision.baseline)
    check_gate_has_rival(decision, len(runs))
    for_rivals = unless(len(runs) > 1, "on a single run", "test", "correction", "tolerance")
    for_judged = unless(
        settings.qrels, "without --qrels", "min_grade", "tolerance", "qrels_columns"
    )
    refuse_unused(settings.changed(), for_rivals | for_judged)
    runs = {name: _rereadable(source, settings) for name, source in runs.items()}
    topics = Topics({})
    if settings.topics:
        topics = read_topics(settings.topics, **settings.part(TopicLayout).values())
    if not settings.qrels:
        return _compare_unjudged(runs, topics, settings, decision)
    qrels = read_qrels(settings.qrels, settings.encoding, settings.qrels_columns)
    if settings.topics:
        topics, qrels = judged_queries(topics, qrels, decision.max_no_hits is not None)
    check_grades(qrels, decision.computed, decision.min_grade)
    topic_ids = list(topics.queries) or qrels.topics

    outcomes = _score_all(runs, qrels, topic_ids, settings, decision)
    near_ids = {name for outcome in outcomes for name in outcome.near_ids}
    if near_ids and (aligned := aligned_ids(qrels, near_ids)) is not qrels:
        outcomes = _score_all(runs, aligned, topic_ids, settings, decision)
    scored = {name: outcome.scored for name, outcome in zip(runs, outcomes, strict=True)}
    if not near_ids:
        _check_some_are_judged(scored, qrels)
    _warn_of_gaps(scored)
    weights = traffic(topic_ids, topics.counts)
    return Comparison(
        scored, topic_ids, decision, topics.queries, qrels.are_all_relevant, weights=weights
    )


def _compare_unjudged(
    runs: dict[str, Any], topics: Topics, settings: RunSet, decision: Decision
) -> Comparison:
    """Without topics, take those that any run has. Only a log knows of queries that none answers."""
    if len(runs) < 2 and decision.max_no_hits is None:
        raise LexsieveError(
            "without --qrels, runs are compared with the first run. Name a second run."
        )
    if not topics.queries and decision.max_no_hits is not None:
        raise LexsieveError("a run does not list the queries that have no hits. Give --topics.")
    log.warning("Without --qrels, runs are only compared with the baseline's top ten hits.")
    first, *others = runs
    baseline = _read(runs[first], first, settings)[0]
    later = (_read(runs[name], name, settings)[0] for name in others)
    topic_ids = list(topics.queries) or list(
        dict.fromkeys(name for run in chain([baseline], later) for name in _topics_of(run))
    )
    if not topic_ids:
        raise LexsieveError("the runs have no hits at all. Check the files.")
    table = _with_topics(baseline, topic_ids, first, topics.source).table
    top = table.filter(pl.col("rank") <= min(TOP, settings.depth or TOP))
    qrels = Qrels(top.select("topic", "doc", grade=pl.lit(1.0)), topics.source)
    outcomes = _score_all(runs, qrels, topic_ids, settings, decision)
    scored = {name: outcome.scored for name, outcome in zip(runs, outcomes, strict=True)}
    weights = traffic(topic_ids, topics.counts)
    return Comparison(scored, topic_ids, decision, topics.queries, weights=weights)


def _baseline_first(runs: dict[str, Any], baseline: str | None) -> dict[str, Any]:
    if baseline is None:
        return runs
    first = next((name for name, run in runs.items() if baseline in (name, run)), None)
    if first is None:
        raise unknown("baseline", baseline, runs)
    return {first: runs[first]} | runs


def _rereadable(source: Any, settings: RunSet) -> Any:
    """Hold in memory a run that comes from a pipe, which would be empty the second time."""
    if isinstance(source, str) and not Path(source).is_file():
        return InMemory(read_run(source, settings.encoding, settings.run_columns))
    return source


def _read(source: Any, name: str, settings: RunSet) -> tuple[Run, bool]:
    """Read a run of documents, and tell whether it ranked their passages."""
    as_read = read_run(source, settings.encoding, settings.run_columns, name)
    of_documents = best_passages(as_read, settings.passage_separator or "")
    return of_documents, of_documents is not as_read


def _score_all(
    runs: dict[str, Any], qrels: Qrels, topics: list[str], settings: RunSet, decision: Decision
) -> list[_Outcome]:
    evaluator = Evaluator(qrels, topics, decision.computed, decision.min_grade)
    has_numbers = qrels.table["doc"].str.contains(r"^\d+$").any()

    def score(name: str) -> _Outcome:
        run, has_passages = _read(runs[name], name, settings)
        run = _with_topics(run, topics, name, qrels.source)
        if settings.depth:
            run = Run(run.table.filter(pl.col("rank") <= settings.depth))
        near_ids = possibly_judged(run.table["doc"], qrels).to_list() if has_numbers else []
        return _Outcome(evaluator.score([run]), near_ids, has_passages)

    outcomes, workers = [], min(worker_count(None), MOST_THREADS)
    with threads(workers) as pool, progress("Scoring", len(runs)) as advance:
        for outcome in in_order(pool, score, runs, workers + 1):
            outcomes.append(outcome)
            advance(1)
    if settings.passage_separator is not None and not any(each.has_passages for each in outcomes):
        raise LexsieveError(
            f"{settings.passage_separator!r} separates no id of these runs into a document and a passage. "
            "Change or remove --passage-separator."
        )
    return outcomes


def _topics_of(run: Run) -> list[str]:
    return run.table["topic"].unique(maintain_order=True).to_list()


def _with_topics(run: Run, topics: list[str], name: str, source: str) -> Run:
    """Spell a run's topic ids as `source` does."""
    present = _topics_of(run)
    names = match_topics(present, topics)
    if present and not names:
        problem = f"the run shares no topic id with {source}: the run has {some(present)}, not {some(topics)}."
        raise InputError(name, None, f"{problem} Check that the files belong together.")
    changed = {old: new for old, new in names.items() if old != new}
    return Run(run.table.with_columns(pl.col("topic").replace(changed))) if changed else run


def _check_some_are_judged(scored: dict[str, Scored], qrels: Qrels) -> None:
    """Refuse runs whose ids are all strangers to the judgements, as every score would be 0."""
    tops = pl.concat(run.top for run in scored.values())
    if len(tops) and not any(run.has_judged_hits for run in scored.values()):
        raise LexsieveError(
            f"no document that the runs retrieve is judged: the runs have {some(tops['doc'].head(4))}, and "
            f"{qrels.source} has {some(qrels.table['doc'].head(4))}. Check that the files belong together. "
            "If the runs rank passages of the judged documents, give --passage-separator."
        )


def _warn_of_gaps(scored: dict[str, Scored]) -> None:
    for name, run in scored.items():
        if run.hits.any() and not run.has_judged_hits:
            log.warning("No document that %s retrieves is judged for its topic.", name)
        if missing := int((run.hits == 0).sum()):
            message = "%s has no hits for %d of the %d topics; those topics count as failures."
            log.warning(message, name, missing, len(run.hits))
