"""The public calls as people use them: with data in memory, in an editor, and with mistakes."""

import csv
import inspect
import io
import json

import numpy as np
import pandas as pd
import polars as pl
import pytest

import lexsieve
from lexsieve import LexsieveError
from lexsieve.integrations.pyterrier import DescriptorAssigner, Rewriter
from support import SAMPLE_DOCS, SAMPLE_QRELS, SAMPLE_TOPICS, page_data

DOCUMENTS = [json.loads(line) for line in SAMPLE_DOCS.read_text().splitlines()]
TOPICS = dict(line.split("\t") for line in SAMPLE_TOPICS.read_text().splitlines())
QRELS = [
    {"qid": topic, "docno": doc, "label": int(grade)}
    for topic, _, doc, grade in map(str.split, SAMPLE_QRELS.read_text().splitlines())
]
STUDY = {"engine": "smart", "variants": ["FT", "N"]}


@pytest.fixture(scope="module")
def from_files(tmp_path_factory):
    out = tmp_path_factory.mktemp("files")
    return lexsieve.run(SAMPLE_DOCS, topics=SAMPLE_TOPICS, qrels=SAMPLE_QRELS, out=out, **STUDY)


@pytest.mark.parametrize("table", [pd.DataFrame, pl.DataFrame, iter])
def test_a_study_of_data_in_memory_is_the_same_and_can_be_repeated(tmp_path, from_files, table):
    documents = [
        {"docno": row["id"], "title": row["title"], "text": row["text"]} for row in DOCUMENTS
    ]
    topics = [{"qid": name, "query": query} for name, query in TOPICS.items()]
    result = lexsieve.run(
        table(documents), topics=table(topics), qrels=table(QRELS), out=tmp_path, **STUDY
    )
    again = lexsieve.run(tmp_path / "study.toml", out=tmp_path)
    assert (
        lexsieve.render(result, "json")
        == lexsieve.render(again, "json")
        == lexsieve.render(from_files, "json")
    )


def test_compare_names_its_runs(tmp_path):
    frame = pd.DataFrame(
        {"qid": ["1", "1"], "docno": ["x", "a"], "score": [2.0, 1.0], "rank": [0, 1]}
    )
    runs = {"bm25": frame, "new": {"1": {"a": 3.0}}}
    result = lexsieve.compare(
        runs, {"1": {"a": 1}}, baseline="new", documents={"a": "Some text"}, out=tmp_path
    )
    assert {name: result.mean(name, "AP") for name in result.runs} == {"new": 1, "bm25": 0.5}
    assert result.baseline("bm25") == "new"
    assert "Some text" in page_data(tmp_path / "report.html")


def test_the_dataframe_has_all_that_the_csv_has(from_files):
    for by_topic in (False, True):
        header, *rows = csv.reader(io.StringIO(lexsieve.render(from_files, "csv", by_topic)))
        frame = from_files.to_dataframe(by_topic).reset_index()
        assert (list(frame.columns), len(frame)) == (header, len(rows))
    assert from_files.to_dataframe().loc["N", "AP p"] == from_files.changes("AP")["N"].p


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: lexsieve.rewrite(SAMPLE_DOCS, "NOUNS"), "unknown variant"),
        (lambda: lexsieve.rewrite("missing.jsonl", "N"), "no such file"),
        (lambda: lexsieve.rewrite(DOCUMENTS, "N", format="xml"), "unknown format"),
        (
            lambda: lexsieve.rewrite(DOCUMENTS, "N", rewrite_fields="body"),
            "no document has the field",
        ),
        (lambda: lexsieve.rewrite(DOCUMENTS, "N", text_field="text"), "Did you mean text_fields"),
        (lambda: lexsieve.rewrite(DOCUMENTS, "N", workers=0), "--workers must be 1 or more"),
        (lambda: lexsieve.assign_descriptors("missing", DOCUMENTS), "no such file"),
        (lambda: lexsieve.run(DOCUMENTS, k1="high"), "k1 has the wrong type"),
        (
            lambda: lexsieve.run(DOCUMENTS, topics=TOPICS, out="memory://results"),
            "Give a local --out",
        ),
        (lambda: lexsieve.run(DOCUMENTS, out=None), "out must be a path"),
        (lambda: lexsieve.run(DOCUMENTS, engine_options={"model": "qld"}), "an option of its own"),
        (lambda: lexsieve.Rewriter("N+"), "bad variant"),
        (lambda: Rewriter("N", engine="smart"), "--engine has no effect"),
    ],
)
def test_bad_arguments_raise_at_the_call(call, message):
    with pytest.raises(LexsieveError, match=message):
        call()


def test_transformers_take_nan_and_arrays(here):
    frame = pd.DataFrame(
        {
            "docno": ["a", "b", "c"],
            "text": [np.array(["Red cars", "stop."]), np.nan, pd.NA],
            "descriptors": [np.array(["x", "y"]), np.nan, "z"],
        }
    )
    assert Rewriter("JJ+GOLD")(frame)["text"].tolist() == ["Red x y", "", "z"]
    assigner = DescriptorAssigner(here.write("bank.csv", "descriptor,unit\ncar,cars\n"))
    assert assigner(frame)["descriptors"].tolist() == [["car"], [], []]
    assert Rewriter("N")(frame[:0]).empty


@pytest.mark.parametrize("name", lexsieve.__all__)
def test_every_public_name_documents_its_arguments(name):
    public = getattr(lexsieve, name)
    assert inspect.getdoc(public)
    if inspect.isfunction(public) or public in (
        lexsieve.Study,
        lexsieve.Rewriter,
        lexsieve.Document,
    ):
        for parameter in inspect.signature(public).parameters.values():
            assert parameter.kind is not parameter.VAR_KEYWORD
            assert f"{parameter.name}: " in inspect.getdoc(public)


@pytest.mark.parametrize("command", ["run", "compare", "tune", "rewrite", "descriptors assign"])
def test_help_has_groups_and_examples(here, command):
    text = here.lexsieve(*command.split(), "--help").stdout
    assert f"  lexsieve {command} " in text
    assert "Input" in text and "How files are read" in text
