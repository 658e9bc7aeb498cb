"""Times `lexsieve serve` against peers that run in the caller's process, and watches its memory.

usage: serving.py [OUR_MODEL OMIKUJI_MODEL]      (of TIB-SID; by default both are trained first)
"""

import gzip
import json
import pickle
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from http.client import HTTPConnection
from itertools import cycle, islice
from pathlib import Path
from urllib.parse import urlencode

import omikuji
import psutil
import spacy

from harness import HERE, LEXSIEVE, labelled, measure, table

TIMED, BATCH, ROUNDS = 320, 32, 3
CLIENTS, STAGES, REQUESTS_PER_STAGE = 16, 5, 20_000
SUGGEST = "/v1/projects/{}/suggest"


@contextmanager
def serving(model):
    command = [*LEXSIEVE, "serve", "--port", "0", "--variant", "NP", "--descriptor-model", model]
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield int(process.stderr.readline().rpartition(":")[2]), process
        finally:
            process.terminate()


class Client:
    def __init__(self, port, project):
        self._connection, self._suggest = HTTPConnection("127.0.0.1", port), SUGGEST.format(project)
        self.close = self._connection.close

    def _post(self, path, body, kind="json"):
        self._connection.request(
            "POST", path, body.encode(), {"Content-Type": f"application/{kind}"}
        )
        return json.load(self._connection.getresponse())

    def suggest(self, row):
        form = urlencode({"text": row["text"], "metadata_title": row["title"]})
        return self._post(self._suggest, form, "x-www-form-urlencoded")["results"]

    def suggest_batch(self, rows):
        documents = [{"text": row["text"], "metadata": {"title": row["title"]}} for row in rows]
        return self._post(f"{self._suggest}-batch", json.dumps({"documents": documents}))

    def rewrite(self, row):
        return self._post("/rewrite", json.dumps(row))


def bonsai(folder):
    names, vectorizer = pickle.loads((folder / "words").read_bytes())
    model = omikuji.Model.load(str(folder / "trees"))

    def suggest(rows):
        for vector in vectorizer.transform([f"{row['title']} {row['text']}" for row in rows]):
            features = list(zip(vector.indices.tolist(), vector.data.tolist(), strict=True))
            yield [names[number] for number, _ in model.predict(features, top_k=10)]

    return lambda rows: list(suggest(rows))


def milliseconds(call, items):
    start = time.perf_counter()
    for item in items:
        call(item)
    return 1000 * (time.perf_counter() - start) / len(items)


def speed(client, peer, rows):
    """Take turns with each peer, and keep each one's best round."""
    nlp = spacy.load("en_core_web_sm", exclude=["ner", "lemmatizer"])
    batches = [rows[start : start + BATCH] for start in range(0, len(rows), BATCH)]

    def chunks(row):
        return list(nlp(f"{row['title']} {row['text']}").noun_chunks)

    tasks = {
        "descriptors of one abstract": (rows, client.suggest, lambda row: peer([row])),
        f"descriptors of {BATCH} abstracts": (batches, client.suggest_batch, peer),
        "noun phrases of one abstract": (rows, client.rewrite, chunks),
    }
    for label, (items, *calls) in tasks.items():
        rounds = [[milliseconds(call, items) for call in calls] for _ in range(ROUNDS)]
        ours, theirs = map(min, zip(*rounds, strict=True))
        yield [label, f"{ours:.1f} ms", f"{theirs:.1f} ms", f"{theirs / ours:.2f}"]


def printed(*arguments):
    done = subprocess.run([*LEXSIEVE, *arguments], capture_output=True, check=True)
    return map(json.loads, done.stdout.splitlines())


def differences(connect, cases):
    """Count the replies that are not what the command line printed."""
    with closing(connect()) as client:
        return sum(call(client, row) != expected for call, row, expected in cases)


def load(connect, process, model, path, rows):
    """Ask for descriptors and for rewriting by turns, from many clients at once."""
    assigned = printed("descriptors", "assign", model, path, "--top", "10")
    rewritten = printed("rewrite", path, "--variant", "NP", "--format", "jsonl")
    cases = []
    for row, own, new_row in zip(rows, assigned, rewritten, strict=True):
        results = [{"uri": each.pop("descriptor"), **each} for each in own["descriptors"]]
        cases += [(Client.suggest, row, results), (Client.rewrite, row, new_row)]
    endless = cycle(cases)
    for stage in range(1, STAGES + 1):
        shares = [list(islice(endless, REQUESTS_PER_STAGE // CLIENTS)) for _ in range(CLIENTS)]
        start = time.perf_counter()
        with ThreadPoolExecutor(CLIENTS) as clients:
            wrong = sum(clients.map(partial(differences, connect), shares))
        rate = REQUESTS_PER_STAGE / (time.perf_counter() - start)
        memory = process.memory_info().rss / 1e6
        yield [f"{stage * REQUESTS_PER_STAGE:,}", f"{rate:.0f}", f"{memory:.0f} MB", str(wrong)]


def main(model, trees):
    train, test, vocabulary = labelled("TIB-SID")
    if not model.exists():
        measure(
            *LEXSIEVE, "descriptors", "train", train, "--vocabulary", vocabulary, "--out", model
        )
        measure(sys.executable, HERE / "peers/bonsai.py", "train", train, trees)
    with gzip.open(test) as file:
        rows = list(map(json.loads, file))
    with serving(model) as (port, process):
        connect = partial(Client, port, model.name)
        peer = bonsai(trees)
        with closing(connect()) as client:
            timings = list(speed(client, peer, rows[:TIMED]))
        table(["task", "over HTTP", "peer in process", "times as fast"], timings)
        stages = list(load(connect, process, model, test, rows))
        table(["requests", "a second", "memory", "replies unlike the command line's"], stages)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(*map(Path, sys.argv[1:] or [f"{scratch}/ours", f"{scratch}/peer"]))
