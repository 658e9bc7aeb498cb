"""A Comparison for programs and spreadsheets, with nothing rounded."""

from collections.abc import Iterator
from typing import Any

import msgspec
import numpy as np
import polars as pl

from lexsieve.evaluation.across import effects
from lexsieve.evaluation.comparison import Change, Comparison
from lexsieve.evaluation.verdict import verdicts
from lexsieve.io.spreadsheet import csv_text

TOPICS_AT_ONCE = 2000


def to_json(comparison: Comparison, by_topic: bool = False) -> str:
    """Values by topic are always included."""
    content = {
        "runs": {name: _run(comparison, name) for name in comparison.runs},
        "note": comparison.note,
        "topics": len(comparison.topics),
        "verdicts": verdicts(comparison),
        "not_run": comparison.not_run,
        **(_across(comparison) if comparison.collections else {}),
        **({"agreements": comparison.agreements} if comparison.agreements else {}),
    }
    return msgspec.json.encode(content).decode() + "\n"


def _across(comparison: Comparison) -> dict[str, Any]:
    by_run: dict[str, dict[str, Change]] = {}
    for measure in comparison.decision.shown:
        for run, change in effects(comparison, measure).items():
            by_run.setdefault(run, {})[str(measure)] = change
    topics = {name: {"topics": len(part.topics)} for name, part in comparison.collections.items()}
    return {"collections": topics, "failed": comparison.failed, "effects": by_run}


def _run(comparison: Comparison, name: str) -> dict[str, Any]:
    run, shown = comparison.runs[name], comparison.decision.shown
    by_topic: dict[str, dict[str, float]] = {topic: {} for topic in comparison.of(name).topics}
    for measure in shown:
        label = str(measure)
        for topic, value in comparison.by_topic(name, measure).items():
            by_topic[topic][label] = value
    return {
        "mean": {str(measure): comparison.mean(name, measure) for measure in shown},
        "by_topic": by_topic,
        **({"size": run.size.known()} if run.size else {}),
        **({"engine": run.engine, "scoring": run.scoring} if run.engine else {}),
        **({"cost": run.cost} if run.cost else {}),
        "hits": float(np.mean(run.hits)),
        "no_hits": comparison.no_hits(name),
        "unjudged": run.unjudged,
        "without_hits": comparison.without_hits(name),
        "lost": comparison.lost(name),
        "dfi": comparison.dfi_details(name),
        "baseline": comparison.baseline(name),
        "against_controls": {
            str(m): changes for m in shown if (changes := comparison.against_controls(name, m))
        },
        "change": {str(m): change for m in shown if (change := comparison.changes(m).get(name))},
    }


def to_csv(comparison: Comparison, by_topic: bool = False) -> str:
    records = comparison.records(by_topic)
    columns = list(dict.fromkeys(key for record in records for key in record))
    return csv_text(
        [columns, *([record.get(column, "") for column in columns] for record in records)]
    )


def unjudged_csv(comparison: Comparison) -> Iterator[str]:
    """Every unjudged document in a top ten, best ranks first, with an empty column for its grade."""
    yield csv_text([["topic", "query", "doc", "grade", "best rank", "runs"]])
    # Without judgements, the baseline's hits have grades only as stand-ins.
    is_open = pl.col("grade").is_null() | (not comparison.decision.judged)
    for first in range(0, len(comparison.topics), TOPICS_AT_ONCE):
        wanted = pl.col("number").is_between(first, first + TOPICS_AT_ONCE, "left")
        hits = pl.concat(
            run.top.filter(wanted, is_open).with_columns(run=pl.lit(name))
            for name, run in comparison.runs.items()
        )
        pairs = hits.group_by("number", "doc").agg(
            pl.col("rank").min(), pl.col("run").str.join(" ")
        )
        rows = []
        for number, doc, rank, runs in pairs.sort("number", "rank", "doc").iter_rows():
            topic = comparison.topics[number]
            rows.append([topic, comparison.queries.get(topic, ""), doc, "", rank, runs])
        yield csv_text(rows)
