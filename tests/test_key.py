"""KEY: its sizes, its model, its explanations, and that it ships as it was measured."""

import json
import math
import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lexsieve
from lexsieve import LexsieveError
from lexsieve.engines.lucene.engine import Lucene
from lexsieve.experiment.study import PAPERS_VARIANTS
from lexsieve.integrations import pyterrier
from lexsieve.weighting.model import BUILT_IN
from support import JUDGED, SAMPLE, SAMPLE_DOCS, SAMPLE_QRELS, SAMPLE_TOPICS, jsonl

ROWS = [json.loads(line) for line in SAMPLE_DOCS.read_text().splitlines()]
STUDY = {"topics": SAMPLE_TOPICS, "qrels": SAMPLE_QRELS}


def vectors(rows):
    return [row["vector"] for row in rows]


@pytest.fixture(scope="module")
def pruning():
    with lexsieve.Rewriter("KEY(0.4)").fit(ROWS) as rewriter:
        yield rewriter


def test_it_beats_full_text_on_scifacts_test_claims(here, kept_study):
    result = json.loads(here.lexsieve("run", *kept_study("SciFact"), "--format", "json").stdout)
    whole, key, pruned = (result["runs"][name] for name in ("FT", "KEY", "KEY(0.4)"))
    assert list(result["runs"]) == [*PAPERS_VARIANTS, "KEY", "KEY(0.4)"]
    assert "learnt from 2 of these 300" in result["note"]  # they are training claims too
    assert key["mean"]["AP"] > 1.02 * whole["mean"]["AP"]
    assert pruned["mean"]["AP"] > whole["mean"]["AP"]
    assert key["size"]["postings"] == whole["size"]["postings"]
    assert 0.399 < pruned["size"]["postings"] / whole["size"]["postings"] <= 0.4
    assert pruned["size"]["index_bytes"] < 0.72 * whole["size"]["index_bytes"]


def test_topics_that_the_built_in_model_learnt_from_are_marked(here, kept_study):
    text = here.lexsieve("run", *kept_study("CACM"), "--variants", "FT,KEY").stdout
    assert "Fitted: the weights of KEY were learnt from 52 of these 52" in " ".join(text.split())


def test_sizes_by_share_and_by_category(here):
    runs = here.results("run", *SAMPLE, "--variants", "FT,NP,KEY(NP),KEY(.20),KEY(1.0)")
    assert list(runs)[2:] == ["KEY(NP)", "KEY(0.2)", "KEY(1)"]
    whole, phrases, matched, fifth, everything = (run["size"]["postings"] for run in runs.values())
    assert phrases - 5 <= matched <= phrases
    assert 0.19 * whole < fifth <= 0.2 * whole
    assert everything == whole


def test_a_field_that_is_not_rewritten_keeps_its_terms():
    rows = lexsieve.rewrite(ROWS, "KEY(0.1)", rewrite_fields="text", engine="smart", stemmer="none")
    titles = lexsieve.rewrite(
        {row["id"]: row["title"] for row in ROWS}, "KEY", engine="smart", stemmer="none"
    )
    assert all(
        set(title) <= set(row) for title, row in zip(*map(vectors, (titles, rows)), strict=True)
    )


@settings(max_examples=15)
@given(st.lists(st.sampled_from(range(len(ROWS))), min_size=1, unique=True), st.text(max_size=40))
def test_a_document_is_weighted_the_same_in_any_batch(pruning, places, stray):
    expected = vectors(pruning.transform(ROWS))
    batch = [{"id": "stray", "text": f"It is {stray}"}, *(ROWS[place] for place in places)]
    assert vectors(pruning.transform(batch))[1:] == [expected[place] for place in places]


def test_every_route_gives_the_measured_weights(here, pruning):
    expected = vectors(pruning.transform(ROWS))
    result = lexsieve.run(ROWS, **STUDY, variants="KEY(0.4)", out=here / "out")
    assert result.runs["KEY(0.4)"].size.postings == sum(map(len, expected))
    pruning.save(here / "saved")
    for rows in (
        lexsieve.rewrite(ROWS, "KEY(0.4)"),
        lexsieve.rewrite(ROWS, study=here / "out"),
        here.rows("rewrite", "-", "--study", "saved", stdin=jsonl(*ROWS)),
        pickle.loads(pickle.dumps(pruning)).transform(ROWS),
    ):
        assert vectors(rows) == expected
    changed = pyterrier.Rewriter(study=here / "out").transform_iter(ROWS)
    assert list(changed) == [row | {"toks": own} for row, own in zip(ROWS, expected, strict=True)]
    (whole, *_) = lexsieve.rewrite(ROWS, study=here / "out", format="jsonl")
    delimited = " ".join(f"{term}|{weight}" for term, weight in expected[0].items())
    assert whole == ROWS[0] | {"lexsieve_weights": delimited}


