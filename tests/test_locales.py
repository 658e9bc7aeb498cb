"""Other languages' words, file names and ways of writing numbers."""

import json

import pytest

import lexsieve
from support import SAMPLE, jsonl

# A document's word, and a query that finds it only if both are stemmed.
INFLECTIONS = {
    "da": ("hestene", "heste"),
    "de": ("Häusern", "Häuser"),
    "es": ("canciones", "canción"),
    "fi": ("talossa", "talosta"),
    "fr": ("chevaux", "cheval"),
    "hu": ("házakban", "házak"),
    "it": ("ragazzi", "ragazzo"),
    "nl": ("boeken", "boek"),
    "no": ("bilene", "bilen"),
    "pt": ("meninos", "menino"),
    "ru": ("книгами", "книга"),
    "sv": ("flickorna", "flickor"),
    "tr": ("kitapları", "kitaplar"),
}


@pytest.mark.parametrize("language", INFLECTIONS)
@pytest.mark.parametrize("engine", ["lucene", "terrier", "smart", "opensearch"])
def test_every_language_stems_on_every_engine(here, engine_options, engine, language):
    url = engine_options(engine)[3:]
    word, query = INFLECTIONS[language]
    texts = [word, "xylophon", "zeppelin", "quartz"]
    results = lexsieve.run(
        here.write("docs", jsonl(*({"id": n, "text": text} for n, text in enumerate(texts)))),
        topics=here.write("topics", f"1\t{query}\n"),
        qrels=here.write("qrels", "1 0 0 1\n"),
        # PRUNE asks the engine for a word's terms, which takes a path of its own.
        variants=["FT", "PRUNE(0.99)"],
        engine=engine,
        language=language,
        tagger="builtin",
        out=here / "out",
        **({"url": url[0]} if url else {}),
    )
    assert json.loads(lexsieve.render(results, "json"))["runs"]["FT"]["mean"]["AP"] == 1


def test_a_folder_beyond_ascii_in_the_c_locale(here, engine_options):
    engine_options("terrier")
    (here / "tmp-é").mkdir()
    study = [
        "run",
        *SAMPLE,
        "--engine",
        "lucene,terrier",
        "--variants",
        "FT",
        "--out",
        "größe/結果",
    ]
    runs = here.results(*study, LC_ALL="C", TMPDIR=str(here / "tmp-é"))
    assert [run["mean"]["AP"] > 0 for run in runs.values()] == [True, True]


def test_a_temporary_folder_whose_path_is_too_long_for_a_socket(here):
    (temporary := here / ("t" * 110)).mkdir()
    runs = here.results("run", *SAMPLE, "--variants", "FT", TMPDIR=str(temporary))
    assert runs["FT"]["mean"]["AP"] > 0


def bank_score(here, score):
    bank = here.write("bank.tsv", f"descriptor\tunit\tscore\nBees\thive\t{score}\n")
    return lexsieve.load_descriptor_model(bank).rules[0].score


@pytest.mark.parametrize(
    "score", ["9E-01", "9,00E-01", "9e-1", "0,9", ".9", "+0.90", "90%", "90,0\u00a0%", "%90"]
)
def test_a_term_banks_score_in_any_spelling(here, score):
    assert bank_score(here, score) == 0.9


@pytest.mark.parametrize(("score", "value"), [("1.00E+00", 1), ("0.00E+00", 0), ("1.", 1), ("", 1)])
def test_the_ends_of_the_range_of_scores(here, score, value):
    assert bank_score(here, score) == value


@pytest.mark.parametrize("score", ["9E+01", "1.01", "-0.1", "101%", "nan", "inf", "high", "%"])
def test_a_score_that_is_no_number_from_0_to_1(here, score):
    with pytest.raises(lexsieve.InputError, match=r"line 2: the score .* from 0 to 1"):
        bank_score(here, score)
