"""A query finds its words however they were typed, and does not find itself."""

import pytest

import lexsieve
from support import jsonl

# As plainly typed, and as typeset.
SPELLINGS = [
    ("café", "cafe\u0301"),
    ("financial", "ﬁnancial"),
    ("hyphenation", "hyphen\xadation"),
    ("O'Brien", "O’Brien"),
]


@pytest.mark.parametrize("engine", ["lucene", "terrier", "smart", "opensearch"])
def test_one_spelling_on_every_engine(here, engine_options, engine):
    words = [word for pair in SPELLINGS for word in pair]
    here.write(
        "docs.tsv",
        "".join(
            f"d{n}\tThe {word} is here.\n"
            for n, word in enumerate([*words, "other"] + ["filler"] * 9)
        ),
    )
    here.write("topics.tsv", "".join(f"{n}\t{word}\n" for n, word in enumerate(words)))
    here.write(
        "qrels", "".join(f"{n} 0 d{n - n % 2 + k} 1\n" for n in range(len(words)) for k in (0, 1))
    )
    runs = here.results(
        "run",
        "docs.tsv",
        "--topics",
        "topics.tsv",
        "--qrels",
        "qrels",
        "--variants",
        "FT",
        *engine_options(engine),
    )
    assert runs["FT"]["mean"]["AP"] == 1
    assert {hit.id for hit in lexsieve.search(here / "lexsieve-out/indexes/FT", "ﬁnancial")} == {
        "d2",
        "d3",
    }


@pytest.mark.parametrize("side", [0, 1])
def test_one_spelling_in_term_banks(here, side):
    bank = here.write(
        "bank.csv",
        "descriptor,unit\n" + "".join(f"s{n},{pair[side]}\n" for n, pair in enumerate(SPELLINGS)),
    )
    text = " and ".join(pair[1 - side] for pair in SPELLINGS)
    (row,) = lexsieve.assign_descriptors(bank, [lexsieve.Document("1", {"text": text})])
    assert sorted(each.descriptor for each in row.descriptors) == ["s0", "s1", "s2", "s3"]


def test_rows_that_pass_through_keep_their_spelling(here):
    plain, typeset = (" ".join(side) + " Lego™ 10²" for side in zip(*SPELLINGS, strict=True))
    row = {"id": "1", "text": typeset, "brand": typeset}
    path = here.write("rows", jsonl(row))
    assert list(lexsieve.rewrite(path, "FT", format="jsonl")) == [row]
    assert list(lexsieve.rewrite(path, "FT")) == [{"id": "1", "contents": plain}]


@pytest.mark.parametrize(
    ("query", "relevant", "first"),
    [
        ("Tax sugar, as it harms teeth.", "b", "b"),
        ("Tax sugar, as it harms teeth", "b", "a"),
        ("Tax sugar, as it harms teeth.", "a", "a"),
    ],
    ids=["the same text", "only the same id", "judged relevant to itself"],
)
def test_a_query_that_is_a_document_does_not_find_itself(here, query, relevant, first):
    texts = {
        "a": "Tax sugar, as it harms teeth.",
        "b": "A sugar tax hits the poor.",
        "c": "Bees fly.",
    }
    docs = here.write(
        "docs",
        jsonl(*({"_id": name, "title": "Debate", "text": text} for name, text in texts.items())),
    )
    topics, qrels = (
        here.write("topics", jsonl({"_id": "a", "text": query})),
        here.write("qrels", f"a 0 {relevant} 1\n"),
    )
    lexsieve.run(
        docs, topics=topics, qrels=qrels, engine="smart", variants="FT", depth=1, out=here / "out"
    )
    assert (here / "out/runs/FT.run").read_text().split()[:4] == ["a", "Q0", first, "1"]
