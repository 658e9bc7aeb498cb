import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

import lexsieve
from lexsieve import Document, LexsieveError
from lexsieve.rewriting.parser import parse_variant, parse_variants

TEXT = "The old engineers quickly tested  two well-known bridges, and they didn't fail."


def rewritten(variant, **options):
    document = Document("1", {"title": "A new study", "text": TEXT})
    return next(lexsieve.rewrite([document], variant, **options))["contents"]


@pytest.mark.parametrize(
    ("variant", "expected"),
    [
        ("FT", f"A new study {TEXT}"),
        ("NP", "A new study The old engineers two well-known bridges they"),
        ("N", "study engineers bridges"),
        ("H", "study engineers bridges they"),
        ("JJ", "new old"),
        ("RB", "quickly well n't"),
        ("VB", "tested known did fail"),
        ("CD", "two"),
        ("N+JJ", "study engineers bridges new old"),
        ("2*CD+JJ", "two two new old"),
        ("2*(CD+JJ)", "two two new old new old"),
        ("FT-N-JJ", "A The quickly tested  two well-known , and they didn't fail."),
        ("N+JJ-H+CD", "new old two"),
        ("N-N", ""),
    ],
)
def test_what_each_variant_keeps(variant, expected):
    assert rewritten(variant) == expected


def test_fields_that_are_not_rewritten_appear_once():
    assert (
        rewritten("2*N", rewrite_fields=["text"])
        == "A new study engineers bridges engineers bridges"
    )


@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0")), min_size=1))
def test_ft_is_untouched_and_other_variants_invent_nothing(texts):
    documents = [Document(str(n), {"text": text}) for n, text in enumerate(texts)]
    as_written = {"format": "jsonl", "keep_markup": True}
    assert [row["text"] for row in lexsieve.rewrite(documents, "FT", **as_written)] == texts
    for row, text in zip(lexsieve.rewrite(documents, "FT-N", **as_written), texts, strict=True):
        remaining = iter(text)
        assert all(character in remaining for character in row["text"].replace(" ", ""))


def test_names_print_in_upper_case_in_the_order_written():
    assert list(map(str, parse_variants([" 2 * ft + h, jj+n,FT-vb", "JJ+N"]))) == [
        "2*FT+H",
        "JJ+N",
        "FT-VB",
    ]
    assert parse_variant("2*(FT+H)").file_name == "2x_FT+H_"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("NPP", "Did you mean NP"),
        ("FT+", "the expression ends"),
        ("FT NP", "'NP' where"),
        ("0.5*FT", "whole number"),
        ("0*FT", "whole number"),
        ("-VB", "a category"),
        ("50*(50*FT)", "more than 100"),
        ("(" * 9 + "N" + ")" * 9, "deep"),
        ("N+" * 100_000, "longer than"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_expressions(text, cause):
    with pytest.raises(LexsieveError, match=cause):
        parse_variant(text)


@given(
    st.lists(st.sampled_from(["FT", "np", "N", "+", "-", "2*", "(", ")", " ", "²", ","])).map(
        "".join
    )
)
def test_an_expression_is_refused_or_prints_back_to_itself(text):
    with contextlib.suppress(LexsieveError):
        variant = parse_variant(text)
        assert str(variant) == text.replace(" ", "").upper()
