"""Made-up collections of any size, with real grammar and a vocabulary that keeps growing."""

import json

import numpy as np

from harness import collection
from lexsieve.data.readers.documents.reader import read_documents

NEW_WORDS = 0.04  # with Zipf's law for them, the vocabulary grows about as Heaps' law says
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


def real_words():
    documents = read_documents(
        [collection("tib-sid/dev.jsonl.gz"), collection("scifact/corpus.jsonl.gz")]
    )
    return np.array([word for document in documents for word in document.text.split()], object)


def invented(number):
    syllables = []
    while number:
        number, digit = divmod(number, len(SYLLABLES))
        syllables.append(SYLLABLES[digit])
    return "".join(syllables) + "n"


def write_collection(path, words, length=150, descriptors=0):
    """Each document is runs of real text, with some words replaced by invented ones."""
    random, source = np.random.default_rng(0), real_words()
    with open(path, "w") as file:
        for number in range(words // length):
            starts = random.integers(len(source) - 10, size=-(-length // 10))
            text = source[(starts[:, None] + np.arange(10)).ravel()[:length]]
            places = np.flatnonzero(random.random(length) < NEW_WORDS)
            text[places] = [
                invented(rank % 10**9) for rank in random.zipf(1.12, len(places)).tolist()
            ]
            row = {"id": f"d{number}", "contents": " ".join(text)}
            if (
                descriptors
            ):  # each run of text brings its descriptor, some far more often than others
                regions = (starts[:descriptors] // 100 * 2654435761 % 10**6) / 10**6
                row["descriptors"] = sorted(
                    {f"D{rank}" for rank in (10_000 * regions**3).astype(int)}
                )
            print(json.dumps(row), file=file)
    return path


def write_topics(folder, documents, count):
    """Each query is five words of one document, which is the relevant one."""
    with (
        open(documents) as rows,
        open(folder / "topics.tsv", "w") as topics,
        open(folder / "qrels", "w") as qrels,
    ):
        for number, row in zip(range(count), map(json.loads, rows), strict=False):
            print(number, " ".join(row["contents"].split()[3:23:4]), sep="\t", file=topics)
            print(number, 0, row["id"], 1, file=qrels)
    return ["--topics", folder / "topics.tsv", "--qrels", folder / "qrels"]
