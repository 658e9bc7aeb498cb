import csv
import io
import json
import random
from itertools import islice

import numpy as np
import pytest

import lexsieve
from lexsieve import Document, LexsieveError
from lexsieve.corpus.shard import Shard, TaggedShard
from lexsieve.corpus.words import Words, words_of_texts
from lexsieve.data.readers.documents.reader import read_documents
from lexsieve.descriptors.features.occurrences import KINDS, keys_of_texts
from lexsieve.descriptors.features.units import Units
from lexsieve.tagging.tagger import TOKENS_ONLY, load_tagger
from lexsieve.tagging.tagset import BEGINS_PHRASE, IN_PHRASE, TAG_IDS, WORD
from support import SAMPLE, SAMPLE_DOCS, collection, jsonl, real_study

SUBJECTS = {"metal": "steel copper zinc", "fruit": "apple pear plum", "pet": "dog cat hamster"}
SKOS = """@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
<http://x/metal> a skos:Concept; skos:prefLabel "Metall"@de, "Metals"@en .
<http://x/drone> a skos:Concept; skos:prefLabel "Unmanned aircraft"@en; skos:altLabel "quadcopter"@en .
"""


def labelled(count, seed=0, prefix=""):
    choose = random.Random(seed)
    for number in range(count):
        subject = choose.choice(list(SUBJECTS))
        filler = [
            f"word{letter}{choose.choice('abcdefghij')}" for letter in choose.sample("abcdefgh", 4)
        ]
        text = f"{choose.choice(SUBJECTS[subject].split())}{choose.choice('xyz')}. " + ". ".join(
            filler
        )
        yield Document(str(number), {"text": text}, [prefix + subject])


def write(here, name, documents):
    return here.write(
        name, jsonl(*({"id": d.id, **d.fields, "descriptors": d.descriptors} for d in documents))
    )


def assigned(model, text, **options):
    return next(
        lexsieve.assign_descriptors(model, [Document("x", {"text": text})], **options)
    ).descriptors


def tagged_by_hand(text):
    """From word/TAG, with [ before a phrase's first word and ( before its others."""
    pairs = [token.split("/") for token in text.split()]
    shard = Shard.of([Document("1", {"text": " ".join(word.lstrip("[(") for word, _ in pairs)})])
    marks = [
        WORD | {"[": IN_PHRASE | BEGINS_PHRASE, "(": IN_PHRASE}.get(word[0], 0) for word, _ in pairs
    ]
    tokens = (
        load_tagger(TOKENS_ONLY)
        .tag(shard.text)
        ._replace(tags=np.array([TAG_IDS[tag] for _, tag in pairs]), marks=np.array(marks))
    )
    return Words.of(TaggedShard(shard.catalogue, shard.text, tokens))


def test_the_papers_title_gives_its_thirteen_groups():
    words = tagged_by_hand(
        "[Macromolecular/JJ (Deformation/NN (Model/NN to/TO Estimate/VB "
        "[Viscoelastic/JJ (Flow/NN (Effects/NNS in/IN [Polymer/NN (Melts/NNS"
    )
    expected = (
        "macromolecular deformation/NG; macromolecular deformation model/NG; deformation/NG; deformation model/NG; "
        "model/NG; viscoelastic flow/NG; viscoelastic flow effects/NGS; flow/NG; flow effects/NGS; effects/NGS; "
        "polymer/NG; polymer melts/NGS; melts/NGS"
    )
    assert sorted(KINDS["ng-all"].find(words).texts(words)) == sorted(expected.split("; "))


def test_groups_stop_at_phrases_and_adjectives_count_only_outside_them():
    words = tagged_by_hand("gave/VBD [Bergen/NNP [new/JJ (tyres/NNS dark/JJ red/JJ")
    assert sorted(KINDS["ng-all"].find(words).texts(words)) == [
        "bergen/NP",
        "dark red/AG",
        "dark/AG",
        "new tyres/NGS",
        "red/AG",
        "tyres/NGS",
    ]


