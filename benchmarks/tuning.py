"""Cross-validated AP of `tune`, with one configuration for every collection."""

import tempfile

import numpy as np

import lexsieve
from harness import STUDIES, collection, table


def figures(name, out):
    documents, topics, qrels = map(collection, STUDIES[name])
    study = {"topics": topics, "qrels": qrels, "out": out, "measures": ["AP"]}
    plain = lexsieve.run(documents, variants="FT,PRUNE(0.5)", **study)
    tuned, small = (lexsieve.tune(documents, max_size=size, **study) for size in (None, 0.5))
    means = [
        (plain, "FT"),
        (tuned, "baseline"),
        (tuned, "tuned"),
        (plain, "PRUNE(0.5)"),
        (small, "tuned"),
    ]
    size = small.runs["tuned"].size.postings / plain.runs["FT"].size.postings
    return [result.mean(run, "AP") for result, run in means], tuned.changes("AP")["tuned"], size


def row(name, means, interval="", size=""):
    default, baseline, tuned, pruned, small = means
    gain, kept = f"{tuned / baseline - 1:+.1%}", f"{small / default:.1%}"
    return [
        name,
        *(f"{each:.4f}" for each in means[:3]),
        gain,
        interval,
        f"{pruned:.4f}",
        f"{small:.4f}",
        kept,
        size,
    ]


if __name__ == "__main__":
    rows, all_means = [], []
    for name in STUDIES:
        with tempfile.TemporaryDirectory() as out:
            means, change, size = figures(name, out)
        rows.append(row(name, means, f"{change.low:+.4f} to {change.high:+.4f}", f"{size:.1%}"))
        all_means.append(means)
    headers = [
        "collection",
        "FT",
        "FT, tuned",
        "tune",
        "gain",
        "95% interval",
        "PRUNE(0.5)",
        "--max-size 0.5",
        "of FT",
        "postings",
    ]
    table(headers, [*rows, row("mean", np.mean(all_means, axis=0))])
