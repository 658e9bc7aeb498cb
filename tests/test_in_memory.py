"""Documents, topics, judgements and runs that are given as data, not as files."""

import subprocess
import sys
from collections import namedtuple

import ir_measures
import numpy as np
import pandas as pd
import polars as pl
import pytest

from lexsieve.core.errors import LexsieveError
from lexsieve.core.inputs import InMemory
from lexsieve.data.document import Document
from lexsieve.data.layout import Layout
from lexsieve.data.readers.documents.reader import read_documents
from lexsieve.data.readers.pairs.qrels import read_qrels
from lexsieve.data.readers.pairs.runs import named_runs, read_run
from lexsieve.data.readers.topics.reader import read_topics
from lexsieve.data.topics import Topics
from support import jsonl


def named_tuples(rows):
    return [namedtuple("Row", row)(**row) for row in rows]


TABLES = {
    "pandas": pd.DataFrame,
    "pandas of objects": lambda rows: pd.DataFrame(rows, dtype=object),
    "pandas, nullable": lambda rows: pd.DataFrame(rows).convert_dtypes(),
    "pandas, categorical": lambda rows: pd.DataFrame(rows).astype("category"),
    "pandas, indexed": lambda rows: pd.DataFrame(rows).set_index(next(iter(rows[0]))),
    "polars": pl.DataFrame,
    "lazy": pl.LazyFrame,
    "dicts": list,
    "iterator": iter,
    "named tuples": named_tuples,
    "wrapped": lambda rows: InMemory(pl.DataFrame(rows)),
    "list of one": lambda rows: [pd.DataFrame(rows)],
}
tables = pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
RUN = {"1": {"a": 2.5, "b": 1.0}}


def texts(documents, **layout):
    return [(d.id, d.text) for d in read_documents(documents, Layout(**layout))]


def hits(run):
    return read_run(run).table.select("topic", "doc").rows()


@tables
def test_every_reader_takes_a_table(table):
    documents = [{"docno": 1.0, "text": "<b>one</b>"}, {"docno": 2.0, "text": None}]
    assert texts(table(documents)) == [("1", "one"), ("2", "")]
    assert read_topics(table([{"qid": 7.0, "query": "dogs"}])).queries == {"7": "dogs"}
    qrels = [{"qid": 7.0, "docno": "a b", "label": 2}, {"qid": 7.0, "docno": "c", "label": None}]
    assert read_qrels(table(qrels)).table.rows() == [("7", "a%20b", 2)]
    run = [
        {"qid": 7, "docid": 0, "docno": "a", "score": 0.5, "rank": 1},
        {"qid": 7, "docid": 1, "docno": "b", "score": 1.0, "rank": 0},
    ]
    assert read_run(table(run)).table.rows() == [("7", "b", 1, 1), ("7", "a", 0.5, 2)]


@tables
def test_faults_are_reported_by_row(table):
    with pytest.raises(LexsieveError, match=r"the documents, row 2: .* at row 1 of the documents"):
        texts(table([{"docno": "a", "text": "one"}, {"docno": "a", "text": "two"}]))
    with pytest.raises(LexsieveError, match="the topics, row 2: two topics have the id"):
        read_topics(table([{"qid": "1", "query": "dogs"}, {"qid": "1", "query": "cats"}]))
    with pytest.raises(LexsieveError, match="the judgements, row 2: row 1 gives"):
        read_qrels(table([{"qid": "1", "docno": "a", "label": grade} for grade in (0, 1)]))
    with pytest.raises(LexsieveError, match="the run, row 2: the score"):
        read_run(table([{"qid": "1", "docno": str(n), "score": n} for n in (1.5, np.nan)]))


@tables
def test_options_name_columns(table):
    row = {"ref": "a", "need": "dogs", "stars": 3, "item": "x"}
    assert texts(table([row]), id_field="item", text_fields=("need",)) == [("x", "dogs")]
    assert read_topics(table([row]), topic_columns="id=item,query=need").queries == {"x": "dogs"}
    qrels = read_qrels(table([row]), columns=["topic=ref,doc=item,grade=stars"])
    assert qrels.table.rows() == [("a", "x", 3)]


def test_dicts():
    assert texts({1: "one", "b": np.nan}) == [("1", "one"), ("b", "")]
    assert texts({"a": {"title": "One", "text": "two"}}) == [("a", "One two")]
    assert read_topics({np.int64(1): "dogs"}).queries == {"1": "dogs"}
    assert read_topics({"q": "dogs"}).queries == {"q": "dogs"}
    assert read_topics({"dogs": 3}).counts == {"dogs": 3}
    assert read_qrels({1: {2.0: np.int8(3)}}).table.rows() == [("1", "2", 3)]
    assert (
        hits({1: {"a": np.float32(1), "b": 2}})
        == hits({1: ("b", "a")})
        == [
            ("1", "b"),
            ("1", "a"),
        ]
    )


def test_named_tuples_of_ir_measures():
    assert read_qrels([ir_measures.Qrel("1", "a", 2)]).table.rows() == [("1", "a", 2)]
    assert hits([ir_measures.ScoredDoc("1", "a", 2.0)]) == [("1", "a")]


@pytest.mark.parametrize("empty", [None, np.nan, np.float32("nan"), pd.NA, pd.NaT])
def test_missing_values_and_arrays(empty):
    row = {
        "docno": np.int64(1),
        "title": empty,
        "text": np.array(["a", "b"]),
        "labels": np.array([4, 5]),
    }
    for documents in ([row], pd.DataFrame([row])):
        assert list(read_documents(documents)) == [
            Document("1", {"title": "", "text": "a b"}, ["4", "5"])
        ]
    assert texts([Document(1, {"title": empty, "text": "a"})]) == [("1", "a")]


