import json
import shutil
import sys

import pytest

from lexsieve.experiment.study import DEFAULT_VARIANTS
from support import JUDGED, ROOT, SAMPLE, SAMPLE_DOCS, SAMPLE_QRELS, SAMPLE_TOPICS, jsonl


def written(folder, pattern):
    return {path: path.stat().st_mtime_ns for path in folder.glob(pattern)}


def test_demo_prints_the_table_and_writes_the_files(here):
    result = here.lexsieve("demo", PATH="", JAVA_HOME="/nowhere")
    header = "run bytes % bytes P@10 R@1000 AP nDCG@10 DFI"
    lines = result.stdout.splitlines()
    assert lines[3].split() == header.split()
    assert [line.split()[0] for line in lines[5:14]] == list(DEFAULT_VARIANTS)
    assert len({line.split()[-1] for line in lines[5:14]}) == 9
    assert max(map(len, lines)) <= 100
    assert "model-labelled" in result.stderr
    for name in ("runs/FT+NP.run", "indexes/VB/segments_1", "report.html", "study.toml"):
        assert (here / "lexsieve-out" / name).exists()


def test_sizes(here):
    here.write("docs.tsv", "a\tThe red dogs chased a dog.\nb\t\nc\tOld cats sleep!\n")
    here.write("topics.tsv", "1\tdog\n")
    here.write("qrels", "1 0 a 1\n")
    runs = here.results(
        "run", "docs.tsv", "--topics", "topics.tsv", "--qrels", "qrels", "--variants", "FT,2*N,CD"
    )
    sizes = [[run["size"][key] for key in ("words", "postings", "empty")] for run in runs.values()]
    assert sizes == [[9, 6, 1], [6, 2, 1], [0, 0, 3]]
    files = [
        path for path in (here / "lexsieve-out/indexes/FT").iterdir() if "lexsieve" not in path.name
    ]
    assert runs["FT"]["size"]["index_bytes"] == sum(path.stat().st_size for path in files)
    assert runs["CD"]["by_topic"]["1"]["DFI"] == 1001


def test_a_second_run_reuses_what_is_still_valid(here):
    out = here / "lexsieve-out"
    first = here.results("run", *SAMPLE, "--variants", "FT,NP")
    stored, indexed, ran = (written(out, p) for p in ("store/*.npz", "indexes/*/_0*", "runs/*"))
    second = here.results("run", *SAMPLE, "--variants", "FT,NP,H")
    assert [second[name]["mean"] for name in first] == [run["mean"] for run in first.values()]
    assert (stored | indexed | ran).items() <= written(out, "**/*").items()

    tuned = here.results("run", *SAMPLE, "--variants", "FT", "--k1", "3", "--b", "1")
    assert indexed.items() <= written(out, "**/*").items()
    assert tuned["FT"]["mean"] != first["FT"]["mean"]

    unstemmed = here.results(
        "run", *SAMPLE, "--variants", "FT", "--stemmer", "none", "--stopwords", "none"
    )
    assert unstemmed["FT"]["size"]["postings"] > first["FT"]["size"]["postings"]

    here.write("fewer.jsonl", "".join(SAMPLE_DOCS.read_text().splitlines(True)[:30]))
    fewer = here.lexsieve("run", "fewer.jsonl", *JUDGED, "--variants", "FT", "--format", "json")
    assert json.loads(fewer.stdout)["runs"]["FT"]["size"]["words"] < first["FT"]["size"]["words"]
    assert "judged documents are not in the collection" in fewer.stderr


