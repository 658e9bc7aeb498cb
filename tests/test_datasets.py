"""`--dataset` on made-up rows of every class that ir_datasets has, since none can be downloaded."""

import functools
import itertools
import json
import re
import typing
from types import SimpleNamespace
from typing import NamedTuple

import ir_datasets
import pytest
from ir_datasets.formats import GenericDoc, GenericQrel, GenericQuery

import lexsieve

DOCS = [GenericDoc("d1", "honey bees"), GenericDoc("d2", "paper wasps")]
QUERIES = [GenericQuery("q1", "bees")]
QRELS = [GenericQrel("q1", "d1", 1)]
NUMBERS = itertools.count()


@functools.cache
def classes(part):
    datasets = (ir_datasets.registry[name] for name in list(ir_datasets.registry))
    found = {getattr(each, f"{part}_cls")() for each in datasets if each.has(part)}
    return sorted(found, key=lambda kind: (kind.__name__, kind.__module__))


def named(part, name):
    return next(kind for kind in classes(part) if kind.__name__ == name)


def made_up(kind, **given):
    """A row in which each text is a word made of its field's name."""

    def value(name, hint):
        word = name.replace("_", "") + "word"
        parts = typing.get_args(hint)
        if hint is str or parts == (str, type(None)):
            return "text/html" if name.endswith("content_type") else word
        if hint is bytes:
            return f"<html><body>{word}</body></html>".encode()
        if typing.get_origin(hint) in (list, tuple):
            return typing.get_origin(hint)([value(name, parts[0])])
        if hasattr(hint, "_fields"):
            return made_up(hint)
        return 1 if hint in (int, float) else None

    hints = typing.get_type_hints(kind)
    return kind(**{name: value(name, hints[name]) for name in kind._fields} | given)


class Recorder(lexsieve.Engine):
    """An engine that keeps what it is sent, and finds the first document."""

    name = "recorder"
    texts, queries = {}, []

    def build(self, batches, folder):
        Recorder.texts = {
            name: text
            for batch in batches
            for name, text in zip(batch.ids, batch.contents, strict=True)
        }
        return lexsieve.IndexSize(1, 1)

    def search(self, folder, queries, depth):
        Recorder.queries = list(queries)
        return [lexsieve.Hits([0], [1.0]) for _ in queries]

    def terms(self, text):
        return text.split()


@pytest.fixture
def study(here):
    """Register a dataset of these rows and run it. Gives what the engine saw, and the results."""
    lexsieve.register_engine(Recorder)

    def run(docs=DOCS, queries=QUERIES, qrels=QRELS, **settings):
        name = f"made-up/{next(NUMBERS)}"
        parts = {"docs": docs, "queries": queries, "qrels": qrels}
        handlers = {}
        for part, rows in parts.items():
            if rows:
                handlers[f"{part}_iter"] = rows.__iter__
                handlers[f"{part}_handler"] = lambda: None
        ir_datasets.registry.register(name, ir_datasets.Dataset(SimpleNamespace(**handlers)))
        out = here / name
        results = lexsieve.run(dataset=name, engine="recorder", variants="FT", out=out, **settings)
        first = next(lexsieve.Store.open(out / "store").documents())
        return SimpleNamespace(
            texts=Recorder.texts, queries=Recorder.queries, fields=first.fields, results=results
        )

    return run


def test_several_datasets_are_collections(here, study):
    study(), study(queries=[GenericQuery("q1", "wasps")])
    ids = [name for name in ir_datasets.registry if name.startswith("made-up/")][-2:]
    options = ["--engine", "smart", "--variants", "FT"]
    runs = here.results("run", "--dataset", ids[0], "--dataset", ids[1], *options)
    assert list(runs) == [f"{name.replace('/', '-')}/FT" for name in ids]
    assert [run["mean"]["AP"] for run in runs.values()] == [1, 0]


def words(text):
    return re.findall(r"\w+", text)


@pytest.mark.parametrize("kind", classes("queries"), ids=lambda kind: kind.__name__)
def test_every_class_of_query(study, kind):
    query = made_up(kind, query_id="q1")
    if kind.__name__ == "TrecBackgroundLinkingQuery":  # its topics are documents
        with pytest.raises(lexsieve.LexsieveError, match="--topic-fields, or give --topics"):
            study(queries=[query])
    else:
        expected = query.default_text() if hasattr(query, "default_text") else query.text
        assert study(queries=[query]).queries == [expected]


WITHOUT_DEFAULT_TEXT = {
    "ClinicalTrialsDoc": "title condition summary detaileddescription eligibility",
    "ArgsMeProcessedDoc": "premisestexts conclusion",
    "CodeSearchNetDoc": "funcname code",
}