def test_an_index_holds_ids_unless_it_numbers_the_rows():
    frame = pd.DataFrame({"text": ["one"]}, index=["a"])
    assert texts(frame) == texts(frame.rename_axis("ref")) == [("a", "one")]
    assert texts(frame.assign(docno="b")) == [("b", "one")]
    assert read_topics(frame).queries == {"a": "one"}
    pairs = pd.DataFrame([{"qid": 1, "docno": "a", "label": 1}]).set_index(["qid", "docno"])
    assert read_qrels(pairs).table.rows() == [("1", "a", 1)]
    with pytest.raises(LexsieveError, match="no id"):
        read_documents(frame.reset_index(drop=True))


def test_documents_are_read_lazily():
    rows = iter([{"id": name, "text": "one"} for name in "abc"])
    documents = read_documents(rows)
    assert next(rows)["id"] == "a"
    assert next(documents).id == "b"
    assert next(rows)["id"] == "c"


def test_paths_and_data_together(tmp_path):
    (tmp_path / "docs.tsv").write_text("a\tone\n")
    (tmp_path / "qrels.txt").write_text("1 0 a 1\n")
    given = [tmp_path / "docs.tsv", {"b": "two"}, iter([Document("c", {"text": "three"})])]
    assert [name for name, _ in texts(given)] == ["a", "b", "c"]
    assert texts(tmp_path / "docs.tsv") == texts(tmp_path.glob("*.tsv")) == [("a", "one")]
    first = read_qrels(tmp_path.glob("*.txt"))
    assert read_qrels([first, {"2": {"b": 1}}]).topics == ["1", "2"]
    assert hits([read_run(RUN), {"2": ["c"]}]) == [("1", "a"), ("1", "b"), ("2", "c")]
    with pytest.raises(LexsieveError, match="listed twice"):
        read_run([RUN, RUN])


@pytest.mark.parametrize("read", [read_documents, read_topics, read_qrels, read_run])
@pytest.mark.parametrize(
    ("given", "message"),
    [
        (7, "type int cannot be read"),
        (b"text", "type bytes cannot be read"),
        (["some text", "more text"], "no such file.*as a dict"),
        (["long text " * 1000], "no such file.*as a dict"),
        ([("a", "one")], "row 1: .* tuple has no named fields"),
        ([1, 2], "row 1: .* int has no named fields"),
        (pd.DataFrame({"x": [1]}), "'x'"),
        (pd.DataFrame([[1, 2]], columns=["id", "id"]), "two columns"),
        (pl.LazyFrame({"x": [1]}).select("y"), "Polars could not"),
    ],
)
def test_anything_else_is_refused_at_the_call(read, given, message):
    with pytest.raises(LexsieveError, match=message):
        read(given)


@pytest.mark.parametrize(
    "run", [[], {}, {"1": {}}, pd.DataFrame(), pd.DataFrame(columns=["qid", "docno", "score"])]
)
def test_a_run_may_be_empty(run):
    assert hits(run) == []


def test_names_of_runs():
    frame = pd.DataFrame([{"qid": "1", "docno": "a", "score": 1}])
    rows = frame.to_dict("records")
    assert list(named_runs(["x/a", "y/a", "x/b"])) == ["x/a", "y/a", "b"]
    for run in (RUN, {"1": ["a"]}, frame, rows, iter(rows), [RUN]):
        assert list(named_runs(run)) == ["run"]
    for run in (RUN, {"1": ["a"]}, frame, rows, iter(rows), "a.txt"):
        assert list(named_runs({"bm25": run})) == ["bm25"]
    for run in (RUN, frame, rows):
        assert list(named_runs([run, run])) == ["run 1", "run 2"]
    assert list(named_runs(["x/a", frame])) == ["a", "run 2"]
    once = named_runs({"bm25": iter(rows)})["bm25"]
    assert hits(once) == hits(once) == [("1", "a")]
    with pytest.raises(LexsieveError, match="no runs"):
        named_runs([])


@pytest.mark.parametrize(
    "given", [{"1": "café"}, {"1": "a", "b c": "d"}, {"red shoes": 3, "hat": 1}]
)
def test_topics_read_back(given, tmp_path):
    topics = read_topics(given)
    (tmp_path / "topics").write_text(jsonl(*topics.rows()))
    assert read_topics(topics) == topics
    again = read_topics(tmp_path / "topics")
    assert (again.queries, again.counts) == (topics.queries, topics.counts)
    assert read_topics([Topics({"0": "z"}), topics]).queries == {"0": "z"} | topics.queries


@pytest.mark.parametrize(
    "given",
    [
        {"1": {"a b": 1, "c,d,e": 0.25}, "2": {"7": -1}},
        {"#1": {"a": 1}, '"2"': {"a": 1}},
        {"1": {"0": 0}},
        [{"query": "Red shoes", "doc": "a", "grade": 2}],
    ],
)
def test_judgements_read_back(given, tmp_path):
    qrels = read_qrels(given)
    (tmp_path / "qrels").write_text(qrels.to_trec())
    again = read_qrels(tmp_path / "qrels")
    assert (again.table.rows(), again.known_by_text) == (qrels.table.rows(), qrels.known_by_text)


def test_pandas_is_not_imported():
    script = (
        "import sys, polars as pl\n"
        "from lexsieve.data.readers.pairs.runs import read_run\n"
        "read_run([pl.DataFrame({'qid': [1], 'docno': ['a'], 'score': [1]}), {2: ['b']}])\n"
        "assert not {'pandas', 'pyarrow'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
