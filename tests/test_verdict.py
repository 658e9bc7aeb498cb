"""The verdict and the gate say nothing that the topics have not shown."""

import json
import os
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import lexsieve
from support import (
    LEXSIEVE,
    SAMPLE,
    SAMPLE_DOCS,
    SAMPLE_QRELS,
    SAMPLE_TOPICS,
    write_runs,
)

MEASURES = ["AP", "P@10", "Success@10"]


def sized(result, **index_bytes):
    def size(name):
        return lexsieve.IndexSize(1, index_bytes[name], words=1, text_bytes=100)

    return replace(
        result, runs={name: replace(run, size=size(name)) for name, run in result.runs.items()}
    )


def printed(result):
    return " ".join(lexsieve.render(result).split())


@pytest.fixture(scope="module")
def scifact(kept_study):
    documents, _, topics, _, qrels, _, out = kept_study("SciFact")
    variants = "FT,NP,N,FT+NP,PRUNE(0.2),RAND(0.5),JJ"
    return lexsieve.run(
        documents, topics=topics, qrels=qrels, variants=variants, measures=MEASURES, out=out
    )


def test_np_is_as_good_on_all_of_scifact(scifact):
    (verdict,) = lexsieve.verdicts(scifact)
    assert (verdict.choice, verdict.standings["NP"]) == ("NP", "as good")
    assert verdict.standings["JJ"] == "worse"


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize(
    ("count", "zipf"),
    [*((count, 0) for count in (2, 5, 10, 20, 50)), (50, 1), (300, 0.7), (300, 1)],
)
def test_twice_the_tolerance_is_seldom_called_as_good(here, scifact, measure, count, zipf):
    """The variant's real scores stand on just enough topics to lose 10%. The others tie."""
    random, full = np.random.default_rng(count), scifact.values("FT", measure)
    pair = lexsieve.compare(
        *write_runs(here, count, a=[1], b=[1]), measures=measure, tolerance=0.05
    )
    pair = replace(pair, weights=np.arange(1.0, count + 1) ** -zipf if zipf else None)
    (key,) = pair.decision.shown
    for variant in ("PRUNE(0.2)", "RAND(0.5)"):
        real = scifact.values(variant, measure)
        changed_share = 0.1 / (1 - real.mean() / full.mean())
        assert changed_share <= 1
        passes = 0
        for _ in range(300):
            topics = random.choice(len(full), count, replace=False)
            worse = np.where(random.random(count) < changed_share, real[topics], full[topics])
            runs = {
                name: replace(pair.runs[name], values={key: values})
                for name, values in (("a", full[topics]), ("b", worse))
            }
            passes += lexsieve.verdicts(replace(pair, runs=runs))[0].standings["b"] == "as good"
        assert passes <= 0.05 * 300


def test_ties_on_a_few_topics_show_nothing_and_enough_of_them_do(here):
    def verdict(topics):
        return lexsieve.verdicts(
            sized(lexsieve.compare(*write_runs(here, topics, a=[1], b=[1])), a=2, b=1)
        )[0]

    few = verdict(20)
    assert (few.choice, few.standings["b"], few.topics_needed) == ("a", "can't tell", {"b": 60})
    assert verdict(50).choice == "a"
    assert verdict(60).choice == "b"


def test_equal_differences_get_the_sign_test_and_an_interval(here):
    change = lexsieve.compare(*write_runs(here, 3, a=[1], b=[2])).changes("AP")["b"]
    assert change.p == 0.25
    assert change.low < -0.5 < 0 < change.high
    assert lexsieve.compare(*write_runs(here, 1200, a=[1], b=[2])).changes("AP")["b"].p > 0


@pytest.mark.parametrize("measure", ["AP", "DFI"])
def test_standings(here, measure):
    ranks = {
        "base": [1, 2],
        "same": [1, 2],
        "better": [1],
        "noisy": [2, 1],
        "bad": [9],
        "novel": [9],
    }
    result = lexsieve.compare(*write_runs(here, 120, **ranks), decide_by=measure)
    result = sized(result, base=100, same=70, better=80, noisy=60, bad=50, novel=40)
    (verdict,) = lexsieve.verdicts(result)
    assert verdict.standings == {
        "same": "as good",
        "better": "as good",
        "noisy": "can't tell",
        "bad": "worse",
        "novel": "can't tell",
    }
    assert (verdict.choice, verdict.best, verdict.underjudged) == ("same", "better", ["novel"])
    for words in (
        "ship same. It has 70% of base's",
        "better has the best",
        "noisy (about",
        "novel 90%",
    ):
        assert words in printed(result)


def test_a_change_must_be_worth_making(here):
    files = write_runs(here, 600, base=[1, 2], less=[2] + [2, 1] * 19 + [2], more=[1])
    pair = lexsieve.compare(files[0][:2], files[1])
    assert pair.changes("AP")["less"].significant
    assert (
        "keep base. less is shown to be no more than 5% worse on AP, but saves only 2.0%"
        in printed(sized(pair, base=100, less=98))
    )
    assert "ship less" in printed(sized(pair, base=100, less=80))
    assert "its loss is real" in printed(sized(pair, base=100, less=80))
    (verdict,) = lexsieve.verdicts(sized(lexsieve.compare(*files), base=100, less=98, more=120))
    assert (verdict.choice, verdict.smallest, verdict.best) == ("more", "less", "more")


