import csv
import gzip
import io

import numpy as np
import pytest
from scipy import stats

import lexsieve
from lexsieve.data.readers.pairs.runs import read_run
from lexsieve.evaluation.statistics import CORRECTIONS
from support import write_runs

CLEAN = "1 Q0 b 1 3 x\n1 Q0 a 2 3 x\n1 Q0 c 3 0.5 x\n2 Q0 a 1 -1 x\n"
TOPICS = 40


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(CLEAN.encode()),
        "\ufeffqid Q0 docno rank score tag\r\n# note\r\n1\tQ0\tc\t1\t5e-1\tx more junk\r\n\r\n"
        "2 Q0  a 9 -1.0 x\r\n 1 Q0 a 0 3.0 x\r\n1 Q0 b 7 +3 x",
        "1\tb\t1\n1\tc\t3\n1\ta\t2\n2\ta\t1\n",
    ],
    ids=["gzip", "untidy", "ms marco"],
)
def test_every_form_gives_the_same_ranking(here, content):
    table = read_run(here.write("run", content)).table.drop("score")
    assert table.rows() == [("1", "b", 1), ("1", "a", 2), ("1", "c", 3), ("2", "a", 1)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "\n2 Q0 b 2 1\n", "bad.run, line 6: fewer than 6 columns"),
        (CLEAN + "2 Q0 b 2 nan x\n", "bad.run, line 5: the score 'nan'"),
        (CLEAN + "2 Q0 my doc 2 1 x\n", "bad.run, line 5: the rank 'doc'"),
        (CLEAN + "1 Q0 a 4 0 x\n", "bad.run, line 5: document 'a' is listed twice for topic '1'"),
        ("1 0 a 1\n", "swapped"),
        ("7 Q0 a 1 1 x\n", "shares no topic id"),
    ],
    ids=lambda value: value[-20:],
)
def test_bad_runs(here, content, message):
    assert message in here.refusal(
        "compare", here.write("bad.run", content), "--qrels", here.write("qrels", "1 0 a 1\n")
    )


def test_names_topics_and_leading_zeros(here):
    here.write("qrels", "01 0 0756 1\n02 0 007 1\n03 0 x 1\n")
    here.write("a/run", "1 Q0 756 1 1 x\n2 Q0 7 1 1 x\n")
    here.write("b/run", "2 Q0 007 1 1 x\n")
    runs = here.results("compare", "a/run", "b/run", "--qrels", "qrels", "-m", "map")
    assert {name: run["by_topic"] for name, run in runs.items()} == {
        "a/run": {"01": {"AP": 1}, "02": {"AP": 0}, "03": {"AP": 0}},
        "b/run": {"01": {"AP": 0}, "02": {"AP": 1}, "03": {"AP": 0}},
    }
    assert "size" not in runs["a/run"]
    text = here.lexsieve(
        "compare", "a/run", "--qrels", "qrels", "--topics", here.write("t", "1\tq\n2\tr\n")
    ).stdout
    assert "over 2 judged topics" in text


def test_statistics_agree_with_the_libraries(here):
    from statsmodels.stats.multitest import multipletests

    random = np.random.default_rng(1)
    files = write_runs(
        here,
        **{
            name: random.integers(1, top, TOPICS)
            for name, top in zip("abcd", (5, 6, 7, 11), strict=True)
        },
    )
    result = lexsieve.compare(*files)
    baseline, changes = result.values("a", "AP"), result.changes("AP")
    for run, change in changes.items():
        values = result.values(run, "AP")
        expected = stats.ttest_rel(values, baseline)
        assert (change.p, change.low, change.high) == pytest.approx(
            (expected.pvalue, *expected.confidence_interval())
        )
        assert (change.wins, change.losses) == (
            (values > baseline).sum(),
            (values < baseline).sum(),
        )
        lower_is_better = result.changes("DFI")[run]
        assert (lower_is_better.wins, lower_is_better.ties) == (change.wins, change.ties)
    assert [c.p_corrected for c in changes.values()] == pytest.approx(
        multipletests([c.p for c in changes.values()], method="holm")[1]
    )
    p_values = random.random(20) ** 3
    for method in ("holm", "bonferroni"):
        assert CORRECTIONS[method](p_values) == pytest.approx(
            multipletests(p_values, method=method)[1]
        )
    expected = stats.wilcoxon(result.differences("c", "AP")).pvalue
    assert lexsieve.compare(*files, test="wilcoxon").changes("AP")["c"].p == pytest.approx(expected)
    assert lexsieve.compare(*files, test="randomisation").changes("AP")["c"].p == pytest.approx(
        changes["c"].p, abs=0.02
    )


def test_many_way_wins_and_ties(here):
    result = lexsieve.compare(*write_runs(here, a=[1, 2, 2, 5], b=[2, 2, 1, 5], c=[3, 3, 3, 5]))
    assert [result.tally(run, lexsieve.DFI) for run in "abc"] == [(10, 20), (10, 20), (0, 10)]


def test_names_stay_text_in_every_format(here):
    name = "=[b]<i>_50%&$x$|#"
    result = lexsieve.compare(*write_runs(here, base=[1], **{name: [5]}), measures=["AP"])
    assert name in lexsieve.render(result)
    rows = list(csv.DictReader(io.StringIO(lexsieve.render(result, "csv"))))
    assert (rows[1]["run"], float(rows[1]["AP difference"])) == (f"'{name}", pytest.approx(-0.8))
    assert (
        r"={[}b]\textless{}i\textgreater{}\_50\%\&\$x\$\textbar{}\# & 0.2000\rlap{$^\downarrow$} \\"
        in lexsieve.render(result, "latex")
    )
    assert r"| =\[b\]\<i\>\_50%\&\$x\$\|# | 10 | 0.2000↓ |" in lexsieve.render(result, "markdown")
    assert "&lt;i&gt;" in result._repr_html_()
    assert result.to_dataframe(by_topic=True).loc[name, "AP"].tolist() == [0.2] * TOPICS
    for format in ("table", "csv", "markdown", "latex"):
        assert lexsieve.render(result, format, by_topic=True).count("0.2") == TOPICS


def test_many_measures_and_long_names_fit_100_columns(here):
    result = lexsieve.compare(
        *write_runs(here, base=[1], **{"x" * 150: [2]}), measures=["official", "DFI"]
    )
    text = lexsieve.render(result)
    assert max(map(len, text.splitlines())) <= 100
    assert all(str(measure) in text for measure in result.decision.shown)
    assert "…" not in text


def test_compare_loads_no_tagger_and_no_jvm(here):
    write_runs(here, a=[1], b=[2])
    script = "import sys, lexsieve\nlexsieve.compare(['a', 'b'], 'qrels')\nprint(*sys.modules)"
    modules = here.python(script).split()
    assert not [
        name
        for name in modules
        if name.startswith(("lexsieve.tagging", "jpype", "lexsieve.engines.jvm"))
    ]
