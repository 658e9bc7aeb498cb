"""Files that fit a layout by chance, and their look-alikes that must still be read."""

import polars as pl
import pytest

from lexsieve.core.errors import LexsieveError
from lexsieve.data.layout import Layout
from lexsieve.data.readers.documents.reader import read_documents
from lexsieve.data.readers.pairs.qrels import read_qrels
from lexsieve.io import packing


def ids(path, **layout):
    return [document.id for document in read_documents(path, Layout(**layout))]


@pytest.mark.parametrize(
    "text", ["Steel rusts in rain\tsteel\nThe wind blows\twind\n", "red shoes\td1\n", "hat\t1\n"]
)
def test_text_before_its_id(here, text):
    with pytest.raises(LexsieveError, match="start with its text"):
        ids(here.write("docs", text))
    assert ids(here / "docs", doc_format="tsv")[0] == text.split("\t")[0]
    assert ids(here.write("docs", "text\tid\n" + text))[0] == text.splitlines()[0].split("\t")[1]


@pytest.mark.parametrize("line", ["my doc\tsteel", "The Forth Bridge\tSteel rusts", "d1\t1984"])
def test_unusual_ids_and_texts(here, line):
    assert ids(here.write("docs", line)) == [line.split("\t")[0]]


@pytest.mark.parametrize(
    "text", ["1 184 29\n2 12 15\n", "1 184 29 31\n2 12 15 7\n", "1 3 14 20\n1 25 31 40\n2 1 2 9\n"]
)
def test_lists_of_documents_are_no_grades(here, text):
    with pytest.raises(LexsieveError, match="list a topic's documents"):
        read_qrels(here.write("qrels", text))


@pytest.mark.parametrize(
    "text",
    ["1 184 2\n2 12 3\n", "1 0 29 80\n2 0 15 70\n", "1 1 100\n1 2 50\n", "1 d1 80\n2 d2 70\n"],
)
def test_high_grades_and_single_judgements(here, text):
    assert len(read_qrels(here.write("qrels", text)).table) == 2


def test_naming_the_columns_allows_any_grades(here):
    qrels = read_qrels(here.write("qrels", "1 184 29\n"), columns=["topic,doc,grade"])
    assert qrels.table.rows() == [("1", "184", 29)]


@pytest.mark.parametrize("read", [ids, read_qrels])
def test_the_limit_on_unpacked_size_holds_for_parquet(here, monkeypatch, read):
    monkeypatch.setattr(packing, "ALWAYS_UNPACKED", 1_000_000)
    text = "word " * 10_000
    table = pl.DataFrame({"docno": range(100), "text": text, "query": text, "grade": 1})
    table.write_parquet(here / "table", statistics=False)
    with pytest.raises(LexsieveError, match="over 200 times its size"):
        read(here / "table")
