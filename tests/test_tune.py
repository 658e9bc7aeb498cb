import json
from itertools import product

import pytest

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


def test_the_study_file_is_labelled_as_fitted(here):
    runs = here.results("tune", *SAMPLE)
    assert list(runs) == ["baseline", "tuned"]
    assert len(runs["tuned"]["by_topic"]) == 250
    assert "Fitted: " in here.lexsieve("run", "lexsieve-out/study.toml", "--out", "again").stdout


def test_a_size_budget_ships_frozen(here):
    runs = here.results("tune", *SAMPLE, "--max-size", "0.5", "--documents-only")
    assert 0.45 < runs["tuned"]["size"]["postings"] / runs["baseline"]["size"]["postings"] <= 0.5
    assert 'query_variant = "FT"' in (here / "lexsieve-out/study.toml").read_text()
    together = here.rows("rewrite", SAMPLE_DOCS, "--study", "lexsieve-out")
    line = SAMPLE_DOCS.read_text().splitlines()[5]
    assert here.rows("rewrite", "-", "--study", "lexsieve-out", stdin=line) == together[5:6]

    here.write("shipped", "".join(json.dumps(row) + "\n" for row in together))
    (fitted,) = here.results("run", "lexsieve-out/study.toml", "--out", "fitted").values()
    (shipped,) = here.results(
        "run", "shipped", *SAMPLE[1:], "--variants", "FT", "--out", "plain"
    ).values()
    assert shipped["size"] == fitted["size"]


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
