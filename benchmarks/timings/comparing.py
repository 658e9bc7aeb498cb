"""Scoring run files, against pt.Experiment, which writes no report."""

import gzip
import random

from harness import LEXSIEVE, collection, peer, python_call, typical

MEASURES = ["AP", "P@10", "nDCG@10"]


def compare(folder):
    qrels = folder / "qrels"
    qrels.write_bytes(gzip.decompress(collection("trec/robust03_qrels.txt.gz").read_bytes()))
    three = [collection(f"trec/input.{name}.gz") for name in ("aplrob03a", "uwmtCR0", "humR03dc")]
    thirty = [shaken(three[seed % 2], folder / f"run{seed}.gz", seed) for seed in range(30)]
    for runs in (three, thirty):
        label = f"{len(runs)} runs"
        theirs = typical(*peer("experiment_peer.py"), qrels, *runs)
        command = [*LEXSIEVE, "compare", *runs, "--qrels", qrels, *(f"-m{m}" for m in MEASURES)]
        call = python_call("compare", runs, qrels, measures=MEASURES, then='.changes("AP")')
        yield f"compare, {label}", typical(*command), theirs
        yield f"compare in Python, {label}", typical(*call), theirs
        yield f"compare with the report, {label}", typical(*command, out=folder / label), theirs


def shaken(run, path, seed):
    """A real run with noise in its scores."""
    noise = random.Random(seed)
    rows = map(str.split, gzip.decompress(run.read_bytes()).decode().splitlines())
    lines = (
        f"{t} Q0 {doc} {rank} {float(score) * noise.uniform(0.9, 1.1):.6f} x\n"
        for t, _, doc, rank, score, _ in rows
    )
    path.write_bytes(gzip.compress("".join(lines).encode(), 6))
    return path
