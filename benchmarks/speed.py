"""Times lexsieve and its peers in one run, as whole processes.

usage: speed.py [NAME...]      (default: all)
"""

import gzip
import json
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
from lexsieve.study.definition import DEFAULT_VARIANTS
from synthetic import write_collection, write_topics

HERE = Path(__file__).parent
ROBUST_RUNS = [f"trec/input.{name}.gz" for name in ("aplrob03a", "uwmtCR0", "humR03dc")]


def spacy_time(corpus, folder, share):
    """The peer tags the first part, and its time after start-up is scaled by words."""
    lines = corpus.read_text().splitlines(keepends=True)
    part = lines[: max(int(len(lines) * share), 2)]
    (folder / "part.jsonl").write_text("".join(part))
    (folder / "none.jsonl").write_text('{"contents": "Start."}\n')
    start_up, theirs = (
        measure(sys.executable, HERE / "spacy_peer.py", folder / n)
        for n in ("none.jsonl", "part.jsonl")
    )
    whole, done = (
        sum(len(json.loads(line)["contents"].split()) for line in each) for each in (lines, part)
    )
    return theirs._replace(
        seconds=start_up.seconds + (theirs.seconds - start_up.seconds) * whole / done
    )


def ten_million_words(folder):
    names = ("tib-sid/dev.jsonl.gz", "tib-sid/train.jsonl.gz")
    write_contents([*map(collection, names)], folder / "real.jsonl")
    write_contents([collection("scifact/corpus.jsonl.gz")], folder / "more.jsonl")
    (folder / "all.jsonl").write_text(
        (folder / "real.jsonl").read_text() + (folder / "more.jsonl").read_text()
    )
    return folder / "all.jsonl"


def tagging(folder):
    """Every interface to the tagger, on 10.3 million words of TIB-SID and SciFact."""
    corpus = ten_million_words(folder)
    theirs = spacy_time(corpus, folder, 0.04)
    ours = median(lambda n: measure(*LEXSIEVE, "tag", corpus, "--out", folder / f"store{n}"))
    yield "tag, 10 million words", ours, theirs
    yield "rewrite", measure(*LEXSIEVE, "rewrite", corpus, "--variant", "NP"), theirs
    for name in ("python", "pyterrier", "spacy"):
        yield (
            f"through {name}",
            measure(sys.executable, HERE / "interfaces.py", name, corpus),
            theirs,
        )


def shapes(folder):
    for label, length, share in (
        ("300,000 documents of 8 words", 8, 0.02),
        ("120 documents of 20,000 words", 20_000, 0.04),
    ):
        corpus = write_collection(folder / f"{length}.jsonl", 2_400_000, length)
        yield (
            f"tag, {label}",
            measure(*LEXSIEVE, "tag", corpus, "--out", folder / label),
            spacy_time(corpus, folder, share),
        )


def indexing(folder):
    """The whole study, against Anserini only indexing the same variants from ready-made files."""
    corpus = ten_million_words(folder)
    ours = measure(
        *LEXSIEVE, "run", corpus, *write_topics(folder, corpus, 50), "--out", folder / "out"
    )
    for variant in DEFAULT_VARIANTS:
        (folder / "ready" / variant).mkdir(parents=True)
        rows = [json.dumps(row) + "\n" for row in lexsieve.rewrite(folder / "out/store", variant)]
        for half in range(2):  # Anserini gives each file a thread
            (folder / "ready" / variant / f"{half}.jsonl").write_text("".join(rows[half::2]))
    yield (
        "run, 10 million words",
        ours,
        measure(sys.executable, HERE / "anserini_peer.py", folder / "ready"),
    )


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
    function.__name__: function
    for function in (tagging, shapes, indexing, study, engines, compare, descriptors)
}

if __name__ == "__main__":
    for name in sys.argv[1:] or BENCHMARKS:
        with tempfile.TemporaryDirectory() as scratch:
            speed_table(list(BENCHMARKS[name](Path(scratch))))