def test_the_first_named_measure_that_may_pick_a_winner_decides(here):
    options = ["run", *SAMPLE, "--engine", "smart", "--variants", "FT,JJ"]
    text = here.lexsieve(
        *options, "-m", "LevelP", "-m", "NumRet", "-m", "nDCG@10", "-m", "AP"
    ).stdout
    assert "5% worse on nDCG@10" in text
    assert "reward retrieving fewer" in here.refusal(*options, "--decide-by", "LevelP")
    assert "cannot rank the runs" in here.refusal(*options, "--decide-by", "NumRet")


def test_controls_change_nothing_else_and_are_tested_against(here):
    options = [
        "run",
        *SAMPLE,
        "--engine",
        "smart",
        "--variants",
        "FT,NP,PRUNE(NP)",
        "--format",
        "json",
    ]
    plain, controlled = (
        json.loads(here.lexsieve(*options, *more).stdout) for more in ([], ["--controls"])
    )
    assert controlled["verdicts"] == plain["verdicts"]
    for name, run in plain["runs"].items():
        assert controlled["runs"][name] | {"against_controls": {}} == run

    def by_topic(name):
        return [values["AP"] for values in controlled["runs"][name]["by_topic"].values()]

    chance = np.mean(
        [by_topic(name) for name in controlled["runs"] if name.startswith("RAND")], axis=0
    )
    tested = controlled["runs"]["NP"]["against_controls"]["AP"]
    assert tested["RAND"]["p"] == pytest.approx(stats.ttest_rel(by_topic("NP"), chance).pvalue)
    assert tested["PRUNE"]["p"] == pytest.approx(
        stats.ttest_rel(by_topic("NP"), by_topic("PRUNE(NP)")).pvalue
    )


def test_controls_never_fail_the_gate(tmp_path):
    result = lexsieve.run(
        SAMPLE_DOCS,
        topics=SAMPLE_TOPICS,
        qrels=SAMPLE_QRELS,
        engine="smart",
        variants="FT,N",
        controls=True,
        max_drop=0.1,
        out=tmp_path,
    )
    assert result.mean("RAND(N)", "AP") < 0.9 * result.mean("FT", "AP")
    assert lexsieve.gate_failures(result) == []
    assert "It is better than pruning" in printed(result)


@pytest.mark.parametrize(
    ("options", "code"),
    [
        (["25%"], 0),
        (["0.24"], 1),
        (["0.49", "-m", "DFI"], 1),
        (["0.5", "-m", "DFI"], 0),
        (["0.3", "-m", "AP", "-m", "P@1"], 1),
        (["0", "--baseline", "b"], 0),
    ],
)
def test_the_gate(here, options, code):
    runs, qrels = write_runs(here, a=[1], b=[1, 2])
    result = here.lexsieve("compare", *runs, "--qrels", qrels, "--max-drop", *options, code=code)
    assert ("Gate failed: b is" in result.stderr) == bool(code)
    assert "Means over 40" in result.stdout


@pytest.mark.parametrize(
    ("runs", "message"),
    [
        (["a"], "there is only one"),
        (["empty", "a"], "the baseline empty has no hits"),
        (["strange", "a"], "the baseline strange scores 0 on AP"),
        (["strange", "a", "-m", "DFI"], "finds no relevant document"),
        (["strange", "empty"], "no document that the runs retrieve is judged"),
    ],
)
def test_a_gate_that_measured_nothing_does_not_pass(here, runs, message):
    write_runs(here, a=[1])
    here.write("empty", "")
    here.write("strange", "1 Q0 doc:good 1 1 x\n")
    assert message in here.refusal("compare", *runs, "--qrels", "qrels", "--max-drop", "2%")


def test_nor_does_that_of_a_study(here):
    options = [
        "run",
        SAMPLE_DOCS,
        "--engine",
        "smart",
        "--max-drop",
        "2%",
        "--topics",
        here.write("log", "zzz\n"),
    ]
    assert "there is only one" in here.refusal(*options, "--variants", "FT")
    assert "has no hits" in here.refusal(*options, "--variants", "FT,N")


@pytest.mark.parametrize(("limit", "code"), [("50%", 141), ("1%", 1)])
def test_a_closed_pipe_is_no_failed_gate(here, limit, code):
    runs, qrels = write_runs(here, a=[1], b=[1, 2])
    reader, writer = os.pipe()
    os.close(reader)
    command = [*LEXSIEVE, "compare", *runs, "--qrels", qrels, "--max-drop", limit]
    result = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert result.returncode == code
    assert "Error" not in result.stderr


def test_nor_is_a_crash(here):
    script = "import lexsieve, runpy\nlexsieve.read_topics = None\nrunpy.run_module('lexsieve')"
    result = here.command([LEXSIEVE[0], "-c", script, "topics", SAMPLE_TOPICS], code=3)
    assert "Traceback" in result.stderr