def test_specific_units_are_those_that_no_longer_unit_of_the_model_contains():
    known = [
        "thermoplastic elastomer compounds",
        "elastomer compounds",
        "compounds",
        "cheap",
        "thermoplastic",
    ]
    units = Units("seq-spec", np.sort(keys_of_texts(known)[0]))
    words = words_of_texts(
        ["Cheap thermoplastic elastomer compounds, and elastomer-compounds. Elastomer; compounds"]
    )
    assert sorted(units.find(words)[0].texts(words)) == [
        "cheap",
        "compounds",
        "elastomer compounds",
        known[0],
    ]


def test_learnt_units_are_the_runs_that_hold_together():
    texts = [
        f"der {'heiße Quelle' if n % 10 == 0 else f'ding{n % 7}'} der rest{n}" for n in range(100)
    ]
    words = words_of_texts(texts)
    units = Units.fit("learnt", [words])
    found = set(units.find(words)[0].texts(words))
    assert "heiße quelle" in found
    assert not {"der heiße", "quelle der", "der"} & found


def test_a_single_term_score_is_the_papers_estimate():
    documents = [
        *labelled(100),
        *(Document(f"k{n}", {"text": "kiwi"}, ["pet" if n else "fruit"]) for n in range(7)),
    ]
    model = lexsieve.train_descriptors(documents, model="single-term", units="word", min_support=1)
    assert assigned(model, "A Kiwi", top=2) == [
        ("pet", "pet", pytest.approx(6.02 / 7.04), ["Kiwi"]),
        ("fruit", "fruit", pytest.approx(1.02 / 7.04), ["Kiwi"]),
    ]
    assert [each.descriptor for each in assigned(model, "kiwi")] == ["pet"]


def test_a_conjunction_finds_what_neither_unit_does():
    texts = {"yankee. plant": "nuclear", "yankee. game": "sport", "green. plant": "garden"}
    documents = [
        *labelled(400),
        *(Document(f"{t}{n}", {"text": t}, [d]) for t, d in texts.items() for n in range(15)),
    ]
    model = lexsieve.train_descriptors(documents, model="single-term", units="word")
    ((descriptor, _, _, evidence),) = assigned(model, "The plant at Yankee")
    assert (descriptor, set(evidence)) == ("nuclear", {"plant", "Yankee"})
    assert not assigned(model, "A plant")
    assert not assigned(
        lexsieve.train_descriptors(
            documents, model="single-term", units="word", conjunctions=False
        ),
        "yankee plant",
    )


@pytest.mark.parametrize("model", ["best", "single-term", "term-weighting"])
def test_train_assign_and_evaluate(here, model):
    train, test = (
        write(here, "train", labelled(600)),
        write(here, "test", [*labelled(50, 1), Document("blank", {"text": ""})]),
    )
    here.lexsieve(
        "descriptors", "train", train, "--out", "m", "--model", model, "--units", "seq-all"
    )
    result = here.lexsieve("descriptors", "assign", "m", test, "--precision", "0.9")
    rows = [json.loads(line) for line in result.stdout.splitlines()]
    for row, document in zip(rows, labelled(50, 1), strict=False):
        best = row["descriptors"][0]
        assert best["descriptor"] == document.descriptors[0]
        assert 0.5 < best["score"] <= 1
        assert document.text.startswith(best["evidence"][0])
    assert rows[-1] == {"id": "blank", "descriptors": []}
    assert "1 document(s) have no text" in result.stderr
    scores = json.loads(
        here.lexsieve("descriptors", "evaluate", "m", test, "--format", "json").stdout
    )
    assert (scores["documents"], scores["micro"]["recall"], scores["ndcg"]) == (50, 1, 1)
    assert scores["micro"]["precision"] >= 0.95


