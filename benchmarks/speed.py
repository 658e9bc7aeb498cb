"""Times lexsieve and its peers in one run, as whole processes.

usage: speed.py [NAME...]      (default: all)
"""

import gzip
import os
import random
import re
import sys
import tempfile
from pathlib import Path

import lexsieve
from harness import (
    LEXSIEVE,
    STUDIES,
    collection,
    measure,
    median,
    peer,
    speed_table,
    study_arguments,
    write_contents,
)
from lexsieve.evaluation.matching import judged_queries
from lexsieve.formats.qrels import read_qrels

HERE = Path(__file__).parent
ROBUST_RUNS = [f"trec/input.{name}.gz" for name in ("aplrob03a", "uwmtCR0", "humR03dc")]


def tagging(folder):
    """The peer tags the first tenth, which takes it a minute, and its time is scaled by words."""
    files = [collection(name) for name in ("tib-sid/dev.jsonl.gz", "tib-sid/train.jsonl.gz")]
    words = write_contents(files, folder / "all.jsonl")
    lines = (folder / "all.jsonl").read_text().splitlines(keepends=True)
    (folder / "tenth.jsonl").write_text("".join(lines[: len(lines) // 10]))
    (folder / "one.jsonl").write_text(lines[0])
    tenth = write_contents([folder / "tenth.jsonl"], folder / "counted.jsonl")
    start_up, theirs = (
        measure(sys.executable, HERE / "spacy_peer.py", folder / n)
        for n in ("one.jsonl", "tenth.jsonl")
    )
    seconds = start_up.seconds + (theirs.seconds - start_up.seconds) * words / tenth
    ours = median(
        lambda n: measure(*LEXSIEVE, "tag", folder / "all.jsonl", "--out", folder / f"store{n}")
    )
    yield f"tag, {words / 1e6:.1f} million words", ours, theirs._replace(seconds=seconds)


def peer_inputs(folder, name):
    """The collection as the peers' scripts want it: contents, judged topics and TREC qrels."""
    documents, topics, qrels = map(collection, STUDIES[name])
    queries, judgements = judged_queries(lexsieve.read_topics(topics), read_qrels(qrels))
    write_contents([documents], folder / "corpus.jsonl")
    (folder / "topics.tsv").write_text(
        "".join(f"{topic}\t{query}\n" for topic, query in queries.items())
    )
    (folder / "qrels").write_text(
        "".join(f"{t} 0 {doc} {grade}\n" for t, doc, grade in judgements.table.rows())
    )
    return [folder / name for name in ("corpus.jsonl", "topics.tsv", "qrels")]


def study(folder):
    command = [*LEXSIEVE, "run", *study_arguments("SciFact")]
    theirs = measure(*peer("by_hand.py"), *peer_inputs(folder, "SciFact"), folder / "peer")
    yield (
        "run, SciFact, cold",
        median(lambda n: measure(*command, "--out", folder / f"out{n}")),
        theirs,
    )
    plain = measure(*command, "--out", folder / "plain")
    yield (
        "tune, SciFact, against our own run",
        measure(*LEXSIEVE, "tune", *study_arguments("SciFact"), "--out", folder / "tune"),
        plain,
    )
    more = ["--variants", "FT,FT+NP,NP,N,JJ,RB,VB,H"]
    yield (
        "run, adding one variant",
        median(lambda n: measure(*command, *more, "--out", folder / f"out{n}")),
        theirs,
    )


def engines(folder):
    """The SciFact study on the other engines, against the same study with spaCy and PyTerrier."""
    theirs = measure(
        sys.executable, HERE / "terrier_peer.py", *peer_inputs(folder, "SciFact"), folder / "peer"
    )
    url = os.environ.get("LEXSIEVE_OPENSEARCH_URL")
    for engine in ["terrier", "smart", "lucene", *(["opensearch"] if url else [])]:
        command = [
            *LEXSIEVE,
            "run",
            *study_arguments("SciFact"),
            "--engine",
            engine,
            *(["--url", url] * (engine == "opensearch")),
        ]
        yield f"run, SciFact, {engine}", measure(*command, "--out", folder / engine), theirs


def compare(folder):
    qrels = folder / "qrels"
    qrels.write_bytes(gzip.decompress(collection("trec/robust03_qrels.txt.gz").read_bytes()))
    three = [collection(name) for name in ROBUST_RUNS]
    thirty = [_shaken(three[seed % 2], folder / f"run{seed}.gz", seed) for seed in range(30)]
    for runs in (three, thirty):
        command = [
            *LEXSIEVE,
            "compare",
            *runs,
            "--qrels",
            qrels,
            "-m",
            "AP",
            "-m",
            "P@10",
            "-m",
            "nDCG@10",
        ]
        ours = median(lambda _, command=command: measure(*command))
        theirs = median(lambda _, runs=runs: measure(*peer("experiment_peer.py"), qrels, *runs))
        yield f"compare, {len(runs)} runs", ours, theirs


def _shaken(run, path, seed):
    """A real run with noise in its scores."""
    noise = random.Random(seed)
    rows = map(str.split, gzip.decompress(run.read_bytes()).decode().splitlines())
    lines = (
        f"{t} Q0 {doc} {rank} {float(score) * noise.uniform(0.9, 1.1):.6f} x\n"
        for t, _, doc, rank, score, _ in rows
    )
    path.write_bytes(gzip.compress("".join(lines).encode(), 6))
    return path


def descriptors(folder):
    """The peer's own clock covers its work on text already in memory; ours, the whole process."""
    train, dev, labels = (
        collection(f"tib-sid/{name}")
        for name in ("train.jsonl.gz", "dev.jsonl.gz", "vocabulary.tsv")
    )
    all_subjects = "import runpy, sys; p = runpy.run_path(sys.argv[1]); p['study'](*map(p['load'], sys.argv[2:]), None)"
    theirs = measure(sys.executable, "-c", all_subjects, peer("omikuji_peer.py")[1], train, dev)
    result = re.search(r"RESULT .* train (\d+) s, assign (\d+) docs/s", theirs.output)
    print(result[0])
    ours = measure(
        *LEXSIEVE, "descriptors", "train", train, "--vocabulary", labels, "--out", folder / "model"
    )
    yield "descriptors train, TIB-SID", ours, theirs._replace(seconds=int(result[1]))
    ours = median(lambda _: measure(*LEXSIEVE, "descriptors", "assign", folder / "model", dev))
    documents = ours.output.count("\n")
    yield (
        f"descriptors assign, {documents:,} documents",
        ours,
        theirs._replace(seconds=documents / int(result[2])),
    )


BENCHMARKS = {
    function.__name__: function for function in (tagging, study, engines, compare, descriptors)
}

if __name__ == "__main__":
    for name in sys.argv[1:] or BENCHMARKS:
        with tempfile.TemporaryDirectory() as scratch:
            speed_table(list(BENCHMARKS[name](Path(scratch))))
