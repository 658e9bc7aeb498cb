"""What the benchmarks share: the data, whole-process timing, and the table."""

import json
import os
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import psutil

from lexsieve.formats.documents import read_documents
from lexsieve.reports.markdown import markdown_table
from lexsieve.reports.tables import Table

LEXSIEVE = [sys.executable, "-m", "lexsieve"]
STUDIES = {
    "SciFact": ("scifact/corpus.jsonl.gz", "scifact/queries.jsonl", "scifact/qrels/test.tsv"),
    "Cranfield": ("cranfield/cran.all.1400", "cranfield/cran.qry", "cranfield/cranqrel"),
    "CACM": ("cacm/cacm.all", "cacm/query.text", "cacm/qrels.text"),
    "Vaswani": ("vaswani/doc-text.trec", "vaswani/query-text.trec", "vaswani/qrels"),
    "Cystic Fibrosis": tuple(
        f"cystic-fibrosis/{name}" for name in ("docs.jsonl.gz", "topics.tsv", "qrels.txt")
    ),
}


def collection(name):
    folder = os.environ.get("LEXSIEVE_COLLECTIONS") or sys.exit("Set LEXSIEVE_COLLECTIONS.")
    return Path(folder).resolve() / name


def peer(script):
    """The peers' scripts lie beside the collections."""
    return [sys.executable, collection("../peers") / script]


def study_arguments(name):
    documents, topics, qrels = map(collection, STUDIES[name])
    return [documents, "--topics", topics, "--qrels", qrels]


def write_contents(documents, path):
    """Rows of id and contents, as the peers read them. Returns the number of words."""
    words = 0
    with open(path, "w") as file:
        for document in read_documents(documents):
            print(json.dumps({"id": document.id, "contents": document.text}), file=file)
            words += len(document.text.split())
    return words


class Measured(NamedTuple):
    seconds: float
    megabytes: float  # the peak, with all child processes
    output: str


def measure(*command):
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as messages:
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(list(map(str, command)), stdout=output, stderr=messages)
        while True:
            try:
                code = process.wait(0.2)
                break
            except psutil.TimeoutExpired:
                peak = max(peak, _resident(process))
        seconds = time.perf_counter() - start
        output.seek(0)
        messages.seek(0)
        if code:
            sys.exit(f"{command} failed:\n{messages.read()}")
        return Measured(seconds, peak / 1e6, output.read())


def _resident(process):
    try:
        return sum(each.memory_info().rss for each in [process, *process.children(recursive=True)])
    except psutil.Error:
        return 0


def median(make, times=3):
    return sorted(make(number) for number in range(times))[times // 2]


def table(headers, rows):
    print(markdown_table(Table.of_text(headers, rows)), flush=True)


def speed_table(rows):
    """From rows of a label, our measurement and the peer's."""
    table(
        ["task", "lexsieve", "peer", "times as fast", "memory", "peer's memory"],
        [
            [
                label,
                f"{a.seconds:.2f} s",
                f"{b.seconds:.1f} s",
                f"{b.seconds / a.seconds:.3g}",
                f"{a.megabytes:,.0f} MB",
                f"{b.megabytes:,.0f} MB",
            ]
            for label, a, b in rows
        ],
    )