def test_a_score_is_the_stored_weight_times_idf(here):
    lexsieve.run(ROWS, **STUDY, variants="KEY", out=here / "out")
    rows = lexsieve.rewrite(ROWS, study=here / "out")
    weights = {row["id"]: row["vector"]["bridg"] for row in rows if "bridg" in row["vector"]}
    idf = math.log((len(ROWS) + 1) / (len(weights) + 0.5))
    hits = lexsieve.search(here / "out/indexes/KEY", "Bridges")
    assert len(set(weights.values())) > 1
    assert {hit.id: 1000 * hit.score for hit in hits} == pytest.approx(
        {name: weight * idf for name, weight in weights.items()}, rel=0.02
    )


def test_its_terms_are_the_engines_own():
    text = (
        "O’Brien's ﬁne café: IL-2, T-cells, U.S.A., 3.14, don't a|3 x_y the 東京 🚀 ok👍🏽 Lego™ © ❤️ "
        + "ab" * 200
    )
    rows = [{"id": "odd", "text": text}, {"id": "stop", "text": "The and of."}, *ROWS]
    odd, stop, *_ = vectors(lexsieve.rewrite(rows, "KEY"))
    with Lucene() as engine:
        assert set(odd) == set(engine.terms(next(lexsieve.rewrite(rows, "FT"))["contents"]))
    assert stop == {}


def test_explain_agrees_with_what_is_indexed(here, pruning):
    pruning.save(here / "saved")
    text, title = ROWS[0]["text"], ROWS[0]["title"]
    words = lexsieve.explain(text, title=title, study=here / "saved")
    with Lucene() as engine:
        kept = {term for word in words if word.kept for term in engine.terms(word.text)}
    assert kept == set(vectors(pruning.transform(ROWS[:1]))[0])
    assert {word.weight for word in words if word.text.lower() == "the"} == {0}
    assert max(words, key=lambda word: word.weight).kept
    assert any(word.weight > 0 and not word.kept for word in words)

    lines = here.lexsieve("explain", text, "--title", title, "--docs", SAMPLE_DOCS).stdout
    assert [line.split("\t") for line in lines.splitlines()] == [
        [f"{word.weight:.2f}", "kept" if word.kept else "dropped", word.text] for word in words
    ]
    assert lexsieve.explain("Old dogs bark.", "2*N+JJ")[:2] == [("Old", 1, True), ("dogs", 2, True)]
    assert "Give --study or --docs" in here.refusal("explain", text)


def test_another_model_is_used_and_saved_with_the_study(here):
    model = json.loads(BUILT_IN.read_text())
    path = here.write("other.json", json.dumps(model | {"scale": 3 * model["scale"]}))
    here.lexsieve("run", *SAMPLE, "--variants", "FT,KEY", "--key-model", path)
    expected = vectors(lexsieve.rewrite(ROWS, "KEY", key_model=path))
    path.unlink()
    assert vectors(lexsieve.rewrite(ROWS, study=here / "lexsieve-out", variant="KEY")) == expected
    assert expected != vectors(lexsieve.rewrite(ROWS, "KEY"))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"kind": "other"}, "not a model for KEY"),
        ({"weighing": [1]}, "features are not those of KEY"),
        ({"scale": 0}, "not a model for KEY"),
    ],
)
def test_a_damaged_model_is_refused(here, change, message):
    here.write("model.json", json.dumps(json.loads(BUILT_IN.read_text()) | change))
    assert message in here.refusal("run", *SAMPLE, "--key-model", "model.json")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--variants", "FT+KEY"], "Put KEY first"),
        (["--variants", "2*KEY"], "Put KEY first"),
        (["--variants", "KEY-VB"], "Put KEY first"),
        (["--variants", "PRUNE(KEY)"], "KEY"),
        (["--variants", "KEY(0)"], "would keep nothing"),
        (["--variants", "KEY(PHRASE)"], "takes a share"),
        (["--variants", "KEY", "--k1", "2"], "on stored weights"),
        (["--variants", "FT", "--key-model", BUILT_IN], "no effect"),
    ],
)
def test_refusals(here, arguments, message):
    assert message in here.refusal("run", *SAMPLE, *arguments)


def test_a_format_must_suit_the_variant():
    with pytest.raises(LexsieveError, match="gives weights"):
        lexsieve.rewrite(ROWS, "KEY", format="contents")
    with pytest.raises(LexsieveError, match="gives text"):
        lexsieve.rewrite(ROWS, "NP", format="vector")


def test_a_query_log_and_documents_without_terms(here):
    here.write("docs", "1\tThe\n2\t\n3\tof and\n")
    runs = here.results("run", "docs", *JUDGED[:2], "--variants", "FT,KEY,KEY(0.4)")
    assert [run["size"]["postings"] for run in runs.values()] == [0, 0, 0]
