"""Annif's files, SKOS, hierarchies, a librarian's rules, and what a model promises."""

import json
from functools import cache

import pytest

import lexsieve
from lexsieve import Document, LexsieveError
from lexsieve.data.readers.documents.reader import read_documents
from lexsieve.data.readers.vocabulary import read_vocabulary
from lexsieve.descriptors.evidence import FUNCTION_WORDS
from lexsieve.io.spreadsheet import csv_text
from support import SAMPLE_DOCS, SAMPLE_QRELS, SAMPLE_TOPICS, collection, jsonl

LAVA, BEES = "http://x.org/lava", "http://x.org/bees"
TEXTS = {"Lava flows, and ash falls.": LAVA, "Bees make honey.": BEES}
LABELS = {LAVA: "Molten rock", BEES: "Bees"}
SKOS = """@prefix s: <http://www.w3.org/2004/02/skos/core#> . @prefix : <urn:> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix dct: <http://purl.org/dc/terms/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:animals a s:Concept; rdfs:label "Animals"@en; s:narrower :insects .
:insects a s:Concept; xl:prefLabel [ xl:literalForm "Insects"@en-GB ]; s:altLabel "Hexapods"@en, "Insectes"@fr .
:bees s:prefLabel "Honey bees"@en, "Abeilles"@fr; s:broader :insects; s:notation "595.7"; owl:deprecated "false" .
:apis s:prefLabel "Apis"@en; owl:deprecated true; dct:isReplacedBy :old .
:old owl:deprecated "true"; dct:isReplacedBy :bees .
:gone a s:Concept; s:prefLabel "Gone"@en; owl:deprecated true .
:bread s:prefLabel "Bread"@en, "pain"@fr .
:group a s:Collection; s:prefLabel "Group"@en; s:member :bees .
"""


def suggestions(model, text, **options):
    return next(lexsieve.assign_descriptors(model, {"1": text}, **options)).descriptors


def names(model, text, **options):
    return [each.descriptor for each in suggestions(model, text, **options)]


def folder(suffix, line):
    files = {f"c/{n}.txt": text for n, text in enumerate(TEXTS)}
    return files | {f"c/{n}{suffix}": line(uri) + "\r\n" for n, uri in enumerate(TEXTS.values())}


@pytest.mark.parametrize(
    "files",
    [
        folder(".tsv", lambda uri: f"<{uri}>\t{LABELS[uri]}"),
        folder(".key", lambda uri: LABELS[uri]),
        {"c": "".join(f"{text}\t{uri}\n" for text, uri in TEXTS.items())},
        {"c": "text\tsubject_uris\n" + "".join(f"{text}\t{uri}\n" for text, uri in TEXTS.items())},
        {"c": "".join(f"{text}\t<{uri}> <{uri}>\n" for text, uri in TEXTS.items())},
        {
            "c": "text,subject_uris\n"
            + "".join(f'"{text}",<{uri}> {uri}\n' for text, uri in TEXTS.items())
        },
        {
            "c": jsonl(
                *(
                    {"text": text, "subjects": [{"uri": uri, "label": "x"}]}
                    for text, uri in TEXTS.items()
                )
            )
        },
        {
            "c": jsonl(
                *(
                    {"text": text, "subjects": [{"label": LABELS[uri]}]}
                    for text, uri in TEXTS.items()
                )
            )
        },
    ],
)
def test_annifs_corpora(here, files):
    for name, content in files.items():
        here.write(name, content)
    assert [document.text for document in read_documents(here / "c")] == list(TEXTS)
    vocabulary = here.write(
        "v", f"uri,notation,label_de\n{LAVA},55,Molten rock\n{BEES},,Bees\nurn:old,,\n"
    )
    manifest = lexsieve.train_descriptors(here / "c", vocabulary=vocabulary).manifest
    assert (manifest.descriptors, manifest.examples) == ([BEES, LAVA], [1, 1])
    assert (manifest.labels, manifest.notations) == (["Bees", "Molten rock"], {LAVA: "55"})


def test_a_vocabulary_in_several_other_languages_needs_a_choice(here):
    path = here.write("v.csv", "uri,label_fi,label_sv\nu,kissa,katt\n")
    with pytest.raises(LexsieveError, match="in fi, sv, and none is in en"):
        read_vocabulary(path)
    assert read_vocabulary(path, language="sv").texts("u") == ["katt"]


@pytest.mark.parametrize(
    ("language", "label", "text"),
    [("fr", "école", "Le directeur de l’école"), ("fi", "kissat", "Kissan ruoka on kallista")],
)
def test_labels_match_by_the_stems_of_their_language(here, language, label, text):
    path = here.write("v.csv", f"uri,label_{language}\nnew,{label}\nold,zzz\n")
    model = lexsieve.train_descriptors([Document("1", {"text": "zzz"}, ["old"])], vocabulary=path)
    assert names(model, text) == ["new"]


