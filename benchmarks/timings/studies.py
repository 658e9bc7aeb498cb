"""Whole studies, against scripts that do the same."""

import json
import os
import sys

import lexsieve
from harness import (
    HERE,
    LEXSIEVE,
    SEVEN,
    STUDIES,
    collection,
    measure,
    peer,
    python_call,
    study_arguments,
    study_file,
    typical,
    write_contents,
)
from lexsieve.data.readers.pairs.qrels import read_qrels
from lexsieve.evaluation.matching import judged_queries
from lexsieve.experiment.study import PAPERS_VARIANTS
from synthetic import write_collection, write_topics
from timings.tagging import ten_million_words

RUN = [*LEXSIEVE, "run", *SEVEN]  # as the peers' scripts do


def peer_inputs(folder, name):
    """The collection as the peers' scripts want it: contents, judged topics and TREC qrels."""
    documents, topics, qrels = map(collection, STUDIES[name])
    judged, judgements = judged_queries(lexsieve.read_topics(topics), read_qrels(qrels))
    queries, rows = judged.queries, judgements.table.rows()
    (folder / "topics.tsv").write_text("".join(f"{t}\t{query}\n" for t, query in queries.items()))
    (folder / "qrels").write_text("".join(f"{t} 0 {doc} {grade:g}\n" for t, doc, grade in rows))
    corpus = write_contents([documents], folder / "corpus.jsonl")
    return [corpus, folder / "topics.tsv", folder / "qrels"]


def study(folder):
    """On Lucene, with the report, against by_hand.py."""
    by_hand, command = peer("by_hand.py"), [*RUN, *study_arguments("SciFact")]
    theirs = measure(*by_hand, *peer_inputs(folder, "SciFact"), folder / "peer")
    yield "run, SciFact", typical(*command, out=folder / "scifact"), theirs
    more = ["--variants", "H"]
    yield "adding one variant to it", typical(*command, *more, out=folder / "scifact"), theirs
    documents, topics, qrels = map(collection, STUDIES["SciFact"])
    call = python_call(
        "run",
        documents,
        topics=topics,
        qrels=qrels,
        variants=PAPERS_VARIANTS,
        out=folder / "python",
    )
    yield "run in Python, SciFact", measure(*call), theirs

    for label, words, length in (
        ("100 documents of 150 words", 15_000, 150),
        ("80,000 documents of 8 words", 640_000, 8),
        ("32 documents of 20,000 words", 640_000, 20_000),
    ):
        corpus = write_collection(folder / "made-up.jsonl", words, length)
        judged = write_topics(folder, corpus, 50)
        theirs = measure(*by_hand, corpus, *judged[1::2], folder / f"peer{length}")
        yield f"run, {label}", typical(*RUN, corpus, *judged, out=folder / label), theirs


def indexing(folder):
    """The whole study, against Anserini only indexing the same variants from ready-made files."""
    corpus = ten_million_words(folder)
    ours = measure(*RUN, corpus, *write_topics(folder, corpus, 50), "--out", folder / "out")
    for variant in PAPERS_VARIANTS:
        (folder / "ready" / variant).mkdir(parents=True)
        rows = [json.dumps(row) + "\n" for row in lexsieve.rewrite(folder / "out/store", variant)]
        for half in range(2):  # Anserini gives each file a thread
            (folder / "ready" / variant / f"{half}.jsonl").write_text("".join(rows[half::2]))
    theirs = measure(sys.executable, HERE / "peers/anserini_indexing.py", folder / "ready")
    yield "run, 10 million words", ours, theirs


def engines(folder):
    """The other engines, against spaCy with PyTerrier, scikit-learn or opensearch-py."""
    url = os.environ.get("LEXSIEVE_OPENSEARCH_URL")
    addresses = {"terrier": [], "smart": []} | ({"opensearch": [url]} if url else {})
    for name in ("SciFact", "Vaswani"):
        script, inputs = HERE / "peers/scripted_study.py", peer_inputs(folder, name)
        for engine, address in addresses.items():
            out = folder / name / engine
            theirs = measure(sys.executable, script, engine, *inputs, out / "peer", *address)
            options = ["--engine", engine, *(f"--url={each}" for each in address)]
            ours = typical(*RUN, *study_arguments(name), *options, out=out)
            yield f"run, {name}, {engine}", ours, theirs


def grid(folder):
    """Three collections, three models and the seven variants, against scripted_grid.py."""
    names = ["Cranfield", "CACM", "Vaswani"]
    files = [study_file(folder, name) for name in names]
    ours = typical(*RUN, *files, "--model", "bm25,qld,bm25+rm3", out=folder / "ours")
    for way in ("commands", "one-jvm"):
        inputs = [folder / way / name for name in names]
        for own in inputs:
            own.mkdir(parents=True)
            peer_inputs(own, own.name)
        theirs = measure(sys.executable, HERE / "peers/scripted_grid.py", way, *inputs)
        yield f"a grid of 63 runs, against Anserini as {way}", ours, theirs


def tune(folder):
    for name in ("CACM", "Vaswani"):
        script, out = HERE / "peers/grid_search.py", folder / name
        theirs = measure(sys.executable, script, *peer_inputs(folder, name), out / "peer")
        yield f"tune, {name}", typical(*LEXSIEVE, "tune", *study_arguments(name), out=out), theirs
    scifact = study_arguments("SciFact")
    ours = typical(*LEXSIEVE, "tune", *scifact, out=folder / "tuned")
    yield "tune, SciFact, against our own run", ours, typical(*RUN, *scifact, out=folder / "plain")


def key(folder):
    """Rewriting as KEY(0.4) against only tagging, and the default study against the seven."""
    real = {"TIB-SID and SciFact": ten_million_words(folder)}
    real["AILA"] = collection("aila/docs.jsonl.gz")
    for name, corpus in real.items():
        tagging = typical(*LEXSIEVE, "tag", corpus, out=folder / name)
        ours = typical(*LEXSIEVE, "rewrite", corpus, "--variant", "KEY(0.4)")
        yield f"rewrite as KEY(0.4), {name}, against our own tag", ours, tagging
    scifact = study_arguments("SciFact")
    ours = typical(*LEXSIEVE, "run", *scifact, out=folder / "nine")
    yield (
        "the default study, SciFact, against the seven",
        ours,
        typical(*RUN, *scifact, out=folder / "seven"),
    )
