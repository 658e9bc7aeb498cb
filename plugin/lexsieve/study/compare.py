"""Compares run files from any system."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from lexsieve.core.errors import InputError, LexsieveError, some, unknown
from lexsieve.core.inputs import FilePath, listed
from lexsieve.core.progress import log, progress
from lexsieve.core.unused import refuse_unused, unless
from lexsieve.core.workers import in_order, threads, worker_count
from lexsieve.data.ids import match_topics
from lexsieve.data.qrels import Qrels
from lexsieve.data.readers.pairs.qrels import read_qrels
from lexsieve.data.readers.pairs.runs import read_run
from lexsieve.data.readers.topics.reader import read_topics
from lexsieve.data.run import Run, best_passages
from lexsieve.evaluation.comparison import Comparison
from lexsieve.evaluation.decision import Decision
from lexsieve.evaluation.evaluator import Evaluator, Scored
from lexsieve.evaluation.gate import check_gate_has_rival
from lexsieve.evaluation.grades import check_grades
from lexsieve.evaluation.matching import aligned_ids, judged_queries, possibly_judged
from lexsieve.evaluation.plan import Plan
from lexsieve.study.definition import settings_of


def compare(
    runs: Sequence[FilePath] | FilePath,
    qrels: Sequence[FilePath] | FilePath,
    *,
    topics: Sequence[FilePath] | FilePath | None = None,
    topic_fields: Sequence[str] = (),
    topic_columns: Sequence[str] = (),
    qrels_columns: Sequence[str] = (),
    run_columns: Sequence[str] = (),
    passage_separator: str | None = None,
    clean_topics: bool = False,
    documents: Sequence[FilePath] = (),
    encoding: str | None = None,
    out: FilePath | None = None,
    pdf: bool = False,
    **settings: Any,
) -> Comparison:
    """Score run files over all judged topics, or those of `topics`. With `out`, write a report.

    The settings are the fields of Decision. `documents` let the report show their text.
    """
    plan = Plan(settings_of(Decision, settings))
    paths = _named(listed(runs), plan.decision.baseline)
    plan.wants_standings = "tolerance" in settings
    check_gate_has_rival(plan.decision, len(paths))
    reading = {
        "topic_fields": topic_fields,
        "topic_columns": topic_columns,
        "clean_topics": clean_topics,
    }
    unused = {
        **unless(topics, "without --topics", *reading),
        **unless(out, "without --out", "pdf", "documents"),
        "min_saving": "on runs, which have no size",
    }
    refuse_unused({**reading, "pdf": pdf, "documents": documents, **settings}, unused)
    judgements, queries = read_qrels(qrels, encoding, listed(qrels_columns)), dict[str, str]()
    if topics:
        queries, judgements = judged_queries(
            read_topics(topics, topic_fields, encoding, clean_topics, topic_columns), judgements
        )
    check_grades(judgements, plan.computed, plan.decision.min_grade)
    names = list(queries) or judgements.topics
    of_passages = []

    def read(path: FilePath) -> Run:
        run = read_run(path, encoding, listed(run_columns))
        documents = best_passages(run, passage_separator or "")
        of_passages.append(documents is not run)
        return documents

    scored, ids = _score(paths, judgements, names, plan, read)
    if ids and (matched := aligned_ids(judgements, ids)) is not judgements:
        scored, _ = _score(paths, matched, names, plan, read)
    if passage_separator is not None and not any(of_passages):
        raise LexsieveError(
            f"{passage_separator!r} separates no id of these runs into a document and a passage. "
            "Change --passage-separator, or leave it out."
        )
    if not ids:
        _check_some_are_judged(scored, judgements)
    comparison = Comparison(scored, names, plan, queries, judgements.are_all_relevant)
    for name, run in scored.items():
        if run.hits.any() and not run.has_judged_hits:
            log.warning("No document that %s retrieves is judged for its topic.", name)
        if missing := len(comparison.without_hits(name)):
            log.warning(
                "%s has no hits for %d of the %d topics; they count as failures.",
                name,
                missing,
                len(names),
            )
    if out:
        from lexsieve.study.compare_report import report_on_runs

        options = {
            "qrels": listed(qrels),
            "topics": listed(topics or ()),
            **reading,
            "qrels_columns": qrels_columns,
            "run_columns": run_columns,
            "passage_separator": passage_separator,
            "encoding": encoding,
            **settings,
        }
        report_on_runs(comparison, paths.values(), options, listed(documents), Path(out), pdf)
    return comparison


def _check_some_are_judged(scored: dict[str, Scored], qrels: Qrels) -> None:
    """Refuse runs whose ids are all strangers to the judgements, as every score would be 0."""
    tops = pl.concat(run.top for run in scored.values())
    if len(tops) and not any(run.has_judged_hits for run in scored.values()):
        raise LexsieveError(
            f"no document that the runs retrieve is judged: they have {some(tops['doc'].head(4))}, and "
            f"{qrels.source} has {some(qrels.table['doc'].head(4))}. Check that they belong together. "
            "If the runs rank passages of the judged documents, give --passage-separator."
        )


def _named(runs: Sequence[FilePath], baseline: str | None) -> dict[str, FilePath]:
    """Runs go by file name, or by path where names repeat. The baseline comes first."""
    if not runs:
        raise LexsieveError("no runs. Name one or more run files.")
    counts = Counter(Path(path).name for path in set(map(str, runs)))
    paths = {Path(path).name if counts[Path(path).name] == 1 else str(path): path for path in runs}
    if baseline is None:
        return paths
    first = next((name for name, path in paths.items() if baseline in (name, str(path))), None)
    if first is None:
        raise unknown("baseline", baseline, paths)
    return {first: paths[first]} | paths


def _score(
    paths: dict[str, FilePath],
    qrels: Qrels,
    topics: list[str],
    plan: Plan,
    read: Callable[[FilePath], Run],
) -> tuple[dict[str, Scored], set[str]]:
    """Also returns the runs' ids that may be a judged document's but for leading zeros."""
    judge, judged = Evaluator(qrels, topics, plan.computed, plan.decision.min_grade), qrels.topics
    has_numbers = qrels.table["doc"].str.contains(r"^\d+$").any()

    def score(path: FilePath) -> tuple[Scored, list[str]]:
        run = _with_judged_topics(read(path), judged, path, qrels.source)
        ids = possibly_judged(run.table["doc"], qrels).to_list() if has_numbers else []
        return judge.score([run]), ids

    scored, ids, workers = {}, set[str](), min(worker_count(None), 4)
    with threads(workers) as pool, progress("Scoring", len(paths)) as advance:
        results = in_order(pool, score, paths.values(), workers + 1)
        for name, (run, found) in zip(paths, results, strict=True):
            scored[name] = run
            ids.update(found)
            advance(1)
    return scored, ids


def _with_judged_topics(run: Run, judged: list[str], path: FilePath, qrels: str) -> Run:
    present = run.table["topic"].unique(maintain_order=True).to_list()
    names = match_topics(present, judged)
    if present and not names:
        problem = f"shares no topic id with {qrels}: it has {some(present)}, not {some(judged)}."
        raise InputError(path, None, f"{problem} Check that they belong together.")
    changed = {old: new for old, new in names.items() if old != new}
    return Run(run.table.with_columns(pl.col("topic").replace(changed))) if changed else run
