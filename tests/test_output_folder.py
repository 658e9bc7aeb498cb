"""Nothing in `--out` is lost, and nothing there passes for current when it is not."""

import csv
import json

import pytest

from support import JUDGED, SAMPLE, SAMPLE_DOCS, SAMPLE_QRELS, SAMPLE_TOPICS, jsonl

SMART = ["--engine", "smart"]


@pytest.fixture
def docs(here):
    for row in map(json.loads, SAMPLE_DOCS.read_text().splitlines()):
        here.write(f"docs/{'more/' * row['id'].endswith('0')}{row['id']}.txt", row["text"])
    return here / "docs"


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.parametrize("out", ["docs", "docs/more"])
@pytest.mark.parametrize("command", [["tag"], ["run", *JUDGED, *SMART]], ids=["tag", "run"])
def test_out_may_not_hide_documents(here, docs, command, out):
    before = sorted(docs.rglob("*"))
    assert "holds the documents" in here.refusal(*command, "docs", "--out", out)
    assert sorted(docs.rglob("*")) == before


def test_a_store_may_not_hide_other_files(here, docs):
    assert "other files" in here.refusal("tag", SAMPLE_DOCS, "--out", "docs")


def test_out_inside_the_documents_is_never_read(here, docs):
    study = ["run", "docs", *JUDGED, *SMART, "--variants", "FT", "--out", "docs/results"]
    first = here.results(*study)
    assert first["FT"]["size"]["documents"] == 60
    assert here.results(*study) == first
    for manifest in docs.rglob("lexsieve.json"):  # as a run that was killed early leaves it
        manifest.unlink()
    assert len(here.rows("rewrite", "docs", "--variant", "FT")) == 60


def test_what_other_documents_or_settings_made_is_removed(here, charts):
    out = here / "lexsieve-out"
    here.lexsieve("run", *SAMPLE, *SMART, "--variants", "FT,NP,N", "--pdf")
    here.lexsieve("run", *SAMPLE, *SMART, "--variants", "FT,JJ")
    assert names(out / "runs") == ["FT.run", "JJ.run", "N.run", "NP.run"]
    assert names(out / "charts") == ["precision-recall.svg", "size.svg"]

    here.write("lexsieve-out/runs/N.run", "my own edit")
    here.lexsieve("run", *SAMPLE, *SMART, "--variants", "FT", "--model", "nnn.nnn")
    assert names(out / "runs") == ["FT.run", "N.edited-1.run"]
    assert names(out / "indexes") == ["FT", "JJ", "N", "NP"]

    here.write("fewer.jsonl", "".join(SAMPLE_DOCS.read_text().splitlines(True)[:30]))
    assert (
        "indexes/NP"
        in here.lexsieve("run", "fewer.jsonl", *JUDGED, *SMART, "--variants", "FT").stderr
    )
    assert names(out / "indexes") == ["FT"]


def test_run_does_not_replace_a_tuned_study(here):
    here.write("topics", "".join(SAMPLE_TOPICS.read_text().splitlines(True)[:16]))
    here.lexsieve("tune", SAMPLE_DOCS, "--topics", "topics", "--qrels", SAMPLE_QRELS)
    shipped = here.rows("rewrite", SAMPLE_DOCS, "--study", "lexsieve-out")
    assert "tune fitted" in here.refusal("run", *SAMPLE, *SMART, "--variants", "N")
    assert "Fitted: " in here.lexsieve("run", "lexsieve-out/study.toml", "-m", "RR").stdout
    assert here.rows("rewrite", SAMPLE_DOCS, "--study", "lexsieve-out") == shipped
    assert (here / "lexsieve-out/runs/tuned.run").exists()


def test_a_graded_unjudged_csv_stays_where_it_is(here):
    study = ["run", *SAMPLE, *SMART, "--variants", "FT,N"]
    before = here.results(*study)
    path = here / "lexsieve-out/unjudged.csv"
    header, first, *others = csv.reader(path.read_text().splitlines())
    first[header.index("grade")] = "1"
    with path.open("w") as file:
        csv.writer(file).writerows([header, first, *others])
    graded = path.read_bytes()
    for _ in range(2):
        assert (
            here.results(*study, "--qrels", path)["FT"]["mean"]["P@10"]
            > before["FT"]["mean"]["P@10"]
        )
        assert path.read_bytes() == graded
    assert len((here / "lexsieve-out/unjudged-2.csv").read_text().splitlines()) == 1 + len(others)


@pytest.mark.parametrize("variant", ["N", "PRUNE(0.5)"])
@pytest.mark.parametrize("format", ["jsonl", "bulk"])
def test_every_row_of_a_feed_comes_out(here, format, variant):
    texts = ["A red kettle.", "A red kettle.", "A red kettle.", "A blue kettle."]
    here.write(
        "feed", jsonl(*({"id": "p", "text": text, "price": n // 2} for n, text in enumerate(texts)))
    )
    engine = SMART if "PRUNE" in variant else []
    rows = here.rows("rewrite", "feed", "--variant", variant, "--format", format, *engine)
    assert [row["price"] for row in rows if "index" not in row] == [0, 0, 1, 1]


def test_a_deep_run_is_scored_in_parts_to_the_same_values(here):
    here.write(
        "docs",
        jsonl(
            *({"id": f"d{n}", "text": "common " * (n % 9 + 1) + f"w{n % 50}"} for n in range(1000))
        ),
    )
    here.write("topics", "".join(f"{n}\tcommon w{n % 50}\n" for n in range(450)))
    here.write(
        "qrels", "".join(f"{n} 0 d{(n * step) % 1000} 1\n" for n in range(450) for step in (1, 7))
    )
    measures = ["-m", "AP", "-m", "Rprec", "-m", "NumRet", "--qrels", "qrels"]
    study = here.results(
        "run",
        "docs",
        "--topics",
        "topics",
        *SMART,
        "--model",
        "nnc.nnc",
        "--variants",
        "FT",
        *measures,
    )
    run = here / "lexsieve-out/runs/FT.run"
    assert run.stat().st_size > 1 << 23
    assert study["FT"]["mean"]["NumRet"] == 450_000
    assert study["FT"]["by_topic"] == here.results("compare", run, *measures)["FT.run"]["by_topic"]
