"""The TIPSTER and Robust04 study files, on real topics and judgements and documents of our own."""

import gzip
import shutil

import ncompress

from lexsieve import read_topics
from support import ROOT, collection


def relevant(qrels, prefix):
    rows = map(str.split, gzip.decompress(qrels.read_bytes()).decode().splitlines())
    return [
        (topic, doc) for topic, _, doc, grade in rows if doc.startswith(prefix) and int(grade) > 0
    ]


def disk_file(documents):
    markup = "".join(
        f"<DOC>\n<DOCNO> {name} </DOCNO>\n<DOCID>09 800 1.</DOCID>\n<JOURNAL>A Journal&M;</JOURNAL>\n"
        f"<TITLE>A report.&M;</TITLE>\n<TEXT>\n{text} The new firms quickly agreed.&P;\n</TEXT>\n</DOC>\n"
        for name, text in documents.items()
    )
    return ncompress.compress(markup.encode())


def test_cleaned_topics():
    path = collection("trec/topics.adhoc.101-150.txt")
    whole, clean = (
        read_topics(path, ["narr"], clean_topics=flag).queries for flag in (False, True)
    )
    assert "political debate" in whole["101"]
    assert "political debate" not in clean["101"]
    assert clean["101"].startswith("A document will provide information which aids")
    assert not [query for query in clean.values() if {"relevant", "NOT"} & set(query.split())]


def test_the_papers_protocol(here):
    trec = collection("trec")
    study = here.write("tipster-ziff.toml", (ROOT / "indexes/tipster-ziff.toml").read_bytes())
    for name, source in (
        ("1-50", "1-50"),
        ("51-100", "adhoc.51-100"),
        ("101-150", "adhoc.101-150"),
    ):
        here.write(f"tipster/topics.{name}", (trec / f"topics.{source}.txt").read_bytes())
    shutil.copyfile(trec / "qrels.adhoc.51-100.txt.gz", here / "tipster/qrels.51-100")
    here.write("tipster/qrels.1-50", "1 0 WSJ-1 1\n")
    here.write("tipster/qrels.101-150", "101 0 AP-1 1\n")
    titles = read_topics(trec / "topics.adhoc.51-100.txt").queries
    pairs = relevant(trec / "qrels.adhoc.51-100.txt.gz", "ZF2")[::20]
    here.write(
        "tipster/disk2/ziff/zf2_001.z",
        disk_file({doc: titles[f"{topic:0>3}"] for topic, doc in pairs}),
    )

    runs = here.results("run", study)
    present = {doc for _, doc in pairs}
    assert len(runs) == 12
    assert set(runs["FT"]["by_topic"]) == {
        t for t, doc in relevant(trec / "qrels.adhoc.51-100.txt.gz", "ZF2") if doc in present
    }
    assert runs["FT"]["mean"]["AP"] > 0.5
    assert "words a document" in here.lexsieve("run", study, "--format", "sizes").stdout


def test_robust04(here):
    trec = collection("trec")
    study = here.write("robust04.toml", (ROOT / "indexes/robust04.toml").read_bytes())
    here.write("robust04/topics.robust04.txt", (trec / "topics.adhoc.301-350.txt").read_bytes())
    here.write("robust04/qrels.robust04.txt", (trec / "robust03_qrels.txt.gz").read_bytes())
    titles = read_topics(trec / "topics.adhoc.301-350.txt").queries
    for folder, prefix in (("disk4/FT", "FT"), ("disk5/LATIMES", "LA")):
        pairs = [
            pair for pair in relevant(trec / "robust03_qrels.txt.gz", prefix) if pair[0] in titles
        ][:5]
        here.write(
            f"robust04/{folder}/A.0z", disk_file({doc: titles[topic] for topic, doc in pairs})
        )
    here.write("robust04/disk4/CR_103RD/EFILES/CR93E1.z", disk_file({"CR93E-1": "Mr. Speaker"}))
    assert "found 10 documents, not 528,155" in here.refusal("run", study)
    assert (
        here.results("run", study, "--expect-documents", "10", "--variants", "FT")["FT"]["mean"][
            "AP"
        ]
        > 0
    )
