"""Fractional grades, the relevance threshold, and measures that are true to their names."""

import math

import pytest

import lexsieve
from lexsieve import LexsieveError
from support import SAMPLE

RUN = "1 Q0 a 1 4 x\n1 Q0 new 2 3 x\n1 Q0 b 3 2 x\n1 Q0 c 4 1 x\n"


@pytest.fixture
def means(here):
    def score(grades, *measures, **options):
        qrels = "".join(f"1 0 {doc} {grade}\n" for doc, grade in zip("abc", grades, strict=True))
        result = lexsieve.compare(
            here.write("run", RUN), here.write("qrels", qrels), measures=measures, **options
        )
        return pytest.approx([result.mean("run", measure) for measure in measures])

    return score


def ndcg(gains):
    def dcg(values):
        return sum(value / math.log2(rank + 1) for rank, value in enumerate(values, 1))

    return dcg(gains) / dcg(sorted(gains, reverse=True))


def test_a_fractional_grade_is_its_own_gain(means):
    names = ["nDCG@10", "nDCG(judged_only=True)@10", "nDCG(dcg='exp-log2')@10"]
    expected = [
        ndcg([0.2, 0, 0.9, 0.5]),
        ndcg([0.2, 0.9, 0.5]),
        ndcg([2**g - 1 for g in (0.2, 0, 0.9, 0.5)]),
    ]
    assert means([0.2, 0.9, 0.5], *names) == expected


def test_one_threshold_for_every_binary_measure(means):
    binary = [
        "AP",
        "P@10",
        "RR",
        "Rprec",
        "Bpref",
        "SetF",
        "DFI",
        "LevelP",
        "LevelR",
        "gm_map",
        "NumRel",
    ]
    assert means([0.2, 0.9, 0.5], *binary, min_grade=0.5) == means([0, 1, 1], *binary).expected
    assert means([1, 3, 2], *binary, min_grade=2) == means([0, 1, 1], *binary).expected
    assert means([1, 3, 2], "nDCG", min_grade=2) == [ndcg([1, 0, 3, 2])]
    own_level = ["DFI(rel=2)", "LevelP(rel=2)", "LevelR(rel=1.5)", "Bpref(rel=1.5)"]
    assert (
        means([1, 3, 2], *own_level)
        == means([0, 1, 1], "DFI", "LevelP", "LevelR", "Bpref").expected
    )


@pytest.mark.parametrize(
    ("grades", "measure", "options", "message"),
    [
        ([0.2, 0.9, 0.5], "AP", {}, "the highest in .* is 0.9. .* --min-grade"),
        ([1, 1, 1], "P(rel=2)@5", {}, "rel= in its name"),
        ([1, 2, 1], "AP(rel=1)", {"min_grade": 2}, "cannot be distinguished from AP"),
        ([0, 8, 0], "ERR@10", {}, "whole grades up to 4"),
        ([0, 1.5, 0], "ERR@10", {}, "whole grades"),
    ],
)
def test_refusals(means, grades, measure, options, message):
    with pytest.raises(LexsieveError, match=message):
        means(grades, measure, **options)


def test_high_grades(means):
    assert means([0, 8, 0], "nDCG(dcg='exp-log2')@10") == [0.5]


@pytest.mark.parametrize("seed", ["1", "2", "3"])
def test_no_measures_parameters_reach_another(here, seed):
    files = here.write("run", RUN), "--qrels", here.write("qrels", "1 0 a 1\n1 0 b 2\n")
    names = [
        "nDCG(judged_only=True)@10",
        "nDCG(gains={1:0,2:9})@10",
        "SetP(judged_only=True)",
        "NumRet",
    ]
    options = [word for name in names for word in ("-m", name)]
    runs = here.results("compare", *files, *options, PYTHONHASHSEED=seed)
    assert list(runs["run"]["mean"].values()) == pytest.approx([ndcg([1, 2]), 0.5, 1, 4])


def test_trec_evals_other_names(means):
    assert means([0, 1, 1], "gm_map", "11pt_avg") == [(1 / 3 + 2 / 4) / 2, 0.5]


def test_no_measure_claims_more_depth_than_the_run_has(here):
    options = ["run", *SAMPLE, "--engine", "smart", "--variants", "FT", "--depth", "5"]
    shallow = ["P@5", "R@5", "LevelP@5", "LevelR@5", "AP", "nDCG@5", "DFI@5"]
    assert list(here.results(*options)["FT"]["mean"]) == shallow
    named = here.lexsieve(*options, "-m", "R@1000")
    assert "R@1000 is computed as R@5" in named.stderr
    assert "R@1000" not in named.stdout
    assert "Runs stop at 5 hits" in named.stdout
