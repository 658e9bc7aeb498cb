"""What variants save under a team's own OpenSearch set-up, in bytes and in time.

usage: shipping.py      (needs LEXSIEVE_OPENSEARCH_URL, and `make key-models`)
"""

import json
import os
import tempfile
from pathlib import Path

import lexsieve
from harness import JUDGED, held_out_study, table

TEXT = {"type": "text", "analyzer": "english"}
MAPPING = {"dynamic": False, "properties": {"title": TEXT, "text": TEXT}}
FIELDS = {"MedQuAD": ["title", "text"], "AILA": ["text"]}
VARIANTS = ["FT", "NP", "KEY", "KEY(0.4)"]


def rows_of(name, url, folder):
    template = {
        "multi_match": {"query": "{{query}}", "type": "most_fields", "fields": FIELDS[name]}
    }
    files = {"mapping": folder / "mapping.json", "query_template": folder / "query.json"}
    for path, body in zip(files.values(), (MAPPING, template), strict=True):
        path.write_text(json.dumps(body))
    study = held_out_study(name, JUDGED[name]) | files | {"out": folder / "out"}
    result = lexsieve.run(engine="opensearch", url=url, variants=VARIANTS, latency=True, **study)
    whole = result.runs["FT"].size
    for variant, run in result.runs.items():
        yield [
            f"{name}, {variant}",
            f"{result.mean(variant, 'AP'):.3f}",
            f"{run.size.index_bytes / 1e6:.1f}",
            f"{run.size.index_bytes / whole.index_bytes:.0%}",
            f"{run.size.postings_bytes / whole.postings_bytes:.0%}",
            *(f"{each:.1f}" for each in vars(run.cost).values()),
        ]


if __name__ == "__main__":
    rows = []
    for collection in FIELDS:
        with tempfile.TemporaryDirectory() as scratch:
            rows += rows_of(collection, os.environ["LEXSIEVE_OPENSEARCH_URL"], Path(scratch))
    table(["run", "AP", "MB", "of FT", "postings' bytes", "index s", "p50 ms", "p95 ms"], rows)
