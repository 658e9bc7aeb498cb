"""One conformance suite for every engine, then what is particular to Terrier and SMART."""

import json
import math
import os
import sys
from itertools import product

import pytest

import lexsieve
from lexsieve.engines.registry import BUILT_IN as ENGINES
from support import SAMPLE, jsonl, page_data

LONG_ID, LONG_WORD = "x" * 199 + "é", "pneumonoultramicroscopicsilicovolcanoconiosis"
MANY_WORDS = " ".join(
    "w" + "".join(letters) for letters in product("bcdfgh", "aeiou", "klmnprtvz", "aeiou", "bd")
)
DOCUMENTS = {
    "007": "Red apples",
    "7": "",
    "NA": "Green pears and green plums",
    "a b#1": "Steel bridges",
    LONG_ID: LONG_WORD,
    "near": LONG_WORD[:-4] + "x",
    "many": MANY_WORDS,
    **{f"tie{number}": "Wooden boats" for number in (2, 4, 1, 3)},
    **{f"other{number}": "Zinc" for number in range(10)},
}
QUERIES = {
    "apple": ("apple", ["007"]),
    "space": ("bridge", ["a%20b#1"]),
    "long": (LONG_WORD, [LONG_ID]),
    "nothing": ("zebra", []),
    "stop": ("the of and", []),
    "syntax": ('-pears^0 AND NOT (title:"x* #combine( {a} ~2 \\ applypipeline:off', ["NA"]),
    "marks": ("?!", []),
    "wordy": (MANY_WORDS, ["many"]),
    "ties": ("boats", ["tie4", "tie2", "tie1"]),
}


def rankings(path):
    found = {}
    for topic, _, doc, *_ in map(str.split, path.read_text().splitlines()):
        found.setdefault(topic, []).append(doc)
    return found


@pytest.mark.parametrize("engine", ENGINES)
def test_conformance(here, engine_options, engine):
    assert len(MANY_WORDS.split()) > 2000
    here.write(
        "docs",
        jsonl(
            *(
                {"id": name, "text": text, "descriptors": ["a b"]}
                for name, text in DOCUMENTS.items()
            )
        ),
    )
    here.write("topics", "".join(f"{topic}\t{query}\n" for topic, (query, _) in QUERIES.items()))
    here.write("qrels", "qid\tdoc\tgrade\n" + "".join(f"{topic}\ta b#1\t1\n" for topic in QUERIES))
    study = [
        "docs",
        "--topics",
        "topics",
        "--qrels",
        "qrels",
        "--depth",
        "3",
        *engine_options(engine),
    ]
    runs = here.results("run", *study, "--variants", "FT,2*FT,N-N,FT+GOLD")

    assert rankings(here / "lexsieve-out/runs/FT.run") == {
        topic: docs for topic, (_, docs) in QUERIES.items() if docs
    }
    assert runs["FT"]["by_topic"]["space"]["AP"] == 1
    once, twice, nothing = (runs[name]["size"] for name in ("FT", "2*FT", "N-N"))
    assert once["postings"] == twice["postings"] == 2 + 3 + 2 + 1 + 1 + 2700 + 8 + 10
    assert (twice["words"], once["empty"]) == (2 * once["words"], 1)
    assert (nothing["postings"], nothing["empty"], runs["N-N"]["hits"]) == (0, len(DOCUMENTS), 0)
    assert nothing["index_bytes"] < once["index_bytes"]
    assert here.results("run", *study, "--variants", "FT,2*FT,N-N,FT+GOLD") == runs
    (hit,) = lexsieve.search(here / "lexsieve-out/indexes/FT+GOLD", "bridges", descriptors=["a b"])
    assert (hit.id, hit.descriptors) == ("a b#1", {"a b": "a b"})


@pytest.mark.parametrize(
    ("model", "published"), [("BM25", 0.2965), ("TF_IDF", 0.2909), ("PL2", 0.2763)]
)
def test_terriers_published_figures(here, engine_options, kept_study, model, published):
    runs = here.results(
        "run",
        *kept_study("Vaswani"),
        "--variants",
        "FT",
        *engine_options("terrier"),
        "--model",
        model,
    )
    assert runs["FT"]["mean"]["AP"] == pytest.approx(published, abs=0.002)


