"""The peer for descriptors: Omikuji Bonsai over tf-idf, with training and use as two commands.

usage: bonsai.py train|assign DOCS.jsonl.gz MODEL
"""

import gzip
import json
import pickle
import sys
from pathlib import Path

import omikuji
from sklearn.feature_extraction.text import TfidfVectorizer


def train(rows, texts, folder):
    names = sorted({name for row in rows for name in row["descriptors"]})
    numbers = {name: str(number) for number, name in enumerate(names)}
    vectorizer = TfidfVectorizer(sublinear_tf=True, min_df=2)
    vectors = vectorizer.fit_transform(texts).sorted_indices()
    lines = [
        ",".join(numbers[name] for name in row["descriptors"])
        + "".join(map(" {}:{:.4f}".format, vector.indices.tolist(), vector.data.tolist()))
        for row, vector in zip(rows, vectors, strict=True)
        if row["descriptors"] and vector.nnz
    ]
    folder.mkdir()
    header = f"{len(lines)} {vectors.shape[1]} {len(names)}"
    (folder / "examples").write_text("\n".join([header, *lines]))
    bonsai = omikuji.Model.default_hyper_param()
    bonsai.cluster_k, bonsai.max_depth, bonsai.cluster_balanced = 100, 3, False
    omikuji.Model.train_on_data(str(folder / "examples"), bonsai).save(str(folder / "trees"))
    (folder / "words").write_bytes(pickle.dumps((names, vectorizer)))


def assign(rows, texts, folder):
    names, vectorizer = pickle.loads((folder / "words").read_bytes())
    model = omikuji.Model.load(str(folder / "trees"))
    for row, vector in zip(rows, vectorizer.transform(texts), strict=True):
        features = list(zip(vector.indices.tolist(), vector.data.tolist(), strict=True))
        print(row["id"], *(names[number] for number, _ in model.predict(features, top_k=10)))


if __name__ == "__main__":
    command, path, model = sys.argv[1:]
    with gzip.open(path) as file:
        rows = list(map(json.loads, file))
    texts = [f"{row['title']} {row['text']}" for row in rows]
    {"train": train, "assign": assign}[command](rows, texts, Path(model))
