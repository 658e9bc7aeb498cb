import json
import re
from itertools import product

import pytest

import lexsieve
from lexsieve.tuning.fitting import GRID, Choice, Fitter
from lexsieve.weighting.model import read_model
from support import SAMPLE, SAMPLE_DOCS, SAMPLE_QRELS, SAMPLE_TOPICS, real_study


def ranking(path, topic):
    return [line for line in path.read_text().splitlines() if line.startswith(f"{topic} ")]


def test_a_topics_judgements_never_change_its_own_ranking(here):
    documents, _, topics, _, qrels = real_study("CACM")
    rows = [line.split()[:2] for line in qrels.read_text().splitlines()]
    one_fold = list(dict.fromkeys(topic for topic, _ in rows))[::5]
    changed = {(topic, f"{int(doc) // 2:04}" if topic in one_fold else doc) for topic, doc in rows}
    here.write("qrels", "".join(f"{topic} 0 {doc} 1\n" for topic, doc in changed))
    for out, judgements in (("a", qrels), ("b", "qrels")):
        here.lexsieve("tune", documents, "--topics", topics, "--qrels", judgements, "--out", out)
    for name, topic in product(("baseline", "tuned"), one_fold):
        before, after = (ranking(here / out / f"runs/{name}.run", topic) for out in "ab")
        assert before == after != []
    assert (here / "a/runs/tuned.run").read_text() != (here / "b/runs/tuned.run").read_text()


def test_the_simulator_scores_as_lucene_does(here, monkeypatch):
    fitters = []
    monkeypatch.setattr(
        "lexsieve.tuning.tuner.Fitter",
        lambda *arguments: fitters.append(Fitter(*arguments)) or fitters[0],
    )
    documents, _, topics, _, qrels = real_study("Cystic Fibrosis")
    study = {"topics": topics, "qrels": qrels}
    lexsieve.tune(documents, **study, gold=True, out=here / "tuned")
    (fitter,), model = fitters, read_model(None)

    def real(**options):
        result = lexsieve.run(here / "tuned/store", **study, **options, out=here / "real")
        return pytest.approx(result.values(*result.runs, "AP"), abs=0.002)

    for place in (0, 40, -1):
        assert fitter.grid_values[place] == real(variants="FT", **GRID[place])
    for variant, choice in (
        ("KEY", Choice(model)),
        ("KEY+2*GOLD+PHRASE", Choice(model, "2*FT+N+JJ+2*PHRASE", gold=2)),
    ):
        simulated = fitter.values(choice, fitter.stored(model))
        assert simulated == real(variants=variant, query_variant=choice.query)


def test_the_steps_are_apart_and_only_seen_topics_are_called_fitted(here):
    result = json.loads(here.lexsieve("tune", *SAMPLE, "--format", "json").stdout)
    runs = result["runs"]
    assert list(runs) == ["baseline", "FT", "KEY", "tuned"]
    assert {run["baseline"] for run in runs.values()} == {"baseline"}
    assert len(runs["tuned"]["by_topic"]) == 250
    assert re.search("default FT .*k1=.* and b=.*untuned KEY .*tuned KEY", result["note"])
    plain = here.results("run", *SAMPLE, "--variants", "FT,KEY", "--out", "plain")
    assert all(runs[name]["by_topic"] == plain[name]["by_topic"] for name in plain)

    again = ["run", "lexsieve-out/study.toml", "--out"]
    assert "learnt from 250 of these 250" in " ".join(here.lexsieve(*again, "a").stdout.split())
    here.write("new", "1\tsomething about bees that nobody asked\n")
    assert "Fitted" not in here.lexsieve(*again, "b", "--topics", "new").stdout
    assert (
        here.results(*again, "c", "--variants", "FT")["FT"]["by_topic"] == plain["FT"]["by_topic"]
    )


def test_test_judgements_are_only_scored(here):
    rows = SAMPLE_QRELS.read_text().splitlines(True)
    for name, parity in (("dev", 0), ("test", 1)):
        here.write(name, "".join(row for row in rows if int(row.split()[0]) % 2 == parity))
    study = ["tune", SAMPLE_DOCS, "--topics", SAMPLE_TOPICS, "--qrels", "dev"]
    tuned = here.results(*study, "--test-qrels", "test")["tuned"]
    assert list(tuned["by_topic"]) == [str(topic) for topic in range(1, 250, 2)]
    here.lexsieve(*study, "--out", "without")
    models = [(here / out / "key-model.json").read_text() for out in ("lexsieve-out", "without")]
    assert models[0] == models[1]

    again = here.lexsieve("run", "lexsieve-out/study.toml", "--out", "again", "--format", "json")
    result = json.loads(again.stdout)
    assert [run["by_topic"] for run in result["runs"].values()] == [tuned["by_topic"]]
    assert result["note"] == ""
    leaking = here.lexsieve(
        *study, "--key-model", "without/key-model.json", "--out", "twice"
    ).stdout
    assert "weights of KEY, tuned were learnt from 125 of these 125" in " ".join(leaking.split())
    assert "both judge" in here.refusal(*study, "--test-qrels", SAMPLE_QRELS)


def test_descriptors_are_used_only_on_request(here):
    for out, options in (("plain", []), ("gold", ["--gold"])):
        here.lexsieve("tune", *SAMPLE, *options, "--out", out)
        assert ("GOLD" in (here / out / "study.toml").read_text()) == bool(options)


def test_a_size_budget_ships_frozen(here):
    runs = here.results("tune", *SAMPLE, "--max-size", "0.5", "--documents-only")
    assert 0.45 < runs["tuned"]["size"]["postings"] / runs["baseline"]["size"]["postings"] <= 0.5
    assert 'query_variant = "FT"' in (here / "lexsieve-out/study.toml").read_text()
    together = here.rows("rewrite", SAMPLE_DOCS, "--study", "lexsieve-out")
    line = SAMPLE_DOCS.read_text().splitlines()[5]
    assert here.rows("rewrite", "-", "--study", "lexsieve-out", stdin=line) == together[5:6]
    (fitted,) = here.results("run", "lexsieve-out/study.toml", "--out", "fitted").values()
    assert sum(len(row["vector"]) for row in together) == fitted["size"]["postings"]


def test_a_size_budget_counts_the_fields_that_are_not_rewritten(here):
    runs = here.results("tune", *SAMPLE, "--max-size", "0.5", "--rewrite-fields", "text")
    assert 0.45 < runs["tuned"]["size"]["postings"] / runs["baseline"]["size"]["postings"] <= 0.5


@pytest.mark.parametrize(
    ("topics", "options", "message"),
    [(9, [], "9 judged topics are too few"), (16, ["--max-size", "2"], "must be from 0.02 to 1")],
)
def test_refusals(here, topics, options, message):
    here.write("topics", "".join(SAMPLE_TOPICS.read_text().splitlines(True)[:topics]))
    assert message in here.refusal(
        "tune", SAMPLE_DOCS, "--topics", "topics", "--qrels", SAMPLE_QRELS, *options
    )
    assert not (here / "lexsieve-out").exists()
