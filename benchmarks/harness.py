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

import lexsieve
from lexsieve.data.readers.documents.reader import read_documents
from lexsieve.evaluation.measure_names import parse_measure
from lexsieve.evaluation.measures import direction
from lexsieve.experiment.study import PAPERS_VARIANTS, Study
from lexsieve.experiment.study_file import study_text
from lexsieve.reports.columns import mark_of
from lexsieve.reports.markdown import markdown_table
from lexsieve.reports.tables import ARROWS, Table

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


def files_of(names):
    return dict(zip(("documents", "topics", "qrels"), map(collection, names), strict=True))


def held_out_study(name, files):
    """The keywords of a study of these files, whose KEY has never seen the collection."""
    return files_of(files) | {"key_model": key_model(name)}


def held_out_studies():
    return {name: Study(**held_out_study(name, files)) for name, files in JUDGED.items()}


def peer(script):
    """The peers' scripts lie beside the collections."""
    return [sys.executable, collection("../peers") / script]


def study_arguments(name):
    documents, topics, qrels = map(collection, STUDIES[name])
    return [documents, "--topics", topics, "--qrels", qrels]


def study_file(folder, name):
    """Write the study file of a collection into a folder, and give its path."""
    path, study = folder / f"{name}.toml", Study(**files_of(JUDGED[name]))
    path.write_text(study_text(study, folder))
    return path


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


def outcome(mean, low, high, sign=1):
    """Say whether an interval bears out the claim that a difference has this sign."""
    worst, best = sorted([sign * low, sign * high])
    word = "holds" if worst > 0 else "fails" if best < 0 else "open"
    return f"{word} {mean:+.3f} ({low:+.3f}, {high:+.3f})"


def claim_row(result, run, name):
    """Give the cells for the claim that a run beats its baseline: by collection, and over all."""
    measure = parse_measure(name)
    changes = [part.changes(measure)[run] for part in result.collections.values()]
    cells = [f"{each.difference:+.3f}{ARROWS[mark_of(each, measure)]}" for each in changes]
    effect = lexsieve.effects(result, measure)[run]
    return [*cells, outcome(effect.difference, effect.low, effect.high, direction(measure))]


def table(headers, rows):
    print(markdown_table(Table.of_text(headers, rows)), flush=True)