def test_skos(here):
    path = here.write("v.ttl", SKOS)
    documents = [
        Document("1", {"text": "A hive"}, ["urn:apis", "urn:gone"]),
        Document("2", {"text": "Rye"}, ["pain"]),
    ]
    lexsieve.train_descriptors(documents, vocabulary=path, out=here / "m")
    model = lexsieve.load_descriptor_model(here / "m")
    assert dict(zip(model.manifest.labels, model.manifest.examples, strict=True)) == {
        "Animals": 0,
        "Honey bees": 1,
        "Bread": 1,
        "Insects": 0,
    }
    assert names(model, "Gone is the pain of this group") == []
    assert names(model, "On hexapods") == ["urn:insects"]
    best, *_ = suggestions(model, "Apis", top=1, language="fr")
    assert (best.descriptor, best.label, best.notation, best.evidence) == (
        "urn:bees",
        "Abeilles",
        "595.7",
        ["Apis"],
    )
    assert (
        lexsieve.evaluate_descriptors(model, documents[:1]).by_descriptor[0].descriptor
        == "urn:bees"
    )
    with pytest.raises(LexsieveError, match="Choose from en, fr"):
        suggestions(model, "Apis", language="de")


def test_filters_follow_the_hierarchy_and_facets_count_all_matches(here):
    rows = [json.loads(line) for line in SAMPLE_DOCS.read_text().splitlines()]
    with_bees = [row["id"] for row in rows if "bees" in row["descriptors"]]
    for row in rows:
        row["descriptors"] = ["urn:old" if name == "bees" else name for name in row["descriptors"]]
    study = {"topics": SAMPLE_TOPICS, "qrels": SAMPLE_QRELS, "engine": "smart", "out": here / "out"}
    lexsieve.run(rows, variants="FT,FT+GOLD", vocabulary=here.write("v.ttl", SKOS), **study)
    index = here / "out/indexes/FT+GOLD"
    for name in ("animals", "Hexapods", "insectes", "urn:bees", "Apis"):
        assert [hit.id for hit in lexsieve.search(index, descriptors=name)] == with_bees
    assert lexsieve.search(index, descriptors="Bread") == []
    result = lexsieve.search(index, "disease", hits=1, descriptors="Insects", facets=True)
    assert [hit.id for hit in result] == ["d48"] and ("urn:animals", "Animals", 1) in result.facets
    output = here.lexsieve(
        "search", index, "--descriptor", "Insects", "--hits", "1", "--facets"
    ).stdout
    assert f"\n\n{len(with_bees)}\turn:animals\tAnimals\n" in output
    assert "no descriptor has the id or the label 'Wasps'" in here.refusal(
        "search", index, "--descriptor", "Wasps"
    )
    assert "FT+GOLD" in here.refusal("search", index.with_name("FT"), "bees", "--facets")
    assert "Give a query" in here.refusal("search", index)


@pytest.mark.parametrize(
    ("unit", "fires", "does_not"),
    [
        ("HIV/AIDS", ["Living with hiv/aids.", "HIV / AIDS"], ["HIV, aids", "HIV"]),
        ("C++", ["(C++)", "c++17"], ["Vitamin C", "C+", "ABC++", "C ++"]),
        ("COVID-19", ["covid\u201119", "COVID\u201319", "COVID 19"], ["COVID-190"]),
        ("C#", ["in C#."], ["Vitamin C"]),
        (".NET", ["On .NET 8"], ["a net", "example.net"]),
        ("adolescen*", ["Adolescents", "in adolescence"], ["preadolescent", "adolesc"]),
        ("young adult* care", ["young-adults care"], ["young adults. Care"]),
        ('"one two three four"', ["One two three four"], ["one two three"]),
        ("Crohn's disease", ["Crohn’s disease"], ["Crohn"]),
        ("Title: melts/stem", [{"title": "Melting", "text": "x"}], ["Melting"]),
        ("title: C++", [{"title": "C++", "text": "x"}], [{"title": "x", "text": "C++"}, "C++"]),
    ],
)
def test_each_rule_works(here, unit, fires, does_not):
    bank = here.write("bank.csv", csv_text([["descriptor", "unit"], ["d", unit]]))
    rows = [{"text": each} if isinstance(each, str) else each for each in [*fires, *does_not]]
    found = lexsieve.assign_descriptors(bank, dict(enumerate(rows)))
    assert [bool(row.descriptors) for row in found] == [True] * len(fires) + [False] * len(does_not)


@cache
def sample_model():
    return lexsieve.train_descriptors(SAMPLE_DOCS)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("bees,*ology,", "wildcard"),
        ("bees,wom?n,", "wildcard"),
        ("bees,cats OR dogs,", "several units"),
        ("bees,++,", "has no word"),
        ("bees,,", "has no unit"),
        ("bees,a b c/STEM,", "too many words"),
        ("bees,hive,ban", "neither add nor forbid"),
        ("beez,hive,forbid", "no descriptor or label 'beez'"),
    ],
)
def test_or_is_refused_with_its_line(here, row, cause):
    with pytest.raises(LexsieveError, match=f"line 3: .*{cause}"):
        lexsieve.load_descriptor_model(
            sample_model(), here.write("b.csv", f"descriptor,unit,action\nbees,a,\n{row}\n")
        )


