import pytest

import lexsieve
from lexsieve import Document, LexsieveError
from lexsieve.data.readers.documents.reader import read_documents
from lexsieve.engines.registry import BUILT_IN as ENGINES
from lexsieve.rewriting.parser import parse_variant, parse_variants
from support import SAMPLE, SAMPLE_DOCS, jsonl


def contents(documents, variant):
    return [row["contents"] for row in lexsieve.rewrite(documents, variant, engine="smart")]


def test_names():
    names = ["PRUNE(0.5,OF=NP)", "RAND(N+JJ,SEED=2)", "2*PRUNE(2*N)+H"]
    assert list(map(str, parse_variants([", ".join(names).lower()]))) == names
    assert parse_variant(names[0]).file_name == "PRUNE_0.5_OF_NP_"


@pytest.mark.parametrize(
    "text",
    ["RAND", "RAND(1.5)", "RAND(N,idf=1)", "PRUNE(0.5,of=PHRASE)", "RAND(N,seed=0.5)", "FT-PHRASE"],
)
def test_bad_names(text):
    with pytest.raises(LexsieveError, match="bad variant"):
        parse_variant(text)


def test_prune_keeps_the_terms_of_highest_tf_idf():
    texts = ["The zinc and the red dogs chased a dog", "red cars", "red zinc chased"]
    documents = [Document(str(n), {"text": text}) for n, text in enumerate(texts)]
    assert contents(documents, "PRUNE(0.25)")[0] == "dogs dog"
    assert contents(documents, "PRUNE(0.75)")[0] == "zinc dogs chased dog"
    assert contents(documents, "PRUNE(0.5,of=NP)")[0] == "zinc dogs dog"


def test_rand_follows_the_id_and_the_seed_alone():
    together = contents(SAMPLE_DOCS, "RAND(N)")
    documents = list(read_documents([SAMPLE_DOCS]))
    assert contents(documents[7:8], "RAND(N)") == together[7:8]
    assert contents(documents, "RAND(N,seed=2)") != together
    assert "the" not in " ".join(together).lower().split()


@pytest.mark.parametrize("engine", ENGINES)
def test_controls_and_phrases_on_every_engine(here, engine_options, engine):
    more = [
        {"id": "a", "text": "We ate the chicken soups."},
        {"id": "b", "text": "We ate a soup chicken."},
    ]
    here.write("docs", SAMPLE_DOCS.read_text() + jsonl(*more))
    study = [
        "docs",
        "--topics",
        here.write("topics", "1\ta chicken soup\n"),
        "--qrels",
        here.write("qrels", "1 0 a 1\n"),
    ]
    runs = here.results(
        "run",
        *study,
        "--variants",
        "FT,PHRASE,FT+PHRASE,NP,RAND(NP),PRUNE(NP),PRUNE(0.5)",
        *engine_options(engine),
    )
    postings = {name: run["size"]["postings"] for name, run in runs.items()}
    assert [
        postings["RAND(NP)"],
        postings["PRUNE(NP)"],
        2 * postings["PRUNE(0.5)"],
    ] == pytest.approx([postings["NP"], postings["NP"], postings["FT"]], rel=0.02)
    assert [runs[name]["mean"]["AP"] for name in ("FT", "PHRASE", "FT+PHRASE")] == [0.5, 1, 1]
    assert [
        hit.id for hit in lexsieve.search(here / "lexsieve-out/indexes/PHRASE", "chicken soup")
    ] == ["a"]


def test_the_controls_option(here, charts):
    text = " ".join(
        here.lexsieve(
            "run", *SAMPLE, "--variants", "FT,FT+NP,N", "--controls", "--engine", "smart"
        ).stdout.split()
    )
    assert "over 3 seeds" in text
    names = {path.stem for path in (here / "lexsieve-out/runs").iterdir()}
    assert names == {"FT", "FT+NP", "N", "PRUNE_N_", "RAND_N_", "RAND_N_SEED_2_", "RAND_N_SEED_3_"}
    assert ">RAND<" in (here / "lexsieve-out/charts/size.svg").read_text()


def test_controls_match_their_variants_on_scifact(here, kept_study):
    runs = here.results(
        "run", *kept_study("SciFact"), "--variants", "NP,JJ,RAND(NP),PRUNE(JJ)", "--depth", "10"
    )
    np, jj, rand, prune = (run["size"]["postings"] for run in runs.values())
    assert (rand, prune) == pytest.approx((np, jj), rel=0.02)