def test_the_study_file_and_a_store_repeat_the_study(here):
    options = ["--variants", "2*ft+h,N", "--model", "qld", "--mu", "50", "-m", "RR", "--depth", "5"]
    first = here.results("run", *SAMPLE, *options, "--out", "a")
    assert here.results("run", "a/study.toml", "--out", "b") == first
    assert (
        here.results("run", "a/store", *JUDGED, *options, "--out", "c", "--workers", "1") == first
    )
    assert len({(here / out / "runs/2xFT+H.run").read_bytes() for out in "abc"}) == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.jsonl", *JUDGED], "missing.jsonl: no such file"),
        (["bad.jsonl", *JUDGED], "bad.jsonl, line 61: not valid JSON"),
        ([SAMPLE_DOCS, "--topics", "other.tsv", "--qrels", SAMPLE_QRELS], "share no topic id"),
        (["other.tsv", *JUDGED], "no document that"),
        ([SAMPLE_DOCS, "--topics", SAMPLE_TOPICS, "-m", "AP"], "Give --qrels"),
        ([*SAMPLE, "--variants", "FT,NOUNS"], "unknown variant 'NOUNS'"),
        ([*SAMPLE, "-m", "Awesomeness"], "unknown measure"),
        ([*SAMPLE, "--model", "bm26"], "Did you mean bm25"),
        ([*SAMPLE, "--model", "tfidf", "--k1", "2"], "has no k1"),
        ([*SAMPLE, "--rewrite-fields", "body"], "no document has the field 'body'"),
        (["--dataset", "no/such"], "no such dataset"),
        (["bad.toml"], "bad.toml: unknown setting 'variant'. Did you mean variants?"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_bad_input_gets_one_message_and_leaves_nothing(here, arguments, message):
    here.write("bad.jsonl", SAMPLE_DOCS.read_text() + "{oops\n")
    here.write("other.tsv", "999\tsomething else\n")
    here.write("bad.toml", 'variant = ["FT"]')
    assert message in here.refusal("run", *arguments)
    assert not (here / "lexsieve-out").exists()


def test_a_users_files_in_out_are_never_lost(here):
    mine = here.write("out/runs/FT.run", "my own run")
    assert "did not make this" in here.refusal("run", *SAMPLE, "--out", "out")
    mine = mine.rename(here / "out/runs/mine.run")
    here.lexsieve("run", *SAMPLE, "--variants", "FT", "--out", "out")
    here.write("out/unjudged.csv", "an afternoon of judging")
    here.lexsieve("run", *SAMPLE, "--variants", "FT", "--out", "out")
    assert mine.read_text() == "my own run"
    assert (here / "out/unjudged.edited-1.csv").read_text() == "an afternoon of judging"


def test_search_agrees_with_the_run(here):
    here.lexsieve("run", *SAMPLE, "--variants", "NP", "--model", "tfidf")
    found = here.lexsieve(
        "search", "lexsieve-out/indexes/NP", "recycling plastic waste", "--hits", "3"
    ).stdout
    run = [line.split() for line in (here / "lexsieve-out/runs/NP.run").read_text().splitlines()]
    expected = [
        f"{rank}\t{doc}\t{float(score):.4f}"
        for topic, _, doc, rank, score, _ in run
        if topic == "8"
    ]
    assert found.splitlines() == expected[:3]
    assert "not a lexsieve index" in here.refusal("search", ".", "x")


def test_rewrite_reads_stdin(here):
    rows = here.rows(
        "rewrite", "-", "--variant", "n", stdin=jsonl({"id": 1, "text": "The dogs barked."})
    )
    assert rows == [{"id": "1", "contents": "dogs"}]
    misspelt = ["rewrite", "-", "--variant", "N", "--rewrite-fields", "txt"]
    assert "no document has the field 'txt'" in here.refusal(*misspelt, stdin="1\tDogs bark.\n")


def test_the_python_call_needs_no_guard_and_loads_no_heavy_package(here):
    output = here.python(
        f"""
import sys, lexsieve
result = lexsieve.run({str(SAMPLE_DOCS)!r}, topics={str(SAMPLE_TOPICS)!r}, qrels={str(SAMPLE_QRELS)!r}, variants="FT,N")
print(result.mean("FT", "AP") > result.mean("N", "AP") > 0)
print({{"torch", "pyserini", "jpype", "spacy"}} & set(sys.modules))
"""
    )
    assert output == "True\nset()\n"


def test_help_imports_neither_numpy_nor_spacy(here):
    imports = here.command([sys.executable, "-X", "importtime", "-m", "lexsieve", "--help"]).stderr
    modules = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "cyclopts" in modules
    assert not {"numpy", "spacy"} & modules


def test_the_demo_runs_from_a_wheel(here):
    here.command(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", ".", ROOT]
    )
    shutil.unpack_archive(next(here.path.glob("*.whl")), here / "site", "zip")
    script = "import lexsieve\nprint(lexsieve.__file__, len(lexsieve.demo().runs))"
    assert (
        here.python(script, PYTHONPATH=str(here / "site"))
        == f"{here / 'site/lexsieve/__init__.py'} 9\n"
    )


def test_anserini_searches_our_index_to_the_same_ranking(here):
    """With the searcher that pyserini's LuceneSearcher wraps."""
    here.lexsieve("run", *SAMPLE, "--variants", "NP")
    theirs = here.python(
        """
from jpype import JClass
from lexsieve.engines.jvm.bridge import start_java
from lexsieve.engines.lucene.engine import anserini_jar
start_java([str(anserini_jar())])
for hit in JClass("io.anserini.search.SimpleSearcher")("lexsieve-out/indexes/NP").search("recycling plastic waste", 9):
    print("hit", hit.docid, hit.score)
"""
    )
    rows = map(str.split, (here / "lexsieve-out/runs/NP.run").read_text().splitlines())
    ours = {row[2]: float(row[4]) for row in rows if row[0] == "8"}
    hits = (line.split()[1:] for line in theirs.splitlines() if line.startswith("hit"))
    assert {doc: float(score) for doc, score in hits} == pytest.approx(ours, abs=2e-4)
