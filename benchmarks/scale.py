"""Time and peak memory on large made-up inputs.

usage: scale.py [NAME...]      (default: all)
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from harness import LEXSIEVE, SEVEN, measure, table
from synthetic import write_collection, write_topics


def compare(folder):
    """100 runs of 250 topics at depth 1,000."""
    random = np.random.default_rng(0)

    def write(path, depth, **columns):
        docs = np.concatenate(
            [random.choice(20_000, depth, replace=False) + 20_000 * t for t in range(250)]
        )
        rows = pl.DataFrame(
            {"topic": np.repeat(np.arange(250), depth), "q": 0, "doc": docs, **columns}
        )
        rows.select(
            "topic", "q", pl.format("FBIS-DOCUMENT-{}", "doc").alias("doc"), *columns
        ).write_csv(path, separator=" ", include_header=False)
        return path

    qrels = write(folder / "qrels", 1200, grade=random.binomial(1, 0.06, 300_000))
    runs = [
        write(folder / f"{n}.run", 1000, rank=1, score=random.random(250_000), name="x")
        for n in range(100)
    ]
    yield (
        "compare, 100 runs of 250,000 hits, with the report",
        measure(*LEXSIEVE, "compare", *runs, "--qrels", qrels, "--out", folder / "out"),
    )


def single_term(folder):
    """Abstracts with 15 descriptors each, out of 10,000, as in the paper."""
    for documents in (50_000, 200_000):
        path = write_collection(folder / "labelled.jsonl", documents * 150, descriptors=15)
        train = ["descriptors", "train", path, "--model", "single-term", "--out", folder / "model"]
        yield f"single-term, {documents:,} abstracts", measure(*LEXSIEVE, *train)


def study(folder):
    """The default study on Lucene, with 5,000 topics."""
    for millions in (10, 100):
        corpus = write_collection(folder / "corpus.jsonl", millions * 1_000_000)
        command = [
            "run",
            corpus,
            *write_topics(folder, corpus, 5000),
            "--out",
            folder / str(millions),
        ]
        yield f"run, {millions} million words", measure(*LEXSIEVE, *command)


def key(folder):
    """Rewriting as KEY(0.4), whose memory should follow the vocabulary, and tuning it."""
    for millions in (10, 100):
        corpus = write_collection(folder / "corpus.jsonl", millions * 1_000_000)
        rewriting = measure(*LEXSIEVE, "rewrite", corpus, "--variant", "KEY(0.4)")
        yield f"rewrite as KEY(0.4), {millions} million words", rewriting
    corpus = write_collection(folder / "corpus.jsonl", 10_000_000)
    tuning = ["tune", corpus, *write_topics(folder, corpus, 50), "--out", folder / "tuned"]
    yield "tune, 10 million words", measure(*LEXSIEVE, *tuning)


def in_memory(folder):
    """The parts whose memory grows with the collection, with 50 topics."""
    for millions, label, command in (
        (10, "run on SMART", ["run", "--engine", "smart", *SEVEN]),
        (30, "run on SMART", ["run", "--engine", "smart", *SEVEN]),
        (10, "PRUNE(0.5) on Lucene", ["run", "--variants", "PRUNE(0.5)"]),
        (100, "PRUNE(0.5) on Lucene", ["run", "--variants", "PRUNE(0.5)"]),
    ):
        corpus, name = folder / f"{millions}.jsonl", f"{label}, {millions} million words"
        if not corpus.exists():
            write_collection(corpus, millions * 1_000_000)
        judged = write_topics(folder, corpus, 50)
        yield name, measure(*LEXSIEVE, *command, corpus, *judged, "--out", folder / name)


BENCHMARKS = {
    function.__name__: function for function in (compare, single_term, study, key, in_memory)
}

if __name__ == "__main__":
    for name in sys.argv[1:] or BENCHMARKS:
        with tempfile.TemporaryDirectory() as scratch:
            rows = [
                [label, f"{m.seconds:.1f} s", f"{m.megabytes:,.0f} MB"]
                for label, m in BENCHMARKS[name](Path(scratch))
            ]
            table(["task", "time", "peak memory"], rows)
