import re

import numpy as np
import pytest

import lexsieve
from lexsieve import Document, LexsieveError
from lexsieve.corpus.shard import Shard, TaggedShard
from lexsieve.tagging.tagger import TAGGERS, Tagger, Token, load_tagger
from lexsieve.tagging.tagset import BEGINS_PHRASE, HEAD, IN_PHRASE, WORD

PLUGIN = r"""
import re
from lexsieve.tagging.tagger import Tagger, Token

class Capitals(Tagger):
    identity = "capitals 1"

    def annotate(self, text):
        for word in re.finditer(r"\w+", text):
            if word[0].istitle():
                yield Token(word.start(), word.end(), "NNP", "B")
            else:
                yield Token(word.start(), word.end(), "XX")
"""


class Annotated(Tagger):
    """Reads its labels from the text: `dog/NN/B`, with `/head` after a head."""

    identity = "annotated"

    def annotate(self, text):
        for found in re.finditer(r"(\S+?)/(\S+?)/([BIO])(/head)?", text):
            yield Token(*found.span(1), found[2], found[3], True if found[4] else None)


class Fixed(Tagger):
    identity = "fixed"

    def __init__(self, *tokens):
        self.tokens = tokens

    def annotate(self, text):
        return self.tokens


def tagged(tagger, *texts):
    shard = Shard.of([Document(str(n), {"text": text}) for n, text in enumerate(texts)])
    return TaggedShard(shard.catalogue, shard.text, tagger.tag(shard.text))


def marked(shard, mark):
    return " ".join(shard.spellings(np.flatnonzero(shard.marked(mark))))


def test_characters_become_bytes_and_chunks_become_marks():
    shard = tagged(
        Annotated(),
        "Größe/NN/B (/(/O naïve/JJ/B 日本/NNP/I '/POS/I",
        "",
        "stray/JJ/I dogs/NNS/I bark/VBP/O court/NN/B/head martial/JJ/I",
    )
    assert marked(shard, WORD) == "Größe naïve 日本 stray dogs bark court martial"
    assert marked(shard, IN_PHRASE) == "Größe naïve 日本 ' stray dogs court martial"
    assert marked(shard, BEGINS_PHRASE) == "Größe naïve stray court"
    assert marked(shard, HEAD) == "Größe 日本 dogs court"
    assert shard.kept_text(shard.tagged("NNP", "NNS")) == ["日本", "", "dogs"]


@pytest.mark.parametrize("texts", [[], [""], ["", "no tokens"]])
def test_nothing_to_tag(texts):
    tokens = tagged(Annotated(), *texts).tokens
    built_in = tagged(load_tagger("builtin"), "").tokens
    assert [(len(column), column.dtype) for column in tokens] == [(0, c.dtype) for c in built_in]


@pytest.mark.parametrize(
    ("tokens", "message"),
    [
        ([("café", "NN")], "Yield lexsieve.Token"),
        ([Token(0, 4.0, "NN")], "whole numbers"),
        ([Token(0, 5, "NN")], "count characters"),
        ([Token(-1, 2, "NN")], "count characters"),
        ([Token(2, 2, "NN")], "count characters"),
        ([Token(0, 3, "NN"), Token(2, 4, "NN")], "not overlap"),
        ([Token(0, 4, "NOUN")], "Penn tags NN NNS"),
        ([Token(0, 4, "NN", "B-VP")], "chunk must be B"),
        ([Token(0, 4, "NN", "O", True)], "inside a noun phrase"),
    ],
)
def test_a_bad_token_is_shown_with_its_text_and_the_rule(tokens, message):
    with pytest.raises(LexsieveError, match=f"tagger 'fixed' gave .* 'café'. .*{message}"):
        tagged(Fixed(*tokens), "café")


@pytest.mark.parametrize("annotations", [[], [None], [[], []]])
def test_each_text_needs_its_tokens(annotations):
    tagger = Fixed()
    tagger.annotate_all = lambda texts: annotations
    with pytest.raises(LexsieveError, match="for each text"):
        tagged(tagger, "one")


@pytest.mark.parametrize(
    ("plugin", "message"),
    [
        (len, "not a subclass"),
        (Tagger, "has no identity"),
        (type("Idle", (Tagger,), {"identity": "idle"}), "no method annotate"),
    ],
)
def test_an_incomplete_plugin(monkeypatch, plugin, message):
    monkeypatch.setitem(TAGGERS.registered, message, plugin)
    with pytest.raises(LexsieveError, match=message):
        tagged(load_tagger(message), "text")


def test_an_entry_point_reaches_the_worker_processes(here, monkeypatch):
    here.write("site/capitals_plugin.py", PLUGIN)
    here.write("site/capitals-1.dist-info/METADATA", "Name: capitals\nVersion: 1\n")
    here.write(
        "site/capitals-1.dist-info/entry_points.txt",
        "[lexsieve.taggers]\ncapitals = capitals_plugin:Capitals\n",
    )
    monkeypatch.syspath_prepend(here / "site")
    monkeypatch.delitem(vars(TAGGERS), "_installed", raising=False)
    documents = [Document("1", {"text": "Émile crossed the Rhône."})]
    store = lexsieve.tag(documents, here / "store", tagger="capitals", workers=1)
    assert store.manifest.tagger_identity == "capitals 1"
    assert [marked(shard, HEAD) for shard in store] == ["Émile Rhône"]
    with pytest.raises(LexsieveError, match=r"taggers are builtin, tokens-only, .*capitals"):
        load_tagger("capitols")
