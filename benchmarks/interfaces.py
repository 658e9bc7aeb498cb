"""Finds a collection's noun phrases through one of the Python interfaces.

usage: interfaces.py python|pyterrier|spacy CORPUS.jsonl
"""

import json
import sys


def through_python(path, rows):
    import lexsieve

    return sum(1 for _ in lexsieve.rewrite(path, "NP"))


def through_pyterrier(path, rows):
    import pyterrier as pt

    from lexsieve.integrations.pyterrier import Rewriter

    class Counter(pt.Indexer):
        def index(self, documents):
            return sum(1 for _ in documents)

    return (Rewriter("NP", "contents") >> Counter()).index(rows)


def through_spacy(path, rows):
    import spacy

    nlp = spacy.blank("en")
    nlp.add_pipe("lexsieve_tagger")
    return sum(len(doc.spans["noun_phrases"]) for doc in nlp.pipe(row["contents"] for row in rows))


if __name__ == "__main__":
    name, path = sys.argv[1:]
    with open(path) as file:
        print(
            {"python": through_python, "pyterrier": through_pyterrier, "spacy": through_spacy}[
                name
            ](path, map(json.loads, file))
        )