@pytest.mark.parametrize("kind", classes("docs"), ids=lambda kind: kind.__name__)
def test_every_class_of_document(study, kind):
    document = made_up(kind, doc_id="d1")
    if kind.__name__ == "ToucheImageDoc":
        with pytest.raises(lexsieve.LexsieveError, match=r"pages.*--text-fields"):
            study([document])
        assert study([document], text_fields="pages").texts == {"d1": "textword"}
        return
    if hasattr(document, "default_text"):
        expected = words(document.default_text())
    else:
        expected = [f"{name}word" for name in WITHOUT_DEFAULT_TEXT[kind.__name__].split()]
    seen = study([document])
    assert words(seen.texts["d1"]) == expected != []
    if expected[0].endswith(("titleword", "headlineword")):
        assert next(iter(seen.fields.items())) == ("title", expected[0])


@pytest.mark.parametrize("kind", classes("qrels"), ids=lambda kind: kind.__name__)
def test_every_class_of_judgement(study, kind):
    grade = typing.get_type_hints(kind)["relevance"]
    judged = [("d1", 0), ("d1", 1), ("d2", 1)]
    qrels = [made_up(kind, query_id="q1", doc_id=doc, relevance=grade(n)) for doc, n in judged]
    assert mean(study(qrels=qrels))["AP"] == 0.5


def mean(seen):
    return json.loads(lexsieve.render(seen.results, "json"))["runs"]["FT"]["mean"]


@pytest.mark.parametrize(
    ("kind", "fields", "expected"),
    [
        ("BeirCovidQuery", ["query", "text"], "queryword textword"),
        ("BeirCovidQuery", ["title", "narr"], "queryword narrativeword"),
        ("CarQuery", ["title", "headings"], "titleword headingsword"),
        ("TrecPmQuery", ["gene"], "geneword"),
        ("Cast2020Query", ["manual_rewritten_utterance"], "manualrewrittenutteranceword"),
    ],
)
def test_topic_fields_by_a_datasets_own_names(study, kind, fields, expected):
    query = made_up(named("queries", kind), query_id="q1")
    assert study(queries=[query], topic_fields=fields).queries == [expected]


@pytest.mark.parametrize("option", ["topic_fields", "text_fields", "descriptor_field"])
def test_an_unknown_field_is_refused_with_the_known_ones(study, option):
    with pytest.raises(lexsieve.LexsieveError, match=f"--{option.replace('_', '-')} from text"):
        study(**{option: "summary"})


def test_text_fields_may_be_sections_or_pages(study):
    paper = made_up(named("docs", "Cord19FullTextDoc"), doc_id="d1")
    seen = study([paper], text_fields=["abstract", "body"])
    assert seen.fields == {"abstract": "abstractword", "body": "titleword textword"}
    page = made_up(named("docs", "WarcDoc"), doc_id="d1", body="<p>café</p>".encode())
    assert words(study([page], text_fields="body").texts["d1"]) == ["café"]


class Note(NamedTuple):
    doc_id: str
    title: str
    text: str

    def default_text(self):
        return self.text


@pytest.mark.parametrize(
    ("text", "body"),
    [("Bee hives", "hives"), ("hives Bee", "hives"), ("Beetles", "Beetles"), ("Bee", "")],
)
def test_the_title_comes_first_and_once(study, text, body):
    fields = study([Note("d1", "Bee", text)]).fields
    assert (fields["title"], fields.get("text", "")) == ("Bee", body)


def test_a_missing_title_is_no_word(study):
    article = made_up(named("docs", "WapoDoc"), doc_id="d1", title=None)
    assert study([article]).texts == {"d1": "bodyword"}


def test_repeated_ids_empty_queries_and_markup(study, caplog):
    docs = [GenericDoc("d1", "<p>honey <b>bees</b></p>"), GenericDoc("d1", "another"), DOCS[1]]
    queries = [*QUERIES, GenericQuery("q1", "wasps"), GenericQuery("q2", " ")]
    seen = study(docs, queries)
    assert (words(seen.texts["d1"]), len(seen.texts)) == (["honey", "bees"], 2)
    assert seen.queries == ["bees"]
    assert "Skipped 1 document" in caplog.text and "Skipped 2 topic" in caplog.text


def test_a_dataset_without_judgements(study):
    assert study(qrels=None).queries == ["bees"]


def test_a_dataset_without_queries_names_a_subset_that_has_some(here):
    with pytest.raises(lexsieve.LexsieveError, match="such as 'antique/test'"):
        lexsieve.run(dataset="antique", engine="smart", out=here / "out")