def test_rules_on_top_of_a_model(here):
    text, model = "Honey bees dance on a steel bridge.", sample_model()
    before = names(model, text, top=4)
    assert {"bees", "bridges"} <= set(before)
    rules = (
        "descriptor,label,unit,action\nBees,,danc*,forbid\nbees,,honey,add\nballet,Ballet,dance,\n"
    )
    bank = here.write("rules.csv", rules)
    first, *others = suggestions(model, text, top=4, rules=bank)
    assert first[:4] == ("ballet", "Ballet", 1, ["dance"])
    assert [each.descriptor for each in others] == [name for name in before if name != "bees"]
    assert suggestions(model, "Honey", rules=bank)[0][:3] == ("bees", "bees", 1)

    model.save(here / "m")
    bank.rename(here / "m/rules.csv")
    model.save(here / "m")  # as after training again
    assert names(here / "m", text, top=4) == ["ballet", *(each.descriptor for each in others)]
    rewriter = lexsieve.Rewriter("DESC", descriptor_model=here / "m")
    rewriter.save(here / "r")
    (row,) = lexsieve.Rewriter.load(here / "r").transform({"1": text})
    assert "ballet" in row["descriptors"] and "bees" not in row["descriptors"]


def test_one_pasted_text_is_one_document(here):
    sample_model().save(here / "m")
    text = (
        "Bees and hives\tA study\n\nHoney bees dance, and so tell others the way.\nHives, combs\n"
    )
    expected = [
        each._asdict() for each in next(lexsieve.assign_descriptors(here / "m", text)).descriptors
    ]
    assert "bees" in [each["descriptor"] for each in expected]
    for source, stdin in ((text, None), ("-", text)):
        (row,) = here.rows("descriptors", "assign", "m", source, stdin=stdin)
        assert row["descriptors"] == expected
    for path in ("my documents/new.jsonl", "new", "./new documents"):
        assert "no such file" in here.refusal("descriptors", "assign", "m", path)


@pytest.fixture(scope="module")
def fibrosis():
    """Two thirds of Cystic Fibrosis to learn from, and the other third."""
    documents = list(read_documents(collection("cystic-fibrosis/docs.jsonl.gz")))
    return [each for n, each in enumerate(documents) if n % 3], documents[::3]


@pytest.fixture(scope="module")
def model(fibrosis, tmp_path_factory):
    vocabulary = tmp_path_factory.mktemp("vocabulary") / "v.tsv"
    vocabulary.write_text("new\tQuantum zebras\n")
    return lexsieve.train_descriptors(fibrosis[0], vocabulary=vocabulary)


@pytest.mark.parametrize(
    "options",
    [{}, {"exclude": "Human,Cystic fibrosis,Male,Female,Child"}, {"top": 3, "exclude": "Human"}],
)
def test_the_precision_that_is_asked_for_is_met(model, fibrosis, options):
    result = lexsieve.evaluate_descriptors(model, fibrosis[1], precision=0.8, **options)
    assert 0.77 <= result.micro.precision <= 0.86


def test_a_new_concept_is_found_in_the_body(model, fibrosis):
    texts = {
        each.id: {"title": each.fields["title"], "text": each.text + " A quantum zebra."}
        for each in fibrosis[1]
    }
    for row in lexsieve.assign_descriptors(model, texts):
        assert "new" in [each.descriptor for each in row.descriptors]


def test_top_gives_as_many_as_are_asked_for(model, fibrosis):
    few, many = (
        list(lexsieve.assign_descriptors(model, fibrosis[1][:20], top=n)) for n in (5, 600)
    )
    for best, all_of_them in zip(few, many, strict=True):
        assert len({each.descriptor for each in all_of_them.descriptors}) == 600
        assert all_of_them.descriptors[:5] == best.descriptors


def test_rules_and_evidence_make_sense(model, fibrosis):
    assert model.rules and not {"HUMAN", "CYSTIC FIBROSIS"} & {
        rule.descriptor.upper() for rule in model.rules
    }
    training, test = {each.id: each for each in fibrosis[0]}, fibrosis[1][:60]
    falls, rows = [], list(lexsieve.assign_descriptors(model, test))
    for document, row in zip(test, rows, strict=True):
        for each in row.descriptors:
            assert all(phrase.lower() not in FUNCTION_WORDS for phrase in each.evidence)
            assert all(each.descriptor in training[name].descriptors for name in each.similar)
        if explained := next((each for each in row.descriptors[::-1] if each.evidence), None):
            fields = {name: " ".join(text.split()) for name, text in document.fields.items()}
            for phrase in explained.evidence:
                assert phrase in " ".join(fields.values()) or phrase in " ".join(
                    document.text.split()
                )
                fields = {name: text.replace(phrase, ".") for name, text in fields.items()}
            scores = {each.descriptor: each.score for each in suggestions(model, fields, top=100)}
            falls.append(scores.get(explained.descriptor, 0) < explained.score)
    assert len(falls) > 50 and sum(falls) > 0.85 * len(falls)
    assert any(each.similar for row in rows for each in row.descriptors)
