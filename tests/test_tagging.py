import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

import lexsieve
from lexsieve import Document
from lexsieve.corpus.shard import Shard, tag_shard
from lexsieve.tagging import builtin
from lexsieve.tagging.network import CEILING, WEIGHT_SCALE, WEIGHTS, Network
from lexsieve.tagging.tagset import TAGS
from support import SAMPLE_DOCS, collection, package


def tagged(*texts, tagger="builtin"):
    return tag_shard(tagger, Shard.of([Document(str(n), {"text": t}) for n, t in enumerate(texts)]))


def tokens(text):
    shard = tagged(text)
    return shard.spellings(np.arange(len(shard.is_word)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don't touch O'Brien's car.", "Do n't touch O'Brien 's car ."),
        ("The U.S. spent $1,000.50 (3.5%)...", "The U.S. spent $ 1,000.50 ( 3.5 % ) ..."),
        ("IL-2 in T-cells -- and/or", "IL-2 in T - cells -- and / or"),
        ("naïve β-cells’ café’s—日本語", "naïve β - cells ’ café ’s — 日本語"),
        ("a\xa0b\u2003c\td\n", "a b c d"),
    ],
)
def test_tokens(text, expected):
    assert tokens(text) == expected.split()


@given(st.text(st.characters(codec="utf-8") | st.sampled_from("an't. -1'sS")))
def test_tokens_are_in_order_and_lose_no_letter_or_digit(text):
    shard = tagged(text)
    assert (
        np.diff(np.stack([shard.tokens.starts, shard.tokens.ends], 1).ravel().astype(int)) >= 0
    ).all()
    words = shard.spellings(np.flatnonzero(shard.is_word))
    assert list(filter(str.isalnum, "".join(words))) == list(filter(str.isalnum, text))


@pytest.mark.parametrize("recase", [str, str.lower, str.upper])
def test_tags_in_any_casing(recase):
    shard = tagged(recase("The old engineers quickly tested a new bridge"))
    assert [TAGS[tag][:2] for tag in shard.tokens.tags] == [
        "DT",
        "JJ",
        "NN",
        "RB",
        "VB",
        "DT",
        "JJ",
        "NN",
    ]


def test_a_text_is_tagged_the_same_alone_and_in_any_company(monkeypatch):
    texts = SAMPLE_DOCS.read_text().splitlines()
    alone = [tagged(text).tokens for text in texts]
    monkeypatch.setattr(builtin, "STRETCH", 97)
    together = tagged(*texts).tokens
    assert (together.tags == np.concatenate([each.tags for each in alone])).all()
    assert (together.marks == np.concatenate([each.marks for each in alone])).all()


def test_weights_are_small_and_their_sums_exact_in_float32():
    network = Network()
    assert WEIGHTS.stat().st_size <= 10_000_000
    for weights, bias, most in [
        (network.first, 0, 128 * 10),
        (network.second, network.second_bias, CEILING),
        (network.output, network.output_bias, 2 * CEILING),
    ]:
        assert ((np.abs(weights).sum(axis=-2) * most + np.abs(bias)) * WEIGHT_SCALE).max() < 2**24


def test_accuracy_on_real_treebanks():
    collection("tagged")
    from tagger_accuracy import built_in, phrase_f1, tag_accuracy

    nlp = built_in()
    assert tag_accuracy(nlp, str) >= 0.962
    assert tag_accuracy(nlp, str.lower) >= 0.956
    assert tag_accuracy(nlp, str.upper) >= 0.955
    assert phrase_f1(nlp) >= 0.94


def test_spacy_component_keeps_the_docs_own_tokens():
    nlp = spacy.blank("en")
    nlp.add_pipe("lexsieve_tagger")
    doc, empty = nlp.pipe(["Heavy  lorries cross the old\nbridge.", ""])
    assert [token.pos_ for token in doc] == [
        "ADJ",
        "SPACE",
        "NOUN",
        "VERB",
        "DET",
        "ADJ",
        "SPACE",
        "NOUN",
        "PUNCT",
    ]
    assert doc[2].tag_ == "NNS"
    assert [span.text for span in doc.spans["noun_phrases"]] == [
        "Heavy  lorries",
        "the old\nbridge",
    ]
    assert len(empty.spans["noun_phrases"]) == 0


def test_a_spacy_pipeline_as_the_tagger(here):
    here.write("docs.tsv", "1\tCafé – The old engineers tested a new bridge.\n2\t\n")
    rows = here.rows(
        "rewrite", "docs.tsv", "--variant", "JJ+VB", "--tagger", package("en_core_web_sm")
    )
    assert [row["contents"] for row in rows] == ["old new tested", ""]


def test_a_missing_pipeline_names_the_remedy(here):
    assert "spacy download xx_none" in here.refusal(
        "tag", SAMPLE_DOCS, "--out", "s", "--tagger", "xx_none"
    )
    assert not (here / "s").exists()


def test_a_store_resumes_and_is_never_stale(here, monkeypatch):
    monkeypatch.setattr("lexsieve.corpus.shard.SHARD_DOCUMENTS", 25)
    store = lexsieve.tag(SAMPLE_DOCS, here / "store")
    kept, lost, _ = map(store.tags_path, store.manifest.shards)
    before, written = lost.read_bytes(), kept.stat().st_mtime_ns
    lost.unlink()
    lexsieve.tag(SAMPLE_DOCS, here / "store")
    assert (lost.read_bytes(), kept.stat().st_mtime_ns) == (before, written)
    assert list(lexsieve.rewrite(here / "store", "NP")) == list(lexsieve.rewrite(SAMPLE_DOCS, "NP"))

    changed = lexsieve.tag([Document("d1", {"text": "Dogs bark."})], here / "store")
    assert [document.text for document in changed.documents()] == ["Dogs bark."]
    assert len(list(changed.folder.glob("*.npz"))) == 2


def test_the_masks_that_a_category_is_written_with():
    shard = tagged("Heavy lorries cross the old bridge.")
    assert shard.spellings(shard.is_head) == ["lorries", "bridge"]
    assert shard.spellings(shard.in_noun_phrase & ~shard.is_head) == ["Heavy", "the", "old"]
    with pytest.raises(lexsieve.LexsieveError, match="unknown Penn tag 'NOUN'"):
        shard.tagged("NOUN")
