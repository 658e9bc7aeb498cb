import gzip
import io
import json
import lzma
import random
import sys
import tempfile
import zipfile

import polars as pl
import pytest

from lexsieve import LexsieveError
from reading import read, tarred, workbook, zipped
from support import jsonl

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

EXPECTED = [("7", "Café bridges Steel rusts"), ("b", "Wind blows")]
FIELDS = {"7": {"title": "Café bridges", "text": "Steel rusts"}, "b": {"text": "Wind blows"}}
ROWS = [{"id": name, **fields} for name, fields in FIELDS.items()]
HITS = [{"_index": "shop", "_id": name, "_source": fields} for name, fields in FIELDS.items()]
LINES = jsonl(*ROWS).encode()
SHEET = [["ID", "Title", "Text"], [7, "Café bridges", "Steel rusts"], ["b", "", "Wind blows"]]
TEXTS = {"7.txt": "Café bridges Steel rusts", "b.txt": "Wind blows"}


def parquet():
    buffer = io.BytesIO()
    pl.DataFrame(ROWS).write_parquet(buffer)
    return buffer.getvalue()


FORMS = {
    "xz": lzma.compress(LINES),
    "zstd": zstd.compress(LINES),
    "zstd in two frames": zstd.compress(LINES[:20]) + zstd.compress(LINES[20:]),
    "zip": zipped({"docs.jsonl": LINES, "README": "About", "__MACOSX/._docs.jsonl": b"\0\5"}),
    "tar": tarred({"./a/1.jsonl": jsonl(ROWS[0]), "./a/2.jsonl": jsonl(ROWS[1]), "./notes": "Hi"}),
    "tar.gz of gz": gzip.compress(tarred({"docs.jsonl.gz": gzip.compress(LINES)})),
    "tar.zst of texts": zstd.compress(tarred(TEXTS)),
    "zip of a folder": zipped({f"texts/{name}": text for name, text in TEXTS.items()}),
    "zip of zips": zipped({f"{name}.zip": zipped({name: text}) for name, text in TEXTS.items()}),
    "packed parquet": gzip.compress(parquet()),
    "zipped parquet": zipped({"docs.parquet": parquet()}),
    "xlsx": workbook(notes=[["Read me"]], docs=[["Export of May"], [], *SHEET]),
    "zipped xlsx": zipped({"docs.xlsx": workbook(docs=SHEET)}),
    "wrapped": json.dumps({"count": 2, "tags": [{"a": 1}], "data": {"docs": ROWS}}, indent=1),
    "wrapped, a row a line": '{"docs": [\n' + ",\n".join(map(json.dumps, ROWS)) + "\n]}",
    "fields by id": json.dumps(FIELDS),
    "text by id": json.dumps(dict(EXPECTED), indent=1),
    "elasticsearch dump": jsonl(*HITS),
    "elasticsearch reply": json.dumps({"took": 3, "hits": {"total": {"value": 2}, "hits": HITS}}),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_container_gives_the_same_documents(here, form):
    assert read(here.write("docs", FORMS[form])) == EXPECTED


@pytest.mark.parametrize("form", ["zip", "tar", "xlsx", "packed parquet"])
def test_a_container_on_standard_input(monkeypatch, form):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(FORMS[form])))
    assert read("-") == EXPECTED


def test_one_document_with_a_list_of_objects_is_no_wrapper(here):
    row = {"id": "a", "text": "Wind blows", "authors": [{"id": "x", "name": "Ann"}]}
    assert read(here.write("docs", jsonl(row))) == [("a", "Wind blows")]


def test_text_that_starts_like_a_binary_format(here):
    assert read(here.write("docs", "PAR1\tA receptor\n")) == [("PAR1", "A receptor")]


def test_an_archive_obeys_the_rules_of_a_folder(here, caplog):
    others = {".hidden": "x", "old/c.txt": "x", "out/.lexsieve-lock": "", "out/run.txt": "x"}
    assert read(here.write("docs.zip", zipped(TEXTS | others)), leave_out=["old"]) == EXPECTED
    assert not caplog.text


def test_an_archive_leaves_nothing_behind(here, monkeypatch, caplog):
    scratch = here.write("scratch/deep/keep", "").parent
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    private = here.write("private.txt", "Not in the archive")
    links = [("c.txt", str(private)), ("b.txt", ".store/b")]
    files = {"7.txt": TEXTS["7.txt"], ".store/b": TEXTS["b.txt"]}
    assert read(here.write("a.tar", tarred(files, links))) == EXPECTED
    assert "Skipped 1 link(s)" in caplog.text
    for pack in (tarred, zipped):
        with pytest.raises(LexsieveError, match="leads out of this archive"):
            read(here.write("b", pack({"../../outside.txt": "x"})))
    assert {path.name for path in (here / "scratch").rglob("*")} == {"deep", "keep"}


@pytest.mark.parametrize("container", ["zstd", "zip", "xlsx"])
def test_the_limit_on_unpacked_size(here, container):
    megabyte = b" " * (2**20 - 1) + b"\n"
    if container == "zstd":
        here.write("docs", zstd.compress(b"a\tb\n") + zstd.compress(megabyte) * 260)
    else:
        here.write("docs", workbook(docs=SHEET) if container == "xlsx" else zipped(TEXTS))
        archive = zipfile.ZipFile(here / "docs", "a", zipfile.ZIP_DEFLATED, compresslevel=4)
        with archive, archive.open("big", "w") as member:
            member.writelines([megabyte] * 260)
    with pytest.raises(LexsieveError, match="over 200 times its size"):
        read(here / "docs")


def test_the_limit_on_a_documents_length(here):
    pl.DataFrame({"id": ["a"], "text": ["x" * 64_000_001]}).write_parquet(here / "docs")
    with pytest.raises(LexsieveError, match="longer than 64,000,000 characters"):
        read(here / "docs")


BAD = {
    "cut xz": (FORMS["xz"][:-9], "cut short"),
    "cut zstd": (FORMS["zstd"][:-9], "cut short"),
    "cut zip": (FORMS["zip"][:-30], "cut short"),
    "tar cut between files": (tarred(TEXTS)[:1024], "cut short"),
    "cut parquet": (parquet()[:-30], "Parquet"),
    "empty zip": (zipped({}), "holds no documents"),
    "bad member": (zipped({"in.jsonl": LINES + b"{"}), r"docs.in\.jsonl, line 3"),
    "two sheets": (workbook(may=SHEET, june=SHEET), "several sheets.*'may', 'june'"),
    "sheet without text": (workbook(a=[["id", "blurb"], [1, "x"]]), "'blurb'.*--text-fields"),
    "two lists": (json.dumps({"train": ROWS, "test": ROWS}), "several lists.*'train', 'test'"),
    "repeated key": ('{"a": "one", "a": "two"}', "'a' belongs to two documents"),
    "docx": (zipped({"[Content_Types].xml": "<a/>", "word/document.xml": "<a/>"}), "not a text"),
    "pdf": ("%PDF-1.4\n1 0 obj\n", "not a text"),
    "random bytes": (random.Random(1).randbytes(3000), "text file"),
    "random ascii": (bytes(random.Random(1).choices(range(128), k=3000)), "not a text"),
    "shift-jis": ("1\t東京、橋です。\n".encode("shift_jis"), "--encoding"),
}


@pytest.mark.parametrize("fault", BAD)
def test_bad_containers(here, fault):
    content, message = BAD[fault]
    with pytest.raises(LexsieveError, match=message):
        read(here.write("docs", content))
