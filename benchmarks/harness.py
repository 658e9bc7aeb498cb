"""What the benchmarks share: the data, whole-process timing, and the table."""

import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import NamedTuple

import psutil

from lexsieve.data.readers.documents.reader import read_documents
from lexsieve.experiment.study import PAPERS_VARIANTS
from lexsieve.reports.markdown import markdown_table
from lexsieve.reports.tables import Table

HERE = Path(__file__).parent
LEXSIEVE = [sys.executable, "-m", "lexsieve"]
SEVEN = ["--variants", ",".join(PAPERS_VARIANTS)]
LONG_SECONDS = 20


def converted(folder):
    return tuple(f"{folder}/{name}" for name in ("docs.jsonl.gz", "topics.tsv", "qrels.txt"))


STUDIES = {
    "SciFact": ("scifact/corpus.jsonl.gz", "scifact/queries.jsonl", "scifact/qrels/test.tsv"),
    "Cranfield": ("cranfield/cran.all.1400", "cranfield/cran.qry", "cranfield/cranqrel"),
    "CACM": ("cacm/cacm.all", "cacm/query.text", "cacm/qrels.text"),
    "Vaswani": ("vaswani/doc-text.trec", "vaswani/query-text.trec", "vaswani/qrels"),
    "Cystic Fibrosis": converted("cystic-fibrosis"),
}
JUDGED = STUDIES | {name: converted(name.lower()) for name in ("MedQuAD", "XQuAD", "AILA")}
LABELLED = {  # training documents, test documents and the vocabulary
    "Reuters": ("reuters/train.jsonl.gz", "reuters/test.jsonl.gz", None),
    "TIB-SID": ("tib-sid/train.jsonl.gz", "tib-sid/dev.jsonl.gz", "tib-sid/vocabulary.tsv"),
}


def labelled(name):
    return [file and collection(file) for file in LABELLED[name]]


def collection(name):
    folder = os.environ.get("LEXSIEVE_COLLECTIONS") or sys.exit("Set LEXSIEVE_COLLECTIONS.")
    return Path(folder).resolve() / name


def key_model(name, folder=""):
    """The model that was trained without this collection."""
    path = HERE.parent / ".key-models" / folder / f"without-{name}.json"
    return path if path.exists() else sys.exit("Run `make key-models` first.")


def held_out_study(name, files):
    """The keywords of a study of these files, whose KEY has never seen the collection."""
    study = dict(zip(("documents", "topics", "qrels"), map(collection, files), strict=True))
    return study | {"key_model": key_model(name)}


def peer(script):
    """The peers' scripts lie beside the collections."""
    return [sys.executable, collection("../peers") / script]


def study_arguments(name):
    documents, topics, qrels = map(collection, STUDIES[name])
    return [documents, "--topics", topics, "--qrels", qrels]


def write_contents(files, path):
    """Rows of id and contents, as the peers read them."""
    with open(path, "w") as rows:
        for file in files:
            for document in read_documents([file]):
                print(json.dumps({"id": document.id, "contents": document.text}), file=rows)
    return path


def python_call(function, *arguments, then="", **keywords):
    """The command for a script that makes one call, and takes all of an iterator's items."""
    arguments, keywords = (json.dumps(each, default=str) for each in (arguments, keywords))
    script = f"""
import collections, lexsieve
result = lexsieve.{function}(*{arguments}, **{keywords}){then}
if isinstance(result, collections.abc.Iterator):
    collections.deque(result, 0)
"""
    return [sys.executable, "-c", script]


class Measured(NamedTuple):
    seconds: float
    megabytes: float  # the peak, with all child processes


def measure(*command):
    with tempfile.TemporaryFile("w+") as messages, ThreadPoolExecutor(1) as clock:
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=messages)

        def seconds():
            process.communicate()
            return time.perf_counter() - start

        ended = clock.submit(seconds)
        while not wait([ended], 0.1).done:
            peak = max(peak, _resident(process))
        if process.returncode:
            messages.seek(0)
            sys.exit(f"{command} failed:\n{messages.read()}")
        return Measured(ended.result(), peak / 1e6)


def typical(*command, out=None):
    """The median of three runs, or one long run. Each has its own folder in `out` for --out."""
    runs = []
    for number in range(3):
        runs.append(measure(*command, *(["--out", out / str(number)] if out else [])))
        if runs[0].seconds > LONG_SECONDS:
            break
    return sorted(runs)[len(runs) // 2]


def _resident(process):
    try:
        return sum(each.memory_info().rss for each in [process, *process.children(recursive=True)])
    except psutil.Error:
        return 0


def table(headers, rows):
    print(markdown_table(Table.of_text(headers, rows)), flush=True)
