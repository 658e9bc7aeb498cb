import bz2
import gzip

import ncompress
import polars as pl
import pytest

from lexsieve import LexsieveError
from lexsieve.data.layout import Layout
from lexsieve.data.readers.documents.reader import read_documents
from lexsieve.io import packing
from support import jsonl

EXPECTED = [("007", "Café bridges Steel rusts."), ("NA", "Wind blows.")]
BEIR = jsonl(
    {"_id": "007", "title": "Café bridges", "text": "Steel rusts."},
    {"_id": "NA", "title": "", "text": "Wind blows."},
)
TSV = "007\tCafé bridges\tSteel rusts.\nNA\tWind blows.\n"
FORMS = {
    "beir": BEIR,
    "anserini": jsonl(*({"id": name, "contents": text} for name, text in EXPECTED)),
    "json array": '[{\n"id": "007", "title": "Café bridges", "body": ["Steel", "rusts."]},\n'
    '{"id": "NA", "title": null, "body": "Wind blows."}]',
    "tsv": TSV,
    "tsv with a header": "Text\tID\tTitle\nSteel rusts.\t007\tCafé bridges\nWind blows.\tNA\t\n",
    "spreadsheet": "Export of May;;\n;;\nDoc ID;TITLE;Abstract\n"
    '007;Café bridges;"Steel\nrusts."\n;;\nNA;;Wind blows.\n',
    "smart": ".I 007\n.T\nCafé bridges\n.A\nSomeone\n.W\nSteel\nrusts.\n.X\n1 2 3\n.I NA\n.W\nWind blows.\n",
    "trec": "<DOC>\n<DOCNO> 007 </DOCNO><FILEID>x</FILEID>\n"
    "<1ST_LINE>no</1ST_LINE><HL>Caf&eacute; bridges"
    "</HL>\n"
    "<TEXT><P>Steel</P><!-- PJG 4 --></TEXT>\n<TEXT><F P=100>rusts.</F></TEXT></DOC>\n"
    "<doc><docno>NA</docno>\nWind blows.\n</doc>",
    "gzip": gzip.compress(BEIR.encode()),
    "bzip2": bz2.compress(TSV.encode()),
    "compress": ncompress.compress(TSV.encode()),
    "bom and crlf": b"\xef\xbb\xbf" + TSV.replace("\n", "\r\n\r\n").encode(),
    "utf-16": TSV.encode("utf-16"),
    "windows-1252": TSV.encode("cp1252"),
    "repeated rows": TSV + TSV,
}


def read(path, **layout):
    return [(d.id, " ".join(d.text.split())) for d in read_documents([path], Layout(**layout))]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("block", [64, packing.BLOCK_BYTES])
def test_every_form_gives_the_same_documents(here, monkeypatch, form, block):
    monkeypatch.setattr(packing, "BLOCK_BYTES", block)
    assert read(here.write("docs", FORMS[form])) == EXPECTED


@pytest.mark.parametrize("block", [64, packing.BLOCK_BYTES])
@pytest.mark.parametrize("order", [1, -1])
def test_utf8_with_a_stray_byte_is_not_misread(here, monkeypatch, block, order):
    monkeypatch.setattr(packing, "BLOCK_BYTES", block)
    lines = [b"1\tstray \xff\n", b"2\t" + b"plain " * 20 + b"\n", "3\tCafé\n".encode()][::order]
    with pytest.raises(LexsieveError, match=r"line [13]: .*--encoding"):
        read(here.write("docs", b"".join(lines)))
    assert ("3", "CafÃ©") in read(here / "docs", encoding="cp1252")


@pytest.mark.parametrize("text", ["“Quoted” Álvaro", "東京の橋"])
def test_nor_is_utf8_that_no_western_encoding_can_read(here, text):
    with pytest.raises(LexsieveError, match="--encoding"):
        read(here.write("docs", f"1\t{text}\n".encode() + b"2\tstray \xe9\n"))


