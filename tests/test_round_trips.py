"""Seeded properties: what is written in any format reads back the same."""

import csv
import html
import io

import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from lexsieve import read_topics
from lexsieve.data.ids import trec_id
from lexsieve.data.readers.documents.reader import read_documents
from lexsieve.data.readers.pairs.qrels import read_qrels
from lexsieve.data.readers.pairs.runs import read_run
from lexsieve.data.readers.vocabulary import read_vocabulary
from lexsieve.data.run import Run
from lexsieve.data.run_files import trec_blocks
from lexsieve.io.spreadsheet import csv_text, typed_text
from support import jsonl

IDS = st.text("07aZé_.-/", min_size=1, max_size=6).map("d{}".format)
TEXTS = st.lists(st.text("aé€<>&\"',;=\\{}#1", min_size=1, max_size=5), min_size=1, max_size=5).map(
    lambda words: "x " + " ".join(words)
)
RECORDS = st.dictionaries(IDS, TEXTS, min_size=1, max_size=4)
ENCODINGS = st.sampled_from(["utf-8", "utf-8-sig", "utf-16"])


def table(header, rows, delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([header, *rows])
    return text.getvalue()


def common_forms(records):
    yield jsonl(*({"id": name, "text": text} for name, text in records.items()))
    yield "".join(f"{name}\t{text}\n" for name, text in records.items())
    yield "".join(f".I {name}\n.W\n{text}\n" for name, text in records.items())
    yield from (table(["id", "text"], records.items(), delimiter) for delimiter in ",;\t")


@given(RECORDS, ENCODINGS)
def test_documents(here, records, encoding):
    trec = "".join(
        f"<DOC><DOCNO>{name}</DOCNO><TEXT>{html.escape(text)}</TEXT></DOC>"
        for name, text in records.items()
    )
    for form in [trec, *common_forms(records)]:
        assert {
            d.id: d.text for d in read_documents([here.write("docs", form.encode(encoding))])
        } == records


@given(RECORDS, ENCODINGS)
def test_topics_and_vocabularies(here, records, encoding):
    trec = "".join(
        f"<top><num>{name}<title>{html.escape(text)}</top>" for name, text in records.items()
    )
    for form in [trec, *common_forms(records)]:
        assert read_topics(here.write("topics", form.encode(encoding))).queries == records
    labels = "".join(f"<{name}>\t{text}\n" for name, text in records.items())
    vocabulary = read_vocabulary(here.write("labels", labels.encode(encoding)))
    assert {name: vocabulary.label(name) for name in vocabulary.live} == records


@given(
    st.dictionaries(st.tuples(IDS, IDS), st.integers(-2, 4), min_size=1),
    st.sampled_from([" ", "\t", "  "]),
)
def test_judgements(here, grades, gap):
    rows = [(*pair, grade) for pair, grade in grades.items()]
    forms = [
        "".join(gap.join([topic, "0", doc, str(grade)]) + "\n" for topic, doc, grade in rows),
        table(["qid", "docid", "rel"], rows, ";"),
    ]
    for form in forms:
        assert read_qrels(here.write("qrels", form)).table.rows() == rows


@given(
    st.dictionaries(
        st.tuples(
            IDS,
            st.text(st.characters(codec="utf-8", exclude_characters="\ufeff\0"), min_size=1).map(
                trec_id
            ),
        ),
        st.floats(allow_nan=False),
        min_size=1,
    )
)
def test_runs(here, scores):
    run = Run.ranked(
        pl.DataFrame(
            [(*pair, score) for pair, score in scores.items()],
            ["topic", "doc", "score"],
            orient="row",
        )
    )
    assert (
        read_run(here.write("run", b"".join(trec_blocks([run], "x")))).table.rows()
        == run.table.rows()
    )


@given(st.text('=+-@a\t ,"\n'))
def test_a_cell_is_never_a_formula(text):
    ((cell, _),) = csv.reader(io.StringIO(csv_text([[text, 1]])))
    assert not cell.lstrip().startswith(tuple("=+-@"))
    assert typed_text(cell).strip() == text.strip()
