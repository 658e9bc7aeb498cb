"""A log's counts weight the means and the gate, and are no further evidence. Also, what queries cost."""

import json
from dataclasses import replace

import numpy as np
import pytest

import lexsieve
from lexsieve.engines.registry import BUILT_IN as ENGINES
from lexsieve.engines.smart.engine import Smart
from support import SAMPLE, SAMPLE_DOCS, write_runs


@pytest.fixture
def logged(here):
    """The arguments that compare two runs on a log, of which the second loses the top query."""
    here.write("log", "kettle\t90\nteapot\t8\nspork\t2\n")
    here.write("a", "kettle Q0 k 1 2 x\nteapot Q0 t 1 2 x\nteapot Q0 u 2 1 x\n")
    here.write("b", "teapot Q0 t 1 2 x\nteapot Q0 v 2 1 x\n")
    return ["compare", "a", "b", "--topics", "log"]


def test_compare_without_judgements_weights_by_traffic(here, logged):
    first, second = here.results(*logged).values()
    assert second["mean"]["Kept@10"] == pytest.approx(8 * 0.5 / 98)
    assert (first["no_hits"], second["no_hits"]) == pytest.approx((0.02, 0.92))
    assert second["lost"] == ["kettle"]
    assert here.results(*logged[:3])["b"]["mean"]["Kept@10"] == 0.25
    text = here.lexsieve(*logged, "--out", "out").stdout
    assert "2.0%" in text and "92.0%" in text
    to_judge = (here / "out/unjudged.csv").read_text().splitlines()[1:]
    assert sorted(line.split(",")[2] for line in to_judge) == ["k", "t", "u", "v"]


def test_the_gate_follows_traffic_and_limits_the_baseline_too(here, logged):
    here.write("qrels", "kettle 0 k 1\nteapot 0 t 1\nspork 0 s 1\n")
    judged = [*logged, "--qrels", "qrels"]
    assert "91.8% worse" in here.lexsieve(*judged, "--max-drop", "60%", code=1).stderr
    here.lexsieve(*judged[:3], *judged[5:], "--max-drop", "60%")
    failures = here.lexsieve(*logged, "--max-no-hits", "1%", code=1).stderr
    assert "a has no hits for 2.0% of the traffic" in failures
    here.lexsieve(*logged, "--max-no-hits", "92%")
    here.write("qrels", "kettle 0 k 1\nteapot 0 t 1\n")
    assert "2.0% of the traffic, have no judgements" in here.lexsieve(*judged).stderr
    assert "would miss the 1 queries" in here.refusal(*judged, "--max-no-hits", "1%")
    assert "Give --topics" in here.refusal(*logged[:3], "--max-no-hits", "1%")


def test_a_run_from_a_pipe_is_compared_as_its_file_is(here, logged):
    piped = here.results("compare", "a", "-", stdin=(here / "b").read_text())
    assert piped["-"] == here.results(*logged[:3])["b"]


def test_a_study_weights_its_log(here):
    log = here.write("log", "bridge\t7\nzebra\t3\n")
    study = ["run", SAMPLE_DOCS, "--topics", log, "--engine", "smart", "--variants", "FT"]
    assert here.results(*study)["FT"]["no_hits"] == pytest.approx(0.3)
    here.lexsieve(*study, "--max-no-hits", "29%", code=1)


@pytest.mark.parametrize("test", ["t", "wilcoxon", "randomisation"])
def test_counts_are_not_repeated_observations(here, test):
    plain = lexsieve.compare(*write_runs(here, 30, a=[1, 2, 3], b=[2, 1, 5, 4]), test=test)

    def change(weights):
        return replace(plain, weights=np.array(weights, float)).changes("AP")["b"]

    uneven = [3, 1] * 15
    assert vars(change(np.multiply(uneven, 1000))) == pytest.approx(vars(change(uneven)))
    assert vars(change([500] * 30)) == pytest.approx(vars(plain.changes("AP")["b"]))
    assert change([10_000] + [1] * 29).p == 1


@pytest.mark.parametrize("engine", ENGINES)
def test_latency_on_every_engine(here, engine_options, engine, charts):
    topics = here.write("topics", "8\trecycling plastic waste\n15\tuseful bacteria\n")
    study = ["run", SAMPLE_DOCS, "--topics", topics, *SAMPLE[3:], *engine_options(engine)]
    runs = here.results(*study, "--variants", "FT,KEY", "--latency")
    for cost in (run["cost"] for run in runs.values()):
        assert cost["index_seconds"] > 0 and 0 < cost["p50_ms"] <= cost["p95_ms"]
    page = (here / "lexsieve-out/report.html").read_text()
    assert all(part in page for part in ("p95 ms", "against query time", "KEY answers in"))
    assert "cost" not in here.results(*study, "--variants", "FT")["FT"]


def test_variants_are_timed_alone_and_in_alternating_order(here, monkeypatch):
    timed = []

    def query_seconds(self, folder, queries, depth):
        timed.append(folder.name)
        return [0.001 * (1 + len(folder.name))] * len(queries)

    monkeypatch.setattr(Smart, "query_seconds", query_seconds)
    options = ["--engine", "smart", "--variants", "FT,N", "--latency", "--format", "json"]
    runs = json.loads(here.lexsieve("run", *SAMPLE, *options).stdout)["runs"]
    assert timed == ["FT", "N", "N", "FT"] * 3
    assert [run["cost"]["p50_ms"] for run in runs.values()] == pytest.approx([3, 2])
