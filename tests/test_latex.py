"""The LaTeX tables, compiled in the styles of LNCS and ACM."""

import re
from dataclasses import replace

import pytest

import lexsieve
from harness import JUDGED
from lexsieve.evaluation.across import joined
from support import ROOT, program, write_runs

STYLES = [
    r"\documentclass{llncs}",
    r"\documentclass[sigconf]{acmart}",
    r"\documentclass[acmsmall]{acmart}",
]


def check_fits(here, tables):
    here.write("tables.tex", "\\clearpage\n".join(tables))
    for style in STYLES:
        body = r"\usepackage{booktabs}\begin{document}\title{T}\author{A}\maketitle\input{tables}\end{document}"
        here.write("paper.tex", style + body)
        here.command([program("pdflatex"), "-halt-on-error", "-interaction=batchmode", "paper"])
        log = (here / "paper.log").read_text(errors="replace")
        assert not re.findall(r"Overfull.*|Float too large.*", log), style


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    models, out = ["bm25", "bm25+rm3", "sdm"], tmp_path_factory.mktemp("out")
    return lexsieve.run(
        ROOT / "indexes/sample.toml", model=models, controls=True, depth=20, out=out
    )


def test_every_kind_of_table_fits(here, study):
    plain = replace(
        study,
        runs={name: run for name, run in study.runs.items() if name not in study.control_runs},
    )
    eight = lexsieve.render(joined(dict.fromkeys(JUDGED, plain), {}), "latex")
    assert eight.count(r"\begin{table*}") == 1
    assert r"$^\uparrow$" not in eight.partition("RB &")[2].partition("\n")[0]
    assert r"$^\downarrow$" in eight.partition("RB &")[2].partition("\n")[0]
    assert "paired t-test, with Holm's correction. The mean has a t-test over the 8" in eight

    names = ["W" * 60, "msmarco-passage-trec-dl-2019-judged", "a_b & 100% #1", *"ABCDEFGHIJKLMNOP"]
    runs, qrels = write_runs(here, base=[5], **{"M" * 90: [1], "bm25_k1=0.9_b=0.4+rm3.run": [9]})
    everything = (
        "words,words%,postings,bytes,bytes%,hits,AP,change,interval,wins,p,DFI,median,P@10,p"
    )
    tables = [
        eight,
        lexsieve.render(study, "latex"),
        lexsieve.render(plain, "latex", columns=everything),
        lexsieve.render(
            joined(dict.fromkeys(names, plain), {}), "latex", columns="AP,DFI,interval"
        ),
        lexsieve.render(lexsieve.compare(runs, qrels), "latex"),
    ]
    assert r"$^\uparrow$" in tables[-1]
    check_fits(here, tables)


def test_the_user_chooses_the_columns(study):
    lines = lexsieve.render(study, "markdown", columns=["bytes%", "P_10,change", "AP"]).splitlines()
    change = study.changes("P@10")["bm25/RB"].difference
    assert lines[0] == "| run | % bytes | P@10 | change | AP |"
    assert any(line.startswith("| bm25/RB |") and f"| {change:+.4f} |" in line for line in lines)
    for columns, cause in (("P@5", "Add it with -m"), ("p50", "these runs have no p50")):
        with pytest.raises(lexsieve.LexsieveError, match=cause):
            lexsieve.render(study, columns=columns)
