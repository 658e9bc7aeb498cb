"""What was measured is what ships: every route to rewritten text gives the same text."""

import json
import pickle
import shutil
from itertools import count

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import lexsieve
from lexsieve import Document, LexsieveError
from lexsieve.engines.smart.engine import Smart
from lexsieve.integrations import pyterrier
from support import JUDGED, SAMPLE, SAMPLE_DOCS, SAMPLE_QRELS, SAMPLE_TOPICS, jsonl

ROWS = [json.loads(line) for line in SAMPLE_DOCS.read_text().splitlines()][:24]
ROWS[0]["text"] += " O’Brien's ﬁne <b>café</b> &amp; T-cells."
FOLDERS = count()

categories = st.sampled_from(["FT", "NP", "N", "JJ", "VB", "H", "TITLE"])
sizes = st.sampled_from(["0.3", "0.7"]) | categories
samples = st.builds(
    "PRUNE({},of={},lead={})".format, sizes, categories, st.integers(0, 1)
) | st.builds("RAND({},seed={})".format, sizes, st.integers(1, 3))
own_words = categories | samples
added = st.builds(
    "+{}*{}".format, st.integers(1, 2), own_words | st.sampled_from(["PHRASE", "GOLD", "DESC"])
)
expressions = st.builds(
    "{}{}".format, own_words, st.lists(added | own_words.map("-{}".format), max_size=2).map("".join)
)


@lexsieve.register_engine
class Recording(Smart):
    """A real engine that also notes the text that it is given."""

    name = "recording"

    def build(self, batches, folder):
        batches = list(batches)
        (folder / "indexed.json").write_text(
            json.dumps([text for each in batches for text in each.contents])
        )
        return super().build(batches, folder)


def contents(rows):
    return [row["contents"] for row in rows]


@settings(max_examples=5)
@given(expressions, st.sampled_from([1, 5, 7, 24]), st.sampled_from([(), ("text",)]))
@example("PRUNE(0.5)", 5, ())
@example("PRUNE(0.5,lead=1)+DESC", 7, ("text",))
def test_every_route_gives_the_indexed_text(here, expression, batch_size, rewrite_fields):
    out, options = here / f"out{next(FOLDERS)}", {"rewrite_fields": rewrite_fields}
    if "DESC" in expression:
        options["descriptor_model"] = here.write(
            "bank.csv", "descriptor,label,unit\nw,Moving air,wind\n"
        )
    engine = {"engine": "recording"} if "PRUNE" in expression or "RAND" in expression else {}
    lexsieve.run(
        ROWS, topics={"1": "wind"}, engine="recording", variants=expression, out=out, **options
    )
    indexed = json.loads(next(out.glob("indexes/*/indexed.json")).read_text())
    batches = [ROWS[start : start + batch_size] for start in range(0, len(ROWS), batch_size)]

    assert contents(lexsieve.rewrite(ROWS, expression, **options, **engine)) == indexed
    assert (
        contents(here.rows("rewrite", "-", "--study", out, stdin=jsonl(*batches[-1])))
        == indexed[-len(batches[-1]) :]
    )
    assert [
        text for batch in batches for text in contents(lexsieve.rewrite(batch, study=out))
    ] == indexed
    fitted = lexsieve.Rewriter(expression, **options, **engine).fit(ROWS)
    assert [text for batch in batches for text in contents(fitted.transform(batch))] == indexed

    def words(rows):  # each field has its own copies, so the words are the same in another order
        return [sorted(f"{row['title']} {row['text']}".split()) for row in rows]

    expected = [sorted(text.split()) for text in indexed]
    assert (
        words(lexsieve.rewrite(ROWS, study=out, format="jsonl"))[1:] == expected[1:]
    )  # the first keeps its spelling
    fields, rows = ["title", "text"], [row | {"docno": row["id"]} for row in ROWS]
    for transformer in (
        pyterrier.Rewriter(study=out),
        pyterrier.Rewriter(expression, fields, **options, **engine).fit(rows),
    ):
        starts = range(0, len(rows), batch_size)
        changed = [
            row
            for start in starts
            for row in transformer.transform_iter(rows[start : start + batch_size])
        ]
        assert words(changed) == expected


