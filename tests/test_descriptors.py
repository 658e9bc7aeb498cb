import csv
import io
import json
import random
from functools import cache
from itertools import islice

import numpy as np
import pytest

import lexsieve
from harness import STUDIES
from lexsieve import Document, LexsieveError
from lexsieve.corpus.shard import Shard, TaggedShard
from lexsieve.corpus.words import Words, words_of_texts
from lexsieve.data.readers.documents.reader import read_documents
from lexsieve.descriptors.features.occurrences import KINDS, keys_of_texts
from lexsieve.descriptors.features.units import Units
from lexsieve.descriptors.model import DescriptorModel
from lexsieve.reports.descriptors import assignment_lines, evaluation_text, rules_text
from lexsieve.tagging.tagger import TOKENS_ONLY, load_tagger
from lexsieve.tagging.tagset import BEGINS_PHRASE, IN_PHRASE, TAG_IDS, WORD
from support import SAMPLE_DOCS, SAMPLE_QRELS, SAMPLE_TOPICS, collection, jsonl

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


@cache
def trained(model="best", units=None):
    """A model of 600 labelled documents, shared by the tests that ask for the same one."""
    return lexsieve.train_descriptors(labelled(600), model=model, units=units)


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
    assert [each[:4] for each in assigned(model, "A Kiwi", top=2)] == [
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
    ((descriptor, _, _, evidence, *_),) = assigned(model, "The plant at Yankee")
    assert (descriptor, set(evidence)) == ("nuclear", {"plant", "Yankee"})
    assert not assigned(model, "A plant")
    assert not assigned(
        lexsieve.train_descriptors(
            documents, model="single-term", units="word", conjunctions=False
        ),
        "yankee plant",
    )


@pytest.mark.parametrize("model", ["best", "single-term", "term-weighting"])
def test_train_assign_and_evaluate(here, caplog, model):
    trained(model, "seq-all").save(here / "m")
    test = write(here, "test", [*labelled(50, 1), Document("blank", {"text": ""})])
    documents = lexsieve.assign_descriptors(here / "m", test, precision=0.9)
    rows = [json.loads(line) for line in assignment_lines(documents, "jsonl")]
    for row, document in zip(rows, labelled(50, 1), strict=False):
        best = row["descriptors"][0]
        assert best["descriptor"] == document.descriptors[0]
        assert 0.5 < best["score"] <= 1
        assert document.text.startswith(best["evidence"][0])
    assert rows[-1] == {"id": "blank", "descriptors": []}
    assert "1 document(s) have no text" in caplog.text
    result = lexsieve.evaluate_descriptors(here / "m", test)
    scores = json.loads(evaluation_text(result, "json", by_descriptor=False))
    assert (scores["documents"], scores["micro"]["recall"], scores["ndcg"]) == (50, 1, 1)
    assert scores["micro"]["precision"] >= 0.95


@pytest.mark.parametrize("model", ["best", "single-term", "term-weighting", "term bank"])
def test_a_saved_copy_has_the_same_key_and_assignments(here, model):
    if model == "term bank":
        bank = "descriptor,label,unit,and_unit\nm,Metals,steelx,\np,,dogy,title: cat/STEM\n"
        original = lexsieve.load_descriptor_model(here.write("bank.csv", bank))
    else:
        original = trained(model, "seq-all")
    expected = assigned(original, "Steelx")
    original.save(str(here / "copy"))
    copy = DescriptorModel.load(str(here / "copy"))
    assert (copy.key, copy.rules) == (original.key, original.rules)
    assert assigned(copy, "Steelx") == expected != []


def test_the_key_follows_a_term_banks_edits(here):
    rules = ["a,A,x,1", "b,A,x,1", "a,B,x,1", "a,A,y,1", "a,A,title: x,1", "a,A,x,0.5"]
    banks = (here.write("bank.csv", f"descriptor,label,unit,score\n{rule}\n") for rule in rules)
    assert len({lexsieve.load_descriptor_model(bank).key for bank in banks}) == len(rules)


def test_the_key_follows_where_the_training_documents_end():
    def key(*fields):
        documents = [Document(str(n), each, ["metal"]) for n, each in enumerate(fields)]
        return lexsieve.train_descriptors(documents, model="single-term", units="word").key

    first_has_title = [{"title": "zinc", "text": "ore"}, {"text": "mine"}]
    second_has_title = [{"text": "zinc"}, {"title": "ore", "text": "mine"}]
    assert key(*first_has_title) == key(*first_has_title) != key(*second_has_title)


def test_a_model_is_not_saved_to_a_url():
    with pytest.raises(LexsieveError, match="local folder"):
        trained().save("memory://models/m")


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
    exported = rules_text(trained(**options).rules, "csv")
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
    others = assigned(here / "m", "zincy", exclude="metals")
    assert "Metals" not in [each.label for each in others]
    bank = here.lexsieve("descriptors", "rules", "m", "--format", "csv").stdout
    report = here.lexsieve("descriptors", "evaluate", here.write("bank.csv", bank), "annif.tsv")
    assert "of 300 documents are left with nothing" in report.stdout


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
    fitted = lexsieve.train_descriptors([Document("1", {"text": "Zinc"}, ["metal"])], model=model)
    assert assigned(fitted, "") == assigned(fitted, "unheard of") == []


def test_descriptor_fields_in_the_index(here):
    vocabulary = here.write("labels.tsv", "<bees>\tHoney bees\n")
    result = lexsieve.run(
        SAMPLE_DOCS,
        topics=SAMPLE_TOPICS,
        qrels=SAMPLE_QRELS,
        out=here / "out",
        variants=["FT", "GOLD", "FT+DESC"],
        vocabulary=vocabulary,
    )
    runs = json.loads(lexsieve.render(result, "json"))["runs"]
    words = {name: run["size"]["words"] for name, run in runs.items()}
    assert words["FT+DESC"] > words["FT"] > words["GOLD"]
    hits = lexsieve.search(here / "out/indexes/GOLD", "disease", descriptors=["honey bees"])
    assert [(hit.id, list(hit.descriptors.values())) for hit in hits] == [
        ("d48", ["Honey bees", "disease"])
    ]


def test_descriptor_fields_in_rewritten_rows(here):
    vocabulary = here.write("labels.tsv", "<bees>\tHoney bees\n")
    row = list(lexsieve.rewrite(SAMPLE_DOCS, "CD+GOLD", vocabulary=vocabulary))[47]
    assert row == {
        "id": "d48",
        "contents": "Honey bees disease",
        "descriptors": ["bees", "disease"],
    }
    bank = here.write("bank.csv", "descriptor,label,unit\nm,Parasites,mites\n")
    row = list(lexsieve.rewrite(SAMPLE_DOCS, "DESC", descriptor_model=bank))[47]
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
    documents, topics, qrels = map(collection, STUDIES["Cystic Fibrosis"])
    variants = ["FT", "FT+GOLD", "FT+DESC"]
    result = lexsieve.run(
        documents, topics=topics, qrels=qrels, out=here / "out", variants=variants
    )
    assert result.mean("FT+GOLD", "AP") == pytest.approx(0.2895, abs=0.005)
    assert result.mean("FT+DESC", "AP") > result.mean("FT", "AP")


def test_a_model_is_the_same_on_any_number_of_cores():
    documents = list(islice(read_documents([collection("reuters/train.jsonl.gz")]), 1000))
    models = [lexsieve.train_descriptors(documents, workers=count) for count in (1, 4)]
    one, four = (list(lexsieve.assign_descriptors(each, documents[:50])) for each in models)
    assert one == four
