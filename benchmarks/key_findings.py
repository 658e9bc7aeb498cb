"""The findings about KEY: what grammar adds to it, and how effectiveness follows size."""

import matplotlib as mpl
from matplotlib.figure import Figure

import lexsieve
from harness import HERE, JUDGED, claim_row, files_of, held_out_studies, key_model, table
from lexsieve.evaluation.across import joined

SHARES = (0.2, 0.4, 0.6, 0.8)
CURVES = {
    name: [*(f"{name}({share})" for share in SHARES), whole]
    for name, whole in (("KEY", "KEY"), ("PRUNE", "FT"), ("RAND", "FT"))
}
CATEGORIES = {"NP": "s", "N+JJ": "D", "N": "^"}  # with their marks on the chart
VARIANTS = [*CURVES["KEY"], *CATEGORIES, *CURVES["PRUNE"][:-1], *CURVES["RAND"][:-1]]
ABLATED = {"KEY": "KEY.run", "KEY(0.4)": "KEY_0.4_.run"}
CHART = "size-curves.svg"


def point(result, run):
    """Give a run's postings and AP, as shares of full text's."""
    postings = result.runs[run].size.postings / result.runs["FT"].size.postings
    return postings, result.mean(run, "AP") / result.mean("FT", "AP")


def grammar(out):
    """Compare the runs in `out` with those of a model that has no grammatical features."""
    blind = {
        name: lexsieve.Study(**files_of(files), key_model=key_model(name, "no-grammar"))
        for name, files in JUDGED.items()
    }
    lexsieve.run(blind, variants=list(ABLATED), out=out / "blind")
    print(
        "## Does grammar help once statistics are known?\n\n"
        "This sets the AP of [KEY](key.md) on Lucene against that of a model which was trained in the "
        "same way without its grammatical features.\nNeither model saw the collection.\n"
    )
    rows = []
    for run, file in ABLATED.items():
        results = {}
        for name, study in blind.items():
            runs = {"blind": out / "blind" / name / "runs" / file, run: out / name / "runs" / file}
            results[name] = lexsieve.compare(runs, study.qrels, topics=study.topics, measures="AP")
        rows.append([f"Grammar helps {run}", *claim_row(joined(results, {}), run, "AP")])
    table(["claim", *JUDGED, "over all collections"], rows)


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


def key_findings(out):
    result = lexsieve.run(held_out_studies(), variants=["FT", *VARIANTS], out=out)
    print(
        f"## Effectiveness against size\n\n![AP against postings on eight collections]({CHART})\n"
    )
    print(lexsieve.render(result, "markdown", columns="postings%,AP,wins"))
    draw(result.collections)
    grammar(out)
