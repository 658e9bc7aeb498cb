"""Documented calls on stored data, with their results as plain JSON values.

`make.py` saves what a release gives for them, and `test_stored_data.py` compares the code with that.
Paths are relative to the archive's root, which must be the working directory.
"""

from pathlib import Path

import lexsieve

ARCHIVE = Path(__file__).with_name("0.1.0.tar.xz")
NODE = "http://opensearch.invalid"  # stands for the address of the node that held the index
ENGINES = ["lucene", "terrier", "smart", "opensearch"]
MODELS = ["best", "single-term", "term-weighting"]
VARIANTS = ["FT", "NP", "PRUNE(0.5)", "RAND(0.5)", "FT+GOLD", "FT+DESC"]
JUDGED = {"topics": "topics.tsv", "qrels": "qrels.txt"}
# A part of the collection, so that statistics counted afresh would differ from the saved ones.
BATCH = "batch.jsonl"


def hits(index, **options):
    found = lexsieve.search(index, "Cracks that grow in the steel of old bridges", **options)
    return [[hit.rank, hit.id, hit.score, hit.descriptors] for hit in found]


def rewritten(documents, variant=None, **options):
    return list(lexsieve.rewrite(documents, variant, **options))


def study(source, out, **settings):
    """Run a study, and give its AP by topic and the lines of its run files."""
    result = lexsieve.run(source, out=out, **settings)
    return {
        "AP": {name: result.by_topic(name, "AP") for name in result.runs},
        "runs": {path.name: _ranking(path) for path in Path(out, "runs").glob("*.run")},
    }


def _ranking(path):
    lines = map(str.split, path.read_text(encoding="utf-8").splitlines())
    return [[topic, document, float(score)] for topic, _, document, _, score, _ in lines]


def assigned(model):
    return {
        row.id: [[d.descriptor, d.label, d.score, d.evidence] for d in row.descriptors]
        for row in lexsieve.assign_descriptors(model, BATCH, top=3)
    }


def rewritten_store():
    return {name: rewritten("store", name) for name in ["FT", "NP", "H+JJ", "PHRASE", "GOLD"]}


def study_of_store():
    return study("store", "from-store", variants=["FT", "NP"], engine="smart", **JUDGED)


def rewritten_by_study(variant):
    return rewritten(BATCH, variant, study="study")


def rewritten_by_tuning():
    return rewritten(BATCH, study="tuned")