def test_windows_text_that_is_utf8_by_chance(here):
    assert read(here.write("docs", "1\t„Fuß“ CAFÉ’S".encode("cp1252"))) == [("1", "„Fuß“ CAFÉ’S")]


def test_parquet(here):
    pl.DataFrame(EXPECTED, ["doc_id", "text"], orient="row").write_parquet(here / "docs")
    assert read(here / "docs") == EXPECTED


def test_a_folder_of_text_files(here):
    here.write("texts/007.txt", "Café bridges\n\nSteel rusts.\n")
    here.write("texts/NA.txt.gz", gzip.compress(b"Wind\tblows."))
    here.write("texts/README.md", "About these files")
    here.write("texts/.DS_Store", b"\0\0\0")
    assert read(here / "texts") == EXPECTED


def test_a_folder_of_data_with_notes_among_it(here):
    here.write("disk/ZF/zf_001.0z", FORMS["trec"])
    here.write("disk/READCHG", "Changes since the last release")
    here.write("disk/dtds/zfdtd", "<!ELEMENT DOC (DOCNO, TEXT)>")
    assert read(here / "disk") == EXPECTED


@pytest.mark.parametrize(
    ("repeats", "texts"), [("keep", ["one", "one", "two"]), ("first", ["one"])]
)
def test_policies_on_repeated_ids(here, caplog, repeats, texts):
    documents = read_documents([here.write("docs", "a\tone\na\tone\na\ttwo\n")], repeats=repeats)
    assert [document.text for document in documents] == texts
    assert ("1 document(s) whose id" in caplog.text) == (repeats == "first")


def test_markup_is_removed_only_once(here):
    once = read_documents([here.write("docs", "a\tUse &lt;br&gt; &amp;amp;\n")])
    assert [document.text for document in read_documents([once])] == ["Use <br> &amp;"]


def test_named_fields(here):
    path = here.write("docs", jsonl({"key": 7.0, "a": "one", "b": ["two", None], "text": "no"}))
    assert read(path, id_field="key", text_fields=("b", "a")) == [("7", "two one")]


def test_quotes_and_brackets_that_are_just_text(here):
    assert read(here.write("a", '1\t"Open quote\n2\t"Hi," she said\n')) == [
        ("1", '"Open quote'),
        ("2", '"Hi," she said'),
    ]
    markup = (
        "<DOC><DOCNO>1</DOCNO><TEXT>R&D costs <b and c> d, x < 5&hyph;6 &amp; more</TEXT></DOC>"
    )
    assert read(here.write("b", markup)) == [("1", "R&D costs <b and c> d, x < 5-6 & more")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (BEIR + '{"_id": "3", "text": \n', "line 3: not valid JSON"),
        (BEIR + '{"text": "x"}\n', "line 3: no id"),
        (
            BEIR + '{"_id": "007", "text": "other"}\n',
            "line 3: the id '007' belongs to another document, at line 1",
        ),
        (TSV + "no tab here\n", "line 3: the line has no tab"),
        (
            "<DOC><DOCNO>1</DOCNO>\n<DOC><DOCNO>2</DOCNO></DOC>",
            "line 1: this record is never closed",
        ),
        ("<DOC><DOCNO>1</DOCNO></DOC>\n<DOC><TEXT>x</TEXT></DOC>", "line 2: 'id' holds no id"),
        ('id,text\n1,"never closed\n2,x\n', "line 2: broken quoting"),
        ("id,text\n1,a\n```\n", "line 3: one cell"),
        ("id,text\n1,a, b\n", "line 2: 3 cells under 2 headings"),
        (jsonl({"id": 1, "stuff": "x"}), "--text-fields"),
        (gzip.compress(BEIR.encode(), mtime=0)[:-12], "cut short"),
        (b"\x89PNG" + bytes(100), "not a text file|--encoding"),
        ("", "no text"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_documents(here, content, message):
    with pytest.raises(LexsieveError, match=message):
        read(here.write("docs", content))
