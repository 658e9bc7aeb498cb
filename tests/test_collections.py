"""Whole studies on real collections, against the results of spaCy and Anserini."""

import shutil

import pytest

from support import collection

# AP of FT, NP and N.
REFERENCE = {
    "SciFact": (0.6401, 0.6413, 0.5905),
    "Cranfield": (0.2879, 0.2952, 0.2423),
    "CACM": (0.3270, 0.3227, 0.2981),
    "Vaswani": (0.2856, 0.2726, 0.1921),
    "Cystic Fibrosis": (0.2605,),
}


@pytest.mark.parametrize("name", REFERENCE)
def test_ft_is_anserini_and_variants_lose_nothing(here, kept_study, name):
    runs = here.results("run", *kept_study(name), "--variants", "FT,NP,N")
    full_text, *reduced = REFERENCE[name]
    assert runs["FT"]["mean"]["AP"] == pytest.approx(full_text, abs=0.002)
    for variant, reference in zip(["NP", "N"], reduced, strict=False):
        assert runs[variant]["mean"]["AP"] >= reference - 0.01
    if name == "SciFact":
        assert runs["FT"]["mean"]["nDCG@10"] == pytest.approx(0.6789, abs=0.002)
        assert len(runs["FT"]["by_topic"]) == 300


def test_a_dataset_from_ir_datasets(here):
    cached = here.write("cache/cranfield/cran.tar.gz", b"")
    shutil.copyfile(collection("cranfield/cran.tar.gz"), cached)
    runs = here.results(
        "run", "--dataset", "cranfield", "--variants", "FT", IR_DATASETS_HOME=str(here / "cache")
    )
    assert runs["FT"]["mean"]["AP"] == pytest.approx(0.2879, abs=0.002)
