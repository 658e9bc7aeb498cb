"""The findings about KEY: what grammar adds to it, and how effectiveness follows size."""

import tempfile
from statistics import geometric_mean

import matplotlib as mpl
from matplotlib.figure import Figure

import lexsieve
from harness import HERE, JUDGED, held_out_study, key_model, table
from lexsieve.evaluation.statistics import Sample, interval

SHARES = (0.2, 0.4, 0.6, 0.8)
CURVES = {
    name: [*(f"{name}({share})" for share in SHARES), whole]
    for name, whole in (("KEY", "KEY"), ("PRUNE", "FT"), ("RAND", "FT"))
}
CATEGORIES = {"NP": "s", "N+JJ": "D", "N": "^"}  # with their marks on the chart
VARIANTS = [*CURVES["KEY"], *CATEGORIES, *CURVES["PRUNE"][:-1], *CURVES["RAND"][:-1]]
ABLATED = ["KEY", "KEY(0.4)"]
CHART = "size-curves.svg"


def studies(name):
    """All the variants, and then KEY by the model that has no grammatical features."""
    with tempfile.TemporaryDirectory() as out:
        study = held_out_study(name, JUDGED[name]) | {"out": out, "measures": ["AP"]}
        blind = study | {"key_model": key_model(name, "no-grammar")}
        return (
            lexsieve.run(variants=["FT", *VARIANTS], **study),
            lexsieve.run(variants=ABLATED, **blind),
        )


def point(result, run):
    """Give a run's postings and AP, as shares of full text's."""
    postings = result.runs[run].size.postings / result.runs["FT"].size.postings
    return postings, result.mean(run, "AP") / result.mean("FT", "AP")


def grammar(results, outcome):
    print(
        "## Does grammar help once statistics are known?\n\n"
        "AP on Lucene of [KEY](key.md), and of a model that was trained in the same way without its "
        "grammatical features.\nNeither model saw the collection. The claim is that grammar helps.\n"
    )
    rows, ratios = [], {run: [] for run in ABLATED}
    for name, (whole, blind) in results.items():
        row = [name]
        for run in ABLATED:
            means = whole.mean(run, "AP"), blind.mean(run, "AP")
            gains = Sample.of(whole.values(run, "AP") - blind.values(run, "AP"))
            row += [*(f"{mean:.4f}" for mean in means), outcome(gains.mean, *interval(gains, 1))]
            ratios[run].append(means[0] / means[1])
        rows.append(row)
    headers = [each for run in ABLATED for each in (run, "without", "claim")]
    table(["collection", *headers], rows)
    for run, own in ratios.items():
        print(f"- In the geometric mean, grammar changes {run} by {geometric_mean(own) - 1:+.1%}.")
    print()


def curves(results):
    print(
        "## Effectiveness against size\n\n"
        "AP on Lucene as a share of FT's. The first and last columns are geometric means.\n\n"
        f"![AP against postings on eight collections]({CHART})\n"
    )
    rows = []
    for run in VARIANTS:
        postings, shares = zip(*(point(each, run) for each in results.values()), strict=True)
        figures = geometric_mean(postings), *shares, geometric_mean(shares)
        rows.append([run, *(f"{figure:.2f}" for figure in figures)])
    table(["variant", "postings", *results, "mean"], rows)
    wins = sum(each.mean("N+JJ", "AP") > each.mean("NP", "AP") for each in results.values())
    print(f"- N+JJ beats NP on {wins} of {len(results)} collections.\n")


def draw(results):
    figure = Figure(figsize=(11, 5.5), layout="constrained")
    panels = figure.subplots(2, 4, sharex=True).flat
    for axes, (name, result) in zip(panels, results.items(), strict=True):
        axes.axhline(1, color="0.8", linewidth=0.8)
        for label, runs in CURVES.items():
            axes.plot(*zip(*(point(result, run) for run in runs), strict=True), "o-", label=label)
        for run, mark in CATEGORIES.items():
            axes.plot(*point(result, run), mark, label=run)
        axes.set(title=name, ylim=(0, None))
    figure.supxlabel("postings, as a share of FT's")
    figure.supylabel("AP, as a share of FT's")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center")
    with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": CHART}):
        figure.savefig(HERE.parent / "docs" / CHART, metadata={"Date": None, "Creator": None})


def key_findings(outcome):
    results = {name: studies(name) for name in JUDGED}
    grammar(results, outcome)
    with_grammar = {name: whole for name, (whole, _) in results.items()}
    curves(with_grammar)
    draw(with_grammar)
