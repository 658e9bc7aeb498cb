"""The peer for tuning: PyTerrier's five-fold search of 20 pairs of k1 and b, on full text alone.

usage: grid_search.py CORPUS.jsonl TOPICS.tsv QRELS OUT
"""

import json
import sys
from pathlib import Path

import pandas as pd
import pyterrier as pt

GRID = {"bm25.k_1": [0.6, 0.9, 1.2, 2.2, 4.0], "bm25.b": [0.25, 0.4, 0.7, 1.0]}

if __name__ == "__main__":
    corpus, topics, qrels, out = sys.argv[1:]
    pt.terrier.set_version("5.11")
    pt.terrier.set_helper_version("0.0.8")
    rows = map(json.loads, Path(corpus).read_text().splitlines())
    indexer = pt.IterDictIndexer(str(Path(out).resolve()))
    index = indexer.index({"docno": row["id"], "text": row["contents"]} for row in rows)
    bm25 = pt.terrier.Retriever(index, wmodel="BM25", controls={"bm25.k_1": 1.2, "bm25.b": 0.75})
    queries = pd.read_csv(topics, sep="\t", names=["qid", "query"], dtype=str, quoting=3)
    queries["query"] = queries["query"].str.replace(r"\W+", " ", regex=True)
    folds = [queries[fold::5] for fold in range(5)]
    print(pt.KFoldGridSearch(bm25, {bm25: GRID}, folds, pt.io.read_qrels(qrels), "map")[1])
