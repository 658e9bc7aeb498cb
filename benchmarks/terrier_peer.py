"""The peer for Terrier: the seven-variant study as a user scripts it with spaCy and PyTerrier.

usage: terrier_peer.py CORPUS.jsonl TOPICS.tsv QRELS OUT
"""

import json
import sys
from pathlib import Path

import pandas as pd
import spacy

TAGS = {"N": "NN", "JJ": "JJ", "RB": "RB", "VB": "VB"}


def variants_of(doc):
    chunks = " ".join(map(str, doc.noun_chunks))
    words = {
        name: " ".join(str(t) for t in doc if t.tag_.startswith(tag)) for name, tag in TAGS.items()
    }
    return {"FT": doc.text, "FT+NP": f"{doc.text} {chunks}", "NP": chunks, **words}


def main(corpus, topics, qrels, out):
    rows = [json.loads(line) for line in Path(corpus).read_text().splitlines()]
    nlp = spacy.load("en_core_web_sm", exclude=["ner", "lemmatizer"])
    docs = nlp.pipe((row["contents"] for row in rows), batch_size=16, n_process=2)
    texts = pd.DataFrame(map(variants_of, docs), [row["id"] for row in rows])

    import pyterrier as pt  # only now, as a process with a JVM cannot fork

    pt.terrier.set_version("5.11")
    pt.terrier.set_helper_version("0.0.8")
    retrievers = []
    for name, column in texts.items():
        indexer = pt.IterDictIndexer(str(Path(out, name).resolve()))
        index = indexer.index({"docno": docno, "text": text} for docno, text in column.items())
        retrievers.append(pt.terrier.Retriever(index, wmodel="BM25"))
    queries = pd.read_csv(topics, sep="\t", names=["qid", "query"], dtype=str, quoting=3)
    queries["query"] = queries["query"].str.replace(r"\W+", " ", regex=True)
    print(
        pt.Experiment(
            retrievers, queries, pt.io.read_qrels(qrels), ["map", "ndcg_cut_10"], names=list(texts)
        )
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