def test_evaluation_worked_out_by_hand(here):
    bank = here.write("bank.csv", "descriptor,unit,score\nA,a,0.9\nB,b,0.8\n")
    texts = [("a b", ["B"]), ("a", ["A", "C"]), ("z", ["A"]), ("a", [])]
    result = lexsieve.evaluate_descriptors(
        bank, [Document(str(n), {"text": t}, d) for n, (t, d) in enumerate(texts)]
    )
    assert (result.micro.precision, result.micro.recall) == pytest.approx((2 / 3, 2 / 4))
    assert result.macro.f1 == pytest.approx((0.5 + 1 + 0) / 3)
    assert result.f1_at_5 == pytest.approx((2 / 6 + 2 / 7 + 0) / 3)
    assert result.ndcg == pytest.approx((1 / np.log2(3) + 1 / (1 + 1 / np.log2(3))) / 3)
    assert (result.common.descriptors, result.rare.micro.recall, result.left_with_nothing) == (
        1,
        0.5,
        ["2"],
    )


@pytest.mark.parametrize("options", [{}, {"model": "single-term", "units": "word"}])
def test_an_edited_term_bank_assigns(here, options):
    lexsieve.train_descriptors(labelled(600), here / "m", **options)
    exported = here.lexsieve("descriptors", "rules", "m", "--format", "csv").stdout
    rules = list(csv.DictReader(io.StringIO(exported)))
    assert [rule["descriptor"] for rule in rules] == sorted(rule["descriptor"] for rule in rules)
    steel = next(
        rule for rule in rules if rule["unit"].startswith("steelx") and not rule["and_unit"]
    )
    assert (steel["descriptor"], float(steel["held_out_precision"])) == ("metal", 1)
    kept = [line for line in exported.splitlines() if "applex" not in line and ",word" not in line]
    bank = here.write(
        "bank.csv",
        "\n".join([*kept, "'=bird,Birds,Sea-Gull,nest", "melt,,polymer melts/NGS"]).replace(
            ",", ";"
        ),
    )
    texts = [
        "steelx. wordaa",
        "applex. wordaa",
        "A sea gull's nest",
        "A sea gull",
        "Flow in polymer melts",
    ]
    assert [[each.descriptor for each in assigned(bank, text)] for text in texts] == [
        ["metal"],
        [],
        ["=bird"],
        [],
        ["melt"],
    ]


def test_an_indexers_day(here):
    lines = (f"{d.text}\t<{d.descriptors[0]}>\n" for d in labelled(300, prefix="http://x/"))
    result = here.lexsieve(
        "descriptors",
        "train",
        here.write("annif.tsv", "".join(lines)),
        "--vocabulary",
        here.write("v.ttl", SKOS),
        "--out",
        "m",
    )
    assert "2 descriptor(s) are not in the vocabulary" in result.stderr
    sheet = 'Title;Abstract\nOn zincy;\nA survey;"Two\nQuadcopters"\n'
    output = here.lexsieve(
        "descriptors", "assign", "m", "-", "--format", "csv", "--top", "1", stdin=sheet
    ).stdout
    rows = [
        (row["id"], row["label"], row["evidence"]) for row in csv.DictReader(io.StringIO(output))
    ]
    assert rows == [("stdin:2", "Metals", "zincy"), ("stdin:3", "Unmanned aircraft", "Quadcopters")]
    assert (
        "Metals"
        not in here.lexsieve(
            "descriptors", "assign", "m", "-", "--exclude", "metals", stdin="zincy"
        ).stdout
    )


def test_too_few_documents_to_calibrate(caplog):
    documents = [
        Document(f"{s}{n}", {"text": f"about {words}"}, [s])
        for s, words in SUBJECTS.items()
        for n in range(2)
    ]
    model = lexsieve.train_descriptors([*documents, Document("new", {"text": "not yet indexed"})])
    assert "too few to calibrate" in caplog.text
    assert "1 document(s) that have no descriptors" in caplog.text
    assert [each.descriptor for each in assigned(model, "copper and zinc")] == ["metal"]
    with pytest.raises(LexsieveError, match="too little held-out evidence"):
        assigned(model, "zinc", precision=0.8)
    with pytest.raises(LexsieveError, match="--descriptor-field"):
        lexsieve.train_descriptors([Document("1", {"text": "a"})])


