"""The seven-variant study as a user scripts it with spaCy and each engine's own library.

usage: scripted_study.py terrier|smart|opensearch CORPUS.jsonl TOPICS.tsv QRELS OUT [URL]
"""

import json
import sys
import uuid
from pathlib import Path

import ir_measures
import pandas as pd
import spacy

TAGS = {"N": "NN", "JJ": "JJ", "RB": "RB", "VB": "VB"}
DEPTH = 1000


def variants_of(doc):
    chunks = " ".join(map(str, doc.noun_chunks))
    words = {
        name: " ".join(str(t) for t in doc if t.tag_.startswith(tag)) for name, tag in TAGS.items()
    }
    return {"FT": doc.text, "FT+NP": f"{doc.text} {chunks}", "NP": chunks, **words}


def terrier(texts, queries, folder):
    import pyterrier as pt  # only after tagging, as a process with a JVM cannot fork

    if not pt.java.started():
        pt.terrier.set_version("5.11")
        pt.terrier.set_helper_version("0.0.8")
    documents = ({"docno": docno, "text": text} for docno, text in texts.items())
    index = pt.IterDictIndexer(str(folder)).index(documents)
    plain = queries.assign(query=queries["query"].str.replace(r"\W+", " ", regex=True))
    run = pt.terrier.Retriever(index, wmodel="BM25")(plain)
    return run.rename(columns={"qid": "query_id", "docno": "doc_id"})


def smart(texts, queries, folder):
    from sklearn.feature_extraction.text import TfidfVectorizer

    vectorizer = TfidfVectorizer(sublinear_tf=True, stop_words="english")
    documents = vectorizer.fit_transform(texts)
    run = {}
    for qid, row in zip(
        queries["qid"], vectorizer.transform(queries["query"]) @ documents.T, strict=True
    ):
        best = row.data.argsort()[-DEPTH:]
        run[qid] = dict(zip(texts.index[row.indices[best]], row.data[best].tolist(), strict=True))
    return run


def opensearch(texts, queries, folder, url):
    from opensearchpy import OpenSearch, helpers

    client, index = OpenSearch(url, timeout=300), f"lexsieve-peer-{uuid.uuid4().hex}"
    mappings = {"properties": {"text": {"type": "text", "analyzer": "english"}}}
    client.indices.create(index=index, body={"mappings": mappings})
    try:
        helpers.bulk(client, ({"_index": index, "_id": d, "text": t} for d, t in texts.items()))
        client.indices.refresh(index=index)
        run = {}
        for qid, query in zip(queries["qid"], queries["query"], strict=True):
            body = {"query": {"match": {"text": query}}, "size": DEPTH, "_source": False}
            hits = client.search(index=index, body=body)["hits"]["hits"]
            run[qid] = {hit["_id"]: hit["_score"] for hit in hits}
        return run
    finally:
        client.indices.delete(index=index)


def main(engine, corpus, topics, qrels, out, *url):
    rows = [json.loads(line) for line in Path(corpus).read_text().splitlines()]
    nlp = spacy.load("en_core_web_sm", exclude=["ner", "lemmatizer"])
    docs = nlp.pipe((row["contents"] for row in rows), batch_size=16, n_process=2)
    variants = pd.DataFrame(map(variants_of, docs), [row["id"] for row in rows])
    queries = pd.read_csv(topics, sep="\t", names=["qid", "query"], dtype=str, quoting=3)
    judge = ir_measures.evaluator(
        [ir_measures.AP, ir_measures.nDCG @ 10], ir_measures.read_trec_qrels(qrels)
    )
    search = {"terrier": terrier, "smart": smart, "opensearch": opensearch}[engine]
    for name, texts in variants.items():
        print(name, judge.calc_aggregate(search(texts, queries, Path(out, name).resolve(), *url)))


if __name__ == "__main__":
    main(*sys.argv[1:])