def test_a_variant_that_learns_is_never_fitted_on_a_batch():
    with pytest.raises(LexsieveError, match="Fit the Rewriter on the whole collection"):
        next(
            pyterrier.Rewriter("PRUNE(0.5)", engine="smart").transform_iter([{"text": "Red cars."}])
        )
    with pytest.raises(LexsieveError, match="Fit the Rewriter on the whole collection"):
        lexsieve.Rewriter("PRUNE(0.5)", engine="smart").transform(ROWS)


def test_a_saved_rewriter_needs_nothing_that_it_was_made_from(here):
    bank = here.write("made/bank.csv", "descriptor,unit\nw,wind\n")
    vocabulary = here.write("made/labels.tsv", 'bridges\tSpans, "large"\n')
    options = {
        "engine": "smart",
        "stemmer": "none",
        "descriptor_model": bank,
        "vocabulary": vocabulary,
    }
    rewriter = lexsieve.Rewriter("PRUNE(0.5)+GOLD+DESC+PHRASE", **options).fit(ROWS)
    expected = list(rewriter.transform(ROWS))
    assert 'Spans, "large"' in expected[1]["contents"]
    rewriter.save(here / "saved")
    shutil.rmtree(here / "made")
    loaded = lexsieve.Rewriter.load((here / "saved").rename(here / "moved"))
    assert (
        list(loaded.transform(ROWS))
        == list(lexsieve.rewrite(ROWS, study=here / "moved"))
        == expected
    )
    assert loaded.key == rewriter.key
    assert loaded.transform_queries("steel bridges") == ["steel bridges steelqbridgq"]
    with pytest.raises(LexsieveError, match="something other than a Rewriter"):
        rewriter.save(here.path)


def test_the_key_follows_all_that_shapes_the_text():
    def key(variant="PRUNE(0.5)", rows=ROWS, **options):
        return lexsieve.Rewriter(variant, engine="smart", **options).fit(rows).key

    keys = [
        key(),
        key("PRUNE(0.6)"),
        key(rows=ROWS[1:]),
        key(stemmer="none"),
        key(rewrite_fields="text"),
        key(query_variant="N"),
        key(keep_markup=True),
    ]
    assert len(set(keys)) == len(keys)
    assert key(" prune( 0.5 )") == keys[0]


def test_a_rewriter_can_be_sent_to_another_process():
    rewriter = pickle.loads(pickle.dumps(lexsieve.Rewriter("N")))
    pruning = lexsieve.Rewriter("PRUNE(0.5)", engine="smart").fit(ROWS)
    assert list(pickle.loads(pickle.dumps(pruning)).transform(ROWS)) == list(
        pruning.transform(ROWS)
    )
    assert contents(rewriter.transform([Document("1", {"text": "The dogs barked."})])) == ["dogs"]


def test_a_study_ships_with_its_own_layout_and_term_bank(here):
    table = "id,text,tags\nd1,Le café is near the steel bridge,x|y\nd2,A steady wind,y\n".encode(
        "cp850"
    )
    here.write("docs.csv", table)
    here.write("bank.csv", "descriptor,unit\nw,wind\n")
    layout = ["--encoding", "cp850", "--descriptor-field", "tags", "--descriptor-delimiter", "|"]
    study = [
        "docs.csv",
        *JUDGED,
        "--engine",
        "smart",
        "--variants",
        "FT+GOLD+DESC,N",
        "--descriptor-model",
        "bank.csv",
    ]
    here.lexsieve("run", *study, *layout)
    here.write("bank.csv", "descriptor,unit\nb,bridge\n")
    ship = ["rewrite", "docs.csv", "--study", "lexsieve-out", "--variant"]
    assert contents(here.rows(*ship, "FT+GOLD+DESC")) == [
        "Le café is near the steel bridge x y",
        "A steady wind y w",
    ]
    assert contents(here.rows("rewrite", "-", *ship[2:], "N", stdin="1\tThe dogs barked.\n")) == [
        "dogs"
    ]
    assert contents(here.rows(*ship, "JJ"))[1] == "steady"
    assert "has not been fitted" in here.refusal(*ship, "PRUNE(0.5)")
    assert "name one variant" in here.refusal(*ship[:-1])


