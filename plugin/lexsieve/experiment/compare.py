"""Compares runs from any system."""

from typing import Any, NamedTuple

import polars as pl

from lexsieve.core.errors import InputError, LexsieveError, some, unknown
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
from lexsieve.evaluation.comparison import Comparison
from lexsieve.evaluation.decision import Decision
from lexsieve.evaluation.evaluator import Evaluator, Scored
from lexsieve.evaluation.gate import check_gate_has_rival
from lexsieve.evaluation.grades import check_grades
from lexsieve.evaluation.matching import aligned_ids, judged_queries, possibly_judged
from lexsieve.experiment.study import RunSet

MOST_THREADS = 4  # each holds a whole run


class _Outcome(NamedTuple):
    scored: Scored
    near_ids: list[str]  # those that may be a judged document's, but for leading zeros
    has_passages: bool


def compare_runs(settings: RunSet) -> Comparison:
    """Score runs over all judged topics, or over those that are named."""
    decision = settings.part(Decision)
    decision.check()
    runs = _baseline_first(named_runs(settings.runs), decision.baseline)
    check_gate_has_rival(decision, len(runs))
    for_rivals = unless(len(runs) > 1, "on a single run", "test", "correction", "tolerance")
    refuse_unused(decision.changed(), for_rivals)
    qrels, queries = (
        read_qrels(settings.qrels, settings.encoding, settings.qrels_columns),
        dict[str, str](),
    )
    if settings.topics:
        topics = read_topics(settings.topics, **settings.part(TopicLayout).values())
        queries, qrels = judged_queries(topics, qrels)
    check_grades(qrels, decision.computed, decision.min_grade)
    topic_ids = list(queries) or qrels.topics

    outcomes = _score_all(runs, qrels, topic_ids, settings)
    near_ids = {name for outcome in outcomes for name in outcome.near_ids}
    if near_ids and (aligned := aligned_ids(qrels, near_ids)) is not qrels:
        outcomes = _score_all(runs, aligned, topic_ids, settings)
    if settings.passage_separator is not None and not any(each.has_passages for each in outcomes):
        raise LexsieveError(
            f"{settings.passage_separator!r} separates no id of these runs into a document and a passage. "
            "Change --passage-separator, or leave it out."
        )
    scored = {name: outcome.scored for name, outcome in zip(runs, outcomes, strict=True)}
    if not near_ids:
        _check_some_are_judged(scored, qrels)
    _warn_of_gaps(scored)
    return Comparison(scored, topic_ids, decision, queries, qrels.are_all_relevant)


def _baseline_first(runs: dict[str, Any], baseline: str | None) -> dict[str, Any]:
    if baseline is None:
        return runs
    first = next((name for name, run in runs.items() if baseline in (name, run)), None)
    if first is None:
        raise unknown("baseline", baseline, runs)
    return {first: runs[first]} | runs


def _score_all(
    runs: dict[str, Any], qrels: Qrels, topics: list[str], settings: RunSet
) -> list[_Outcome]:
    evaluator = Evaluator(qrels, topics, settings.computed, settings.min_grade)
    judged_topics, has_numbers = qrels.topics, qrels.table["doc"].str.contains(r"^\d+$").any()

    def score(name: str) -> _Outcome:
        as_read = read_run(runs[name], settings.encoding, settings.run_columns, name)
        of_documents = best_passages(as_read, settings.passage_separator or "")
        run = _with_judged_topics(of_documents, judged_topics, name, qrels.source)
        if settings.depth:
            run = Run(run.table.filter(pl.col("rank") <= settings.depth))
        near_ids = possibly_judged(run.table["doc"], qrels).to_list() if has_numbers else []
        return _Outcome(evaluator.score([run]), near_ids, of_documents is not as_read)

    outcomes, workers = [], min(worker_count(None), MOST_THREADS)
    with threads(workers) as pool, progress("Scoring", len(runs)) as advance:
        for outcome in in_order(pool, score, runs, workers + 1):
            outcomes.append(outcome)
            advance(1)
    return outcomes


def _with_judged_topics(run: Run, judged: list[str], name: str, qrels: str) -> Run:
    present = run.table["topic"].unique(maintain_order=True).to_list()
    names = match_topics(present, judged)
    if present and not names:
        problem = f"shares no topic id with {qrels}: it has {some(present)}, not {some(judged)}."
        raise InputError(name, None, f"{problem} Check that they belong together.")
    changed = {old: new for old, new in names.items() if old != new}
    return Run(run.table.with_columns(pl.col("topic").replace(changed))) if changed else run


def _check_some_are_judged(scored: dict[str, Scored], qrels: Qrels) -> None:
    """Refuse runs whose ids are all strangers to the judgements, as every score would be 0."""
    tops = pl.concat(run.top for run in scored.values())
    if len(tops) and not any(run.has_judged_hits for run in scored.values()):
        raise LexsieveError(
            f"no document that the runs retrieve is judged: they have {some(tops['doc'].head(4))}, and "
            f"{qrels.source} has {some(qrels.table['doc'].head(4))}. Check that they belong together. "
            "If the runs rank passages of the judged documents, give --passage-separator."
        )


def _warn_of_gaps(scored: dict[str, Scored]) -> None:
    for name, run in scored.items():
        if run.hits.any() and not run.has_judged_hits:
            log.warning("No document that %s retrieves is judged for its topic.", name)
        if missing := int((run.hits == 0).sum()):
            message = "%s has no hits for %d of the %d topics; they count as failures."
            log.warning(message, name, missing, len(run.hits))
