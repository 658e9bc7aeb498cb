"""No option is accepted and then ignored."""

import pytest

import lexsieve
from support import JUDGED, SAMPLE, SAMPLE_DOCS, SAMPLE_TOPICS, jsonl, write_runs

COMPARE = ["compare", "a", "b", "--qrels", "qrels"]
REWRITE = ["rewrite", SAMPLE_DOCS, "--variant", "N"]


def test_repeated_judgements_add_up(here):
    here.write("one", "1 0 x 1\n")
    here.write("two", "2 0 y 1\n")
    here.write("a", "1 Q0 x 1 1 a\n2 Q0 y 1 1 a\n")
    here.write("b", "2 Q0 y 1 1 b\n")
    here.lexsieve(
        "compare", "a", "b", "--qrels", "one", "--qrels", "two", "--max-drop", "2%", code=1
    )


def test_repeated_lists_add_up(here):
    for name in "abc":
        here.write(f"docs/{name}.jsonl", jsonl({"id": name, "x": "red", "y": "green", "z": "blue"}))
    options = [
        "--text-fields",
        "x,y",
        "--text-fields",
        "z",
        "--leave-out",
        "a*",
        "--leave-out",
        "b*",
    ]
    assert here.rows("rewrite", "docs", "--variant", "FT", *options) == [
        {"id": "c", "contents": "red green blue"}
    ]


@pytest.mark.parametrize(
    ("arguments", "option"),
    [
        ([*COMPARE, "--max-drop", "1%", "--max-drop", "50%"], "--max-drop"),
        ([*REWRITE, "--variant", "NP"], "--variant"),
        (["descriptors", "train", SAMPLE_DOCS, "--out", "a", "--out", "b"], "--out"),
        ([*COMPARE, "--pdf"], "--pdf"),
        ([*COMPARE, "--docs", SAMPLE_DOCS], "--docs"),
        ([*COMPARE, "--topic-fields", "desc"], "--topic-fields"),
        ([*COMPARE, "--format", "sizes"], "--format"),
        ([*REWRITE, "--engine", "smart"], "--engine"),
        ([*REWRITE, "--workers", "1", "--scheduler", "tcp://127.0.0.1:1"], "--scheduler"),
        (["rewrite", "store", "--variant", "N", "--text-fields", "title"], "--text-fields"),
        (["run", "store", *JUDGED, "--engine", "smart", "--id-field", "title"], "--id-field"),
        (
            ["run", *SAMPLE, "--engine", "smart", "--variants", "FT,FT+NP", "--controls"],
            "--controls",
        ),
        (
            [
                "run",
                SAMPLE_DOCS,
                "--engine",
                "smart",
                "--topics",
                SAMPLE_TOPICS,
                "--tolerance",
                "1%",
            ],
            "--tolerance",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_option_that_would_be_lost_is_refused(here, arguments, option):
    write_runs(here, a=[1], b=[2])
    if "store" in arguments:
        lexsieve.tag(SAMPLE_DOCS, here / "store")
    assert option in here.refusal(*arguments)


def test_a_tolerance_gives_compare_its_standings(here):
    write_runs(here, a=[1], b=[2])
    assert "worse" in here.lexsieve(*COMPARE, "--tolerance", "5%").stdout
