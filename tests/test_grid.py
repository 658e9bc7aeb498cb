"""Studies of several models, topic fields and collections."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import lexsieve
from lexsieve.evaluation.statistics import Sample, over_collections
from support import SAMPLE, SAMPLE_DOCS, SAMPLE_QRELS, SAMPLE_TOPICS, jsonl, real_study

QUICK = ["--engine", "smart", "--variants", "FT,NP,RB"]


def study_file(here, name, topics=slice(None), more=""):
    """Write a study of the sample that has some of its topics."""
    lines = SAMPLE_TOPICS.read_text().splitlines(keepends=True)[topics]
    paths = SAMPLE_DOCS, here.write(f"{name}.tsv", "".join(lines)), SAMPLE_QRELS
    text = 'documents = "{}"\ntopics = "{}"\nqrels = "{}"\n'.format(*paths)
    return here.write(f"{name}.toml", text + more)


@pytest.fixture
def three(here):
    return [study_file(here, name, slice(n, None, 3)) for n, name in enumerate(["a", "b c", "d"])]


def test_each_model_has_its_own_baseline_and_all_share_an_index(here):
    models = ["--model", "bm25,qld", "--model", "sdm"]
    result = here.lexsieve("run", *SAMPLE, "--variants", "FT,NP,KEY", *models, "--format", "json")
    content = json.loads(result.stdout)
    assert {name: run["baseline"] for name, run in content["runs"].items()} == {
        **dict.fromkeys(["bm25/FT", "bm25/NP", "bm25/KEY"], "bm25/FT"),
        **dict.fromkeys(["qld/FT", "qld/NP", "qld/KEY"], "qld/FT"),
        **dict.fromkeys(["sdm/FT", "sdm/NP"], "sdm/FT"),
    }
    assert content["not_run"] == {"sdm/KEY": "SDM needs positions, and weighted terms have none"}
    assert sorted(path.name for path in (here / "lexsieve-out/indexes").iterdir()) == [
        "FT",
        "KEY",
        "NP",
    ]
    assert (here / "lexsieve-out/runs/qld/NP.run").read_text().endswith(" lucene/qld/NP\n")
    alone = here.results("run", *SAMPLE, "--variants", "FT,NP", "--model", "qld", "--out", "alone")
    assert alone["NP"]["by_topic"] == content["runs"]["qld/NP"]["by_topic"]

    text = " ".join(here.lexsieve("run", "lexsieve-out/study.toml").stdout.split())
    for part in ("qld (mu=1000)", "sdm/KEY n/a", "sdm/KEY cannot run", "positions under sdm"):
        assert part in text
    rewrite = ["rewrite", SAMPLE_DOCS, "--study", "lexsieve-out", "--variant"]
    assert here.rows(*rewrite, "qld/NP") == here.rows(*rewrite, "NP")


def test_a_runs_name_as_the_baseline_tests_models_against_each_other(here, three):
    options = {"engine": "smart", "model": ["lnc.ltc", "bnn.bnn"], "variants": "FT,NP"}
    result = lexsieve.run(three, baseline="bnn.bnn/ft", out=here / "out", **options)
    assert list(lexsieve.effects(result)) == ["bnn.bnn/NP", "lnc.ltc/FT", "lnc.ltc/NP"]
    gain = result.mean("a/lnc.ltc/FT", "AP") - result.mean("a/bnn.bnn/FT", "AP")
    assert result.changes("AP")["a/lnc.ltc/FT"].difference == pytest.approx(gain)


def test_the_caption_says_what_differs_and_what_is_optimistic(here):
    documents, _, topics, _, qrels = real_study("CACM")
    seen = lexsieve.Study(documents, topics=topics, qrels=qrels, stemmer="none")
    studies = {"cacm": seen, "sample": study_file(here, "a")}
    result = lexsieve.run(studies, engine="smart", variants="FT,KEY", out=here / "out")
    latex = lexsieve.render(result, "latex", columns="AP,p,nDCG@10,change")
    assert "The collections differ in their stemmer." in latex
    assert "The scores of KEY are optimistic on cacm," in latex
    assert re.findall(r"& mean & (.*) \\\\", latex) == ["p", "change"]
    assert "optimistic" in lexsieve.render(result.collections["cacm"], "latex")


def test_nothing_runs_against_a_baseline_that_cannot(here):
    result = lexsieve.run(
        study_file(here, "a"), variants="KEY,NP", model=["bm25", "sdm"], out=here / "out"
    )
    assert list(result.runs) == ["bm25/KEY", "bm25/NP"]
    with pytest.raises(lexsieve.LexsieveError, match="the baseline, KEY, cannot run"):
        result.mean("sdm/NP", "AP")


@pytest.mark.parametrize(
    ("settings", "scorings"),
    [
        ('version = 1\nmodel = "qld,bm25"', {"FT": "qld"}),
        ('model = "qld,bm25"', {"FT": "qld"}),
        ('version = 2\nmodel = "qld,bm25"', {"qld/FT": "qld", "bm25/FT": "bm25"}),
        ('model = ["qld", "bm25"]', {"qld/FT": "qld", "bm25/FT": "bm25"}),
        (
            'version = 1\nengine = "lucene,smart"\nmodel = "atc.atc,qld,bm25"',
            {"lucene/FT": "qld", "smart/FT": "atc.atc"},
        ),
    ],
)
def test_study_files_of_version_1_run_one_model_an_engine(here, settings, scorings):
    result = here.lexsieve("run", study_file(here, "a", more=settings), "--variants", "FT")
    assert ("To run all, write model = [" in result.stderr) == ("bm25/FT" not in scorings)
    again = here.results("run", "lexsieve-out/study.toml")
    assert {name: run["scoring"].split()[0] for name, run in again.items()} == scorings


def test_topic_fields_are_a_dimension(here):
    queries = lexsieve.read_topics(SAMPLE_TOPICS).queries
    rows = [{"id": name, "title": text.split()[0], "desc": text} for name, text in queries.items()]
    study = {"qrels": SAMPLE_QRELS, "engine": "smart", "variants": "FT,N", "out": here / "out"}
    here.write("topics", jsonl(*rows))
    singles = {
        label: lexsieve.run(SAMPLE_DOCS, topics=here / "topics", topic_fields=fields, **study)
        for label, fields in {"title": ["title"], "title+desc": ["title", "desc"]}.items()
    }
    both = lexsieve.run(
        SAMPLE_DOCS, topics=pd.DataFrame(rows), compare_topic_fields=list(singles), **study
    )
    assert both.baseline("title+desc/N") == "title+desc/FT"
    for label, single in singles.items():
        assert both.by_topic(f"{label}/N", "AP") == single.by_topic("N", "AP")
        assert both.queries_of(f"{label}/N") == single.queries
    assert both.mean("title/FT", "AP") < both.mean("title+desc/FT", "AP")
    again = lexsieve.run(here / "out/study.toml", out=here / "again")
    assert [again.mean(run, "AP") for run in again.runs] == [
        both.mean(run, "AP") for run in both.runs
    ]


def test_each_collection_scores_as_it_does_alone(here, three):
    options = {"variants": "FT,NP,KEY", "model": ["bm25", "bm25+rm3"]}
    result = lexsieve.run(three, out=here / "out", **options)
    assert isinstance(result, lexsieve.Comparison)
    assert len(result.runs) == 18
    alone = lexsieve.run(three[1], out=here / "alone", **options)
    for run in alone.runs:
        assert result.by_topic(f"b c/{run}", "AP") == alone.by_topic(run, "AP")
        assert result.changes("AP").get(f"b c/{run}") == alone.changes("AP").get(run)
    assert lexsieve.verdicts(result)[2].choice == f"b c/{lexsieve.verdicts(alone)[0].choice}"
    assert result.to_dataframe().loc["d/bm25/NP", "collection"] == "d"
    assert len(result.to_dataframe(by_topic=True)) == 6 * len(result.topics)
    assert (here / "out/b c/runs/bm25/NP.run").read_text().endswith(" b%20c/lucene/bm25/NP\n")
    assert here.rows("rewrite", SAMPLE_DOCS, "--study", "out/d", "--variant", "NP")

    repeated = here.results("run", *(f"out/{name}/study.toml" for name in result.collections))
    assert list(repeated) == list(result.runs)


def test_the_table_and_the_effects(here, three):
    content = json.loads(here.lexsieve("run", *three, *QUICK, "--format", "json").stdout)
    changes = [content["runs"][f"{name}/RB"]["change"]["AP"] for name in content["collections"]]
    effect = content["effects"]["RB"]["AP"]
    assert effect["difference"] == pytest.approx(np.mean([each["difference"] for each in changes]))
    assert (effect["wins"], effect["losses"]) == (0, 3)
    assert effect["high"] < 0 and effect["p"] <= effect["p_corrected"] < 0.05

    lines = here.lexsieve("run", *three, *QUICK, "--format", "markdown").stdout.splitlines()
    assert (
        "| run | % bytes | a | b c | d | mean | change | 95% interval | wins–losses | p |" in lines
    )
    means = [content["runs"][f"{name}/RB"]["mean"]["AP"] for name in content["collections"]]
    figures = " | ".join(f"{mean:.4f}↓" for mean in [*means, np.mean(means)])
    assert any(line.startswith("| RB |") and figures in line and "0–3" in line for line in lines)
    assert "a/RB is" in here.lexsieve("run", *three, *QUICK, "--max-drop", "50%", code=1).stderr


def test_a_failed_collection_loses_nothing_and_the_next_run_resumes(here, three):
    topics = (here / "b c.tsv").rename(here / "elsewhere")
    result = here.lexsieve("run", *three, *QUICK, code=2)
    assert "b c.tsv" in result.stderr
    assert re.search(r"run +% bytes +a +d +mean", result.stdout)
    assert "The study failed on b c" in result.stdout
    with pytest.raises(lexsieve.IncompleteGrid) as raised:
        lexsieve.run(three, engine="smart", variants="FT,NP,RB", out=here / "lexsieve-out")
    assert list(raised.value.comparison.collections) == ["a", "d"]

    def written():
        return {path: path.stat().st_mtime_ns for path in here.path.glob("*/[ad]/runs/*.run")}

    before = written()
    topics.rename(here / "b c.tsv")
    assert len(here.results("run", *three, *QUICK)) == 9
    assert len(before) == 6 and written() == before


def test_a_variant_that_one_collection_lacks_has_no_mean(here):
    files = [
        study_file(here, name, more=f'variants = "{variants}"')
        for name, variants in (("a", "FT,NP"), ("b", "FT,NP,N"))
    ]
    result = lexsieve.run(files, engine="smart", out=here / "out")
    assert list(lexsieve.effects(result)) == ["NP"]
    assert re.search(
        r"\| N \| n/a \| \S+ \| n/a \|", lexsieve.render(result, "markdown", columns="AP")
    )


@pytest.mark.parametrize(
    ("other", "options", "cause"),
    [
        ('model = "qld"', [], "differ in their model"),
        ('measures = "P@5"', [], "differ in their measures"),
        ('variants = "NP,FT"', [], "differ in their baseline"),
        ("", ["--qrels", SAMPLE_QRELS], "--qrels has no effect on several collections"),
        ("", [SAMPLE_DOCS], "a study file of their own"),
        ("", ["b.toml"], "is named twice"),
        ("", ["--columns", "AP,bites"], "Did you mean bytes?"),
        ("", ["--columns", "AP", "--format", "json"], "--columns is for"),
    ],
)
def test_refusals_come_before_any_work(here, other, options, cause):
    files = study_file(here, "a"), study_file(here, "b", more=other)
    assert cause in here.refusal("run", *files, *options)
    assert not list(here.path.glob("lexsieve-out/*/store"))


@pytest.mark.parametrize("collections", [2, 3, 8])
@pytest.mark.parametrize("spread", [0, 0.05])
def test_the_test_over_collections_keeps_its_level(collections, spread):
    """The collections differ in size and in noise, and their true effects scatter around zero."""
    random, found = np.random.default_rng(0), 0
    sizes, noises = (
        random.choice([25, 50, 1000], collections),
        random.uniform(0.02, 0.3, collections),
    )
    for _ in range(1000):
        samples = [
            Sample.of(random.normal(random.normal(0, spread), noise, size))
            for size, noise in zip(sizes, noises, strict=True)
        ]
        found += over_collections(samples).t_test() < 0.05
    assert found <= 60


def test_it_is_a_t_test_of_the_means_unless_those_agree_better_than_their_topics():
    means, noise = np.array([0.01, 0.05, 0.03, 0.09]), np.resize([-1.0, 1.0], 50)
    quiet, noisy = (
        over_collections([Sample.of(m + x * noise) for m in means]) for x in (0.01, 0.7)
    )
    assert quiet.t_test() == pytest.approx(stats.ttest_1samp(means, 0).pvalue)
    assert noisy.standard_error == pytest.approx(0.1 / 2)
