"""Write the archive of what a release stores, and of the results that it gets from that.

    git worktree add ../release 52290bd
    PYTHONPATH=../release/plugin:tests python -m stored.make

This needs Terrier's jars, and `opensearch` on the PATH.
"""

import contextlib
import json
import lzma
import shutil
import sys
import tarfile
import tempfile
from pathlib import Path

import xxhash

import lexsieve
from servers import opensearch_node, proxy
from stored import calls

RELEASE = Path(lexsieve.__file__).parents[2]
TOPICS = 40
TERM_BANK = """\
descriptor,label,unit,and_unit,score
spans,Road spans,bridge/STEM,,0.9
decay,Material decay,cracks,steel,0.8
sound,Unwanted sound,title: noise,,
power,Electric power,batteries/NGS,,0.95
"""


def write_inputs():
    documents = (RELEASE / "indexes/sample.jsonl").read_text().splitlines(keepends=True)
    topics = (RELEASE / "topics/sample.tsv").read_text().splitlines(keepends=True)[:TOPICS]
    qrels = (RELEASE / "qrels/sample.txt").read_text().splitlines(keepends=True)
    Path("documents.jsonl").write_text("".join(documents))
    Path(calls.BATCH).write_text("".join(documents[::4]))
    Path("topics.tsv").write_text("".join(topics))
    Path("qrels.txt").write_text("".join(line for line in qrels if int(line.split()[0]) <= TOPICS))
    Path("bank.csv").write_text(TERM_BANK)


def write_indexes():
    """Build an index with each engine, record the requests that built OpenSearch's, and search."""
    requests = []

    def record(request, body, forward):
        if request.command == "PUT" or "/_bulk" in request.path:
            requests.append([request.command, request.path, body.decode()])
        return forward(body)

    with opensearch_node(shutil.which("opensearch")) as node, proxy(node, record) as url:
        settings = {"variants": "NP+GOLD", "engine": calls.ENGINES, "url": url, **calls.JUDGED}
        lexsieve.run("documents.jsonl", out="engines", **settings)
        for engine in calls.ENGINES:
            shutil.copytree(f"engines/indexes/{engine}/NP+GOLD", f"indexes/{engine}")
        hits = {engine: calls.hits(f"indexes/{engine}") for engine in calls.ENGINES}
    shutil.rmtree("engines")
    for manifest in Path("indexes").glob("*/lexsieve.json"):
        manifest.write_text(manifest.read_text().replace(url, calls.NODE))
    Path("opensearch-requests.json").write_text(json.dumps(requests))
    remove_own_path(Path("indexes/terrier/data.properties"))
    return hits


def remove_own_path(properties):
    """Remove the comment in which Terrier names its folder, and update the file's digest."""
    before = properties.read_bytes()
    after = b"".join(line for line in before.splitlines(True) if not line.startswith(b"#"))
    properties.write_bytes(after)
    manifest = properties.with_name("lexsieve.json")
    old_digest, new_digest = map(xxhash.xxh3_64_hexdigest, (before, after))
    manifest.write_text(manifest.read_text().replace(old_digest, new_digest))


def write_data():
    """Fill the working directory, and give the expected results."""
    write_inputs()
    lexsieve.tag("documents.jsonl", "store")
    for kind in calls.MODELS:
        lexsieve.train_descriptors("documents.jsonl", f"models/{kind}", model=kind)
    lexsieve.tune("documents.jsonl", out="tuned", max_size=0.5, **calls.JUDGED)
    study = {"variants": calls.VARIANTS, "descriptor_model": "bank.csv", "rewrite_fields": "text"}
    expected = {
        "indexes": write_indexes(),
        "models": {kind: calls.assigned(f"models/{kind}") for kind in calls.MODELS},
        "store rewritten": calls.rewritten_store(),
        "store studied": calls.study_of_store(),
        "study": calls.study("documents.jsonl", "study", **study, **calls.JUDGED),
        "study rewrites": {name: calls.rewritten_by_study(name) for name in calls.VARIANTS},
        "tuned rerun": calls.study("tuned/study.toml", "again"),
        "tuned rewrites": calls.rewritten_by_tuning(),
        "tuned hits": calls.hits(*Path("tuned/indexes").iterdir()),
    }
    shutil.rmtree("from-store")
    shutil.rmtree("again")
    return expected


def without_owner(member):
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


def main():
    assert lexsieve.__version__ == "0.1.0", "put the release on PYTHONPATH"
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        Path("expected.json").write_text(json.dumps(write_data()))
        with tarfile.open(calls.ARCHIVE, "w:xz") as archive:
            archive.add(".", filter=without_owner)
    content = lzma.decompress(calls.ARCHIVE.read_bytes())
    for local in (folder, RELEASE, sys.prefix):
        assert str(local).encode() not in content, f"the archive names {local}"


if __name__ == "__main__":
    main()