@pytest.mark.parametrize("model", ["best", "single-term", "term-weighting"])
def test_one_document_is_enough_not_to_fail(model):
    trained = lexsieve.train_descriptors([Document("1", {"text": "Zinc"}, ["metal"])], model=model)
    assert assigned(trained, "") == assigned(trained, "unheard of") == []


def test_descriptor_fields_in_the_index(here):
    here.write("labels.tsv", "<bees>\tHoney bees\n")
    runs = here.results(
        "run", *SAMPLE, "--variants", "FT,GOLD,FT+DESC", "--vocabulary", "labels.tsv"
    )
    assert (
        runs["FT+DESC"]["size"]["words"]
        > runs["FT"]["size"]["words"]
        > runs["GOLD"]["size"]["words"]
    )
    found = here.lexsieve(
        "search", "lexsieve-out/indexes/GOLD", "disease", "--descriptor", "honey bees"
    ).stdout
    assert [line.split("\t")[1::2] for line in found.splitlines()] == [
        ["d48", "Honey bees; disease"]
    ]
    row = here.rows("rewrite", SAMPLE_DOCS, "--variant", "CD+GOLD", "--vocabulary", "labels.tsv")[
        47
    ]
    assert row == {
        "id": "d48",
        "contents": "Honey bees disease",
        "descriptors": ["bees", "disease"],
    }
    here.write("bank.csv", "descriptor,label,unit\nm,Parasites,mites\n")
    row = here.rows("rewrite", SAMPLE_DOCS, "--variant", "DESC", "--descriptor-model", "bank.csv")[
        47
    ]
    assert row == {"id": "d48", "contents": "Parasites", "descriptors": ["m"]}


def test_cross_fitting_never_shows_a_document_its_own_answers():
    def first_row(answers):
        documents = [Document("x", {"text": "zincy. unique gadget"}, answers), *labelled(120)]
        return next(lexsieve.rewrite(documents, "DESC"))["descriptors"]

    assert first_row(["gadget"]) == first_row(["pet"]) == ["metal"]


def test_reuters():
    train, test = collection("reuters/train.jsonl.gz"), collection("reuters/test.jsonl.gz")
    model = lexsieve.train_descriptors(train)
    assert lexsieve.evaluate_descriptors(model, test).micro.f1 >= 0.89
    assert lexsieve.evaluate_descriptors(model, test, precision=0.9).micro.precision >= 0.87
    rows = {
        (row.assignment, row.model, row.units): row
        for row in lexsieve.study_descriptors(train, test)
    }
    assert len(rows) == 14 + 3
    rule = rows["rule", "single-term", "seq-all"]
    assert (rule.precision, rule.recall) == pytest.approx((0.57, 0.84), abs=0.03)


def test_descriptors_help_on_cystic_fibrosis(here):
    runs = here.results("run", *real_study("Cystic Fibrosis"), "--variants", "FT,FT+GOLD,FT+DESC")
    assert runs["FT+GOLD"]["mean"]["AP"] == pytest.approx(0.2895, abs=0.005)
    assert runs["FT+DESC"]["mean"]["AP"] > runs["FT"]["mean"]["AP"]


def test_a_model_is_the_same_on_any_number_of_cores():
    documents = list(islice(read_documents([collection("reuters/train.jsonl.gz")]), 1000))
    models = [lexsieve.train_descriptors(documents, workers=count) for count in (1, 4)]
    one, four = (list(lexsieve.assign_descriptors(each, documents[:50])) for each in models)
    assert one == four
