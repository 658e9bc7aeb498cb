"""Every interface to the tagger, against en_core_web_sm."""

import json
import sys

from harness import HERE, LEXSIEVE, collection, measure, python_call, typical, write_contents
from synthetic import write_collection


def ten_million_words(folder):
    names = ("tib-sid/dev.jsonl.gz", "tib-sid/train.jsonl.gz", "scifact/corpus.jsonl.gz")
    return write_contents(map(collection, names), folder / "real.jsonl")


def spacy_time(corpus, folder, share):
    """The peer tags a share of the documents, and its time after start-up is scaled by words."""
    lines = corpus.read_text().splitlines(keepends=True)
    part = lines[: int(len(lines) * share)]

    def tag(rows):
        (folder / "part.jsonl").write_text("".join(rows))
        return measure(sys.executable, HERE / "peers/spacy_tags.py", folder / "part.jsonl")

    def words(rows):
        return sum(len(json.loads(row)["contents"].split()) for row in rows)

    start_up, theirs = tag(['{"contents": "Start."}\n']).seconds, tag(part)
    work = (theirs.seconds - start_up) * words(lines) / words(part)
    return theirs._replace(seconds=start_up + work)


def tagging(folder):
    small = write_contents([collection("cacm/cacm.all")], folder / "small.jsonl")
    short = write_collection(folder / "short.jsonl", 2_400_000, 8)
    long = write_collection(folder / "long.jsonl", 2_400_000, 20_000)
    # The share of long documents is two whole batches, so that both of the peer's cores work.
    for label, corpus, share in (
        ("CACM", small, 1),
        ("10 million words", ten_million_words(folder), 0.04),
        ("300,000 documents of 8 words", short, 0.05),
        ("120 documents of 20,000 words", long, 32 / 120),
    ):
        theirs = spacy_time(corpus, folder, share)
        inside = [sys.executable, HERE / "interfaces.py"]
        commands = {
            "rewrite": [*LEXSIEVE, "rewrite", corpus, "--variant", "NP"],
            "rewrite in Python": python_call("rewrite", corpus, "NP"),
            "PyTerrier's Rewriter": [*inside, "rewriter", corpus],
            "the spaCy component": [*inside, "component", corpus],
        }
        yield f"tag, {label}", typical(*LEXSIEVE, "tag", corpus, out=folder / label), theirs
        for name, command in commands.items():
            yield f"{name}, {label}", typical(*command), theirs
