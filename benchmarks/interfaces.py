"""Passes a collection through lexsieve inside another library, as its users do.

usage: interfaces.py rewriter|component CORPUS.jsonl
       interfaces.py assigner CORPUS.jsonl MODEL
"""

import json
import sys


def indexed(stage, rows):
    import pyterrier as pt

    class Counter(pt.Indexer):
        def index(self, documents):
            return sum(1 for _ in documents)

    return (stage >> Counter()).index(rows)


def rewriter(rows):
    from lexsieve.integrations.pyterrier import Rewriter

    return indexed(Rewriter("NP", "contents"), rows)


def assigner(rows, model):
    from lexsieve.integrations.pyterrier import DescriptorAssigner

    return indexed(DescriptorAssigner(model, "contents"), rows)


def component(rows):
    import spacy

    nlp = spacy.blank("en")
    nlp.add_pipe("lexsieve_tagger")
    return sum(len(doc.spans["noun_phrases"]) for doc in nlp.pipe(row["contents"] for row in rows))


if __name__ == "__main__":
    name, path, *model = sys.argv[1:]
    interface = {"rewriter": rewriter, "assigner": assigner, "component": component}[name]
    with open(path) as file:
        print(interface(map(json.loads, file), *model))