def test_engines_side_by_side_and_the_index_in_plain_pyterrier(here, engine_options):
    engine_options("terrier")
    options = [
        "--engine",
        "lucene,terrier,smart",
        "--model",
        "DPH,atc.atc",
        "--k1",
        "2",
        "--variants",
        "FT,NP,RB",
    ]
    text = " ".join(here.lexsieve("run", *SAMPLE, *options).stdout.split())
    assert "terrier/NP" in text
    assert "rank the same by AP on every engine" in text or "rank the variants differently" in text
    assert text.count("Verdict:") == 3
    assert len(list((here / "lexsieve-out/store").glob("*.tags.npz"))) == 1
    theirs = here.python(
        """
import pyterrier as pt
pt.terrier.set_version("5.11")
pt.terrier.set_helper_version("0.0.8")
retriever = pt.terrier.Retriever("./lexsieve-out/indexes/terrier/NP", wmodel="DPH")
print(retriever.search("recycling plastic waste").docno.tolist())
"""
    )
    assert theirs.splitlines()[-1] == str(rankings(here / "lexsieve-out/runs/terrier/NP.run")["8"])


def test_a_missing_jar_or_extra_names_the_command(here, monkeypatch):
    for name in ("HOME", "PYTERRIER_HOME"):
        monkeypatch.setenv(name, str(here.path))
    assert "mvn dependency:get" in here.refusal("run", *SAMPLE, "--engine", "terrier")
    here.write("hidden/opensearchpy.py", "raise ImportError")
    path = os.pathsep.join(["hidden", *sys.path])
    assert "pip install opensearch-py" in here.refusal(
        "run", *SAMPLE, "--engine", "opensearch", PYTHONPATH=path
    )


LOG2, LOG4, L2, L3 = math.log(2), math.log(4), 1 + math.log(2), 1 + math.log(3)
QUERY_NORM = math.hypot(L2 * LOG4, LOG2)


@pytest.mark.parametrize(
    ("model", "first", "second"),
    [
        ("nnn.nnn", 3 * 2 + 1, 1),
        ("bnn.bnn", 2, 1),
        (
            "lnc.ltc",
            (L3 * L2 * LOG4 + LOG2) / math.hypot(L3, 1) / QUERY_NORM,
            LOG2 / math.sqrt(2) / QUERY_NORM,
        ),
        ("atn.bnn", LOG4 + (0.5 + 0.5 / 3) * LOG2, LOG2),
        ("Lnu.bnn", (L3 + 1) / L2 / (0.8 * 1.25 + 0.2 * 2), 1 / (0.8 * 1.25 + 0.2 * 2)),
    ],
)
def test_smart_weights_worked_out_by_hand(here, model, first, second):
    docs = here.write("docs", "1\tThe cats, a cat's cat and a dog\n2\tdog bird\n3\tfish\n4\t\n")
    files = {"topics": here.write("topics", "1\tcat\n"), "qrels": here.write("qrels", "1 0 1 1\n")}
    lexsieve.run(docs, **files, engine="smart", model=model, variants="FT", out=here / "out")
    hits = lexsieve.search(here / "out/indexes/FT", "cat cats dogs unheard")
    assert [(hit.id, hit.score) for hit in hits] == [
        ("1", pytest.approx(first)),
        ("2", pytest.approx(second)),
    ]


def test_a_query_log_without_judgements(here):
    here.write("docs", "1\tDogs barked\n2\tA red bark\n3\tCats sleep\n4\tFish\n")
    here.write("log", "bark\nsleep\ncats\nzebra\nCats\n")
    study = ["run", "docs", "--topics", "log", "--variants", "FT,N", "--engine", "smart"]
    run = here.results(*study)["N"]
    assert run["by_topic"] == {
        "bark": {"Kept@10": 0.5},
        "sleep": {"Kept@10": 0},
        "cats": {"Kept@10": 1},
        "zebra": {},
    }
    assert run["lost"] == ["sleep"]
    text = here.lexsieve(*study).stdout
    assert "N loses all hits for 1 of the queries: 'sleep'" in text
    assert "Verdict" not in text
    assert json.dumps("Kept@10") in page_data(here / "lexsieve-out/report.html")
