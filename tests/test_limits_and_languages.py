import bz2
import gzip
import resource
import subprocess
from types import SimpleNamespace

import pytest

import lexsieve
from support import LEXSIEVE, SAMPLE_DOCS, SAMPLE_QRELS, SAMPLE_TOPICS, jsonl, package

GERMAN = [
    "Die alten Brücken rosten, weil das Salz in den Beton eindringt.",
    "Ein starker Wind bewegt die lange Brücke über dem Fluss.",
    "Die Bienen finden nach dem Regen den Weg zu ihrem Stock nicht mehr.",
]
FOREIGN = {
    "german": GERMAN,
    "french": ["Les vieux ponts rouillent parce que le sel pénètre dans le béton de la route."] * 2,
    "spanish": ["Los puentes viejos se oxidan porque la sal entra en el hormigón de la carretera."]
    * 2,
    "russian": ["Старые мосты ржавеют, потому что соль проникает в бетон дороги."] * 3,
}
TERSE = [
    "Anker PowerCore 10000 Slim USB-C Black",
    "De'Longhi La Specialista Espresso Maker",
    "Men XL Merino Die Cut Tee",
] * 9


def documents(here, texts):
    return here.write("docs", jsonl(*({"id": n, "text": text} for n, text in enumerate(texts))))


@pytest.mark.parametrize("language", FOREIGN)
def test_a_foreign_collection_is_stopped_with_the_remedy(here, language):
    assert "--tagger de_core_news_sm" in here.refusal(
        "tag", documents(here, FOREIGN[language]), "--out", "store"
    )
    assert not (here / "store").exists()


def test_terse_english_passes_and_a_user_may_insist(here):
    assert len(here.rows("rewrite", documents(here, TERSE), "--variant", "N")) == len(TERSE)
    assert "mostly not English" in here.refusal(
        "rewrite", documents(here, GERMAN), "--variant", "N"
    )
    assert len(here.rows("rewrite", "docs", "--variant", "N", "--tagger", "builtin")) == 3


def test_a_german_pipeline_with_german_analysers(here, engine_options):
    engine_options("terrier")
    study = [
        "run",
        documents(here, GERMAN),
        "--topics",
        here.write("t", "1\tBiene\n"),
        "--qrels",
        here.write("q", "1 0 2 1\n"),
    ]
    assert "mostly not English" in here.refusal(*study)
    options = [
        "--tagger",
        package("de_core_news_sm"),
        "--language",
        "de",
        "--engine",
        "lucene,terrier,smart",
    ]
    runs = here.results(*study, *options, "--variants", "N,JJ")
    assert [run["mean"]["AP"] for run in runs.values()] == [1, 0] * 3
    assert runs["lucene/JJ"]["size"]["words"] == 3


def test_odd_ids_survive_a_study_and_its_run_file(here):
    names = ["NA", "null", "1e5", "007", "7", "a#b", "größe", "x" * 200, "two words", 12]
    here.write("docs", jsonl(*({"id": name, "text": f"topic{n}"} for n, name in enumerate(names))))
    here.write("topics", "".join(f"{n:03}\ttopic{n}\n" for n in range(len(names))))
    here.write("qrels", "".join(f"{n}\t0\t{name}\t1\n" for n, name in enumerate(names)))
    (run,) = here.results(
        "run", "docs", "--topics", "topics", "--qrels", "qrels", "--variants", "FT"
    ).values()
    (again,) = here.results("compare", "lexsieve-out/runs/FT.run", "--qrels", "qrels").values()
    assert run["mean"] == again["mean"]
    assert (run["mean"]["AP"], run["hits"]) == (1, 1)


def test_a_search_teams_spreadsheets(here):
    here.write(
        "docs.csv",
        'Catalogue;;\n\nDescription;SKU;Name\n"Boils water\r\nfast";007;Café kettle\n;;\nHolds tea;7;Cup\n'.encode(
            "cp1252"
        ),
    )
    here.write("queries.csv", "QUERY\nCafé\ntea\n".encode("utf-16"))
    here.write("quepid.csv", "query,docid,rating\ncafé,007,3\nTea,7,1.0\ntea,007,\n")
    (run,) = here.results(
        "run", "docs.csv", "--topics", "queries.csv", "--qrels", "quepid.csv", "--variants", "FT"
    ).values()
    assert (run["mean"]["AP"], len(run["by_topic"])) == (1, 2)


def test_one_document_of_20_mb(here):
    here.write(
        "docs",
        jsonl(
            {"id": "big", "text": "The old bridge sways in strong winds. " * 530_000},
            {"id": "b", "text": "Zinc"},
        ),
    )
    study = [
        "docs",
        "--topics",
        here.write("t", "1\tbridge\n"),
        "--qrels",
        here.write("q", "1 0 big 1\n"),
    ]
    runs = here.results("run", *study, "--variants", "FT,JJ")
    assert [(run["size"]["words"], run["mean"]["AP"]) for run in runs.values()] == [
        (7 * 530_000 + 1, 1),
        (2 * 530_000, 0),
    ]


@pytest.mark.parametrize(
    ("first", "block", "pack", "message"),
    [
        (b"1\t", b"a" * 10**7, gzip.compress, "line 1: a line or record is longer than"),
        (
            b"<DOC><DOCNO>1</DOCNO>",
            b"word\n" * 2 * 10**6,
            gzip.compress,
            "line 1: a line or record is longer than",
        ),
        (b"1\tx\n", (b" " * 99_999 + b"\n") * 100, bz2.compress, "unpacks to over"),
    ],
    ids=["line", "document", "expansion"],
)
def test_past_a_limit_the_refusal_comes_under_a_memory_cap(here, first, block, pack, message):
    here.write("docs", pack(first) + pack(block) * 1000)
    result = subprocess.run(
        [*LEXSIEVE, "tag", "docs", "--out", "store", "--workers", "1"],
        cwd=here.path,
        capture_output=True,
        text=True,
        timeout=120,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (10**9, 10**9)),
    )
    assert (result.returncode, message in result.stderr) == (2, True), result.stderr


def test_work_in_memory_is_refused_where_it_cannot_fit(here, monkeypatch):
    study = {"topics": SAMPLE_TOPICS, "qrels": SAMPLE_QRELS, "out": here / "out"}
    room_for_one = 6 * lexsieve.tag(SAMPLE_DOCS, here / "store").text_bytes()
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(total=room_for_one))
    monkeypatch.setattr("lexsieve.tuning.tune.MAX_SCORES", 100)
    with pytest.raises(lexsieve.LexsieveError, match="--workers 1"):
        lexsieve.run(SAMPLE_DOCS, engine="smart", workers=2, **study)
    with pytest.raises(lexsieve.LexsieveError, match="tune works in memory"):
        lexsieve.tune(SAMPLE_DOCS, **study)
    assert not (here / "out").exists()
    assert lexsieve.run(SAMPLE_DOCS, engine="smart", workers=1, **study).mean("FT", "AP") > 0.5