def test_no_option_overrides_what_a_study_measured(here):
    here.lexsieve(
        "run",
        *SAMPLE,
        "--engine",
        "smart,recording",
        "--variants",
        "PRUNE(0.5)",
        "--rewrite-fields",
        "text",
    )
    ship = ["rewrite", SAMPLE_DOCS, "--study", "lexsieve-out"]
    agreeing = [
        "--rewrite-fields",
        "text",
        "--tagger",
        "builtin",
        "--engine",
        "recording",
        "--stemmer",
        "porter",
    ]
    assert here.rows(*ship, *agreeing) == here.rows(*ship)
    for option in (
        ["--rewrite-fields", "title"],
        ["--tagger", "tokens-only"],
        ["--stemmer", "none"],
    ):
        assert f"not measured with that {option[0]}" in here.refusal(*ship, *option)
    assert "engine of this study" in here.refusal(*ship, "--engine", "lucene")


def test_descriptors_that_a_study_learnt_ship_too(here):
    out = here / "out"
    lexsieve.run(
        SAMPLE_DOCS,
        topics=SAMPLE_TOPICS,
        qrels=SAMPLE_QRELS,
        engine="recording",
        variants="DESC",
        out=out,
    )
    indexed = json.loads((out / "indexes/DESC/indexed.json").read_text())
    assert any(indexed)
    new = {
        "id": "new",
        "title": "Old bridges",
        "text": "A steel bridge and a suspension bridge in the wind.",
    }
    *known, last = lexsieve.rewrite([*ROWS[1:], new], study=out)
    assert contents(known) == indexed[1 : len(ROWS)]
    assert "bridges" in last["descriptors"]


def test_a_studys_rewriters_outlive_a_later_study_and_so_do_the_users_files(here):
    study = ["run", *SAMPLE, "--engine", "smart", "--rewrite-fields", "text", "--variants"]
    ship = ["--study", "lexsieve-out", "--variant"]
    here.write("labels.tsv", "bridges\tViaducts\n")
    here.lexsieve(*study, "FT,FT+GOLD,PRUNE(0.5)", "--vocabulary", "labels.tsv")
    pruned = here.rows("rewrite", SAMPLE_DOCS, *ship, "PRUNE(0.5)")
    lexsieve.Rewriter("N").save(here / "lexsieve-out/rewriters/mine")
    here.lexsieve(*study, "FT")
    assert here.rows("rewrite", SAMPLE_DOCS, *ship, "PRUNE(0.5)") == pruned
    gold = here.rows("rewrite", SAMPLE_DOCS, *ship, "GOLD", "--vocabulary", "labels.tsv")
    assert "Viaducts" in gold[0]["contents"]
    assert here.rows(
        "rewrite", "-", *ship, "N", stdin=jsonl({"id": "1", "title": "A red pot"})
    ) == [{"id": "1", "contents": "A red pot"}]

    here.lexsieve(*study, "FT", "--stemmer", "none")
    assert sorted(path.name for path in here.path.glob("*/rewriters/*/")) == ["FT", "mine"]
    notes = here.write("lexsieve-out/rewriters/FT/notes.txt", "mine")
    assert "did not make this file" in here.refusal(*study, "FT")
    assert notes.exists()


def test_queries_are_texts_and_lose_their_markup_as_topics_do():
    rewriter = lexsieve.Rewriter("NP")
    assert rewriter.transform_queries(["<b>hot</b> &amp; cold"]) == ["hot & cold"]
    for queries in ({"1": "bridges"}, [None], None):
        with pytest.raises(LexsieveError, match="must be texts"):
            rewriter.transform_queries(queries)
