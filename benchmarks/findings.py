"""Tests each claim of both papers on the public collections, and prints docs/findings.md.

usage: findings.py > docs/findings.md      (run `make key-models` first)

Set LEXSIEVE_OPENSEARCH_URL to include OpenSearch.
"""

import os
import shutil
import tempfile
from pathlib import Path

import lexsieve
from harness import HERE, JUDGED, claim_row, files_of, held_out_studies, table
from key_findings import key_findings
from lexsieve.experiment.study import PAPERS_VARIANTS
from term_findings import term_claims

MEASURES = ["AP", "LevelP", "LevelR", "DFI(missed='ignore')", "DFI"]
# The claim, the run that should be better, its rival, and the paper's own measure.
CATEGORY_CLAIMS = [
    ("Noun phrases beat full text", "NP", "FT", "LevelP"),
    ("Noun phrases have higher recall", "NP", "FT", "LevelR"),
    ("Noun phrases rank closer to the ideal", "NP", "FT", "DFI(missed='ignore')"),
    ("Adding noun phrases beats full text", "FT+NP", "FT", "LevelP"),
    ("Reducing beats adding", "NP", "FT+NP", "LevelP"),
    ("Adjectives beat nouns", "JJ", "N", "LevelP"),
    ("Adjectives beat full text", "JJ", "FT", "LevelP"),
    ("Adjectives beat verbs", "JJ", "VB", "LevelP"),
    ("Adjectives beat adverbs", "JJ", "RB", "LevelP"),
    ("Left open: grammar beats chance at the same size", "NP", "RAND(NP)", "LevelP"),
    ("Left open: grammar beats tf·idf pruning", "NP", "PRUNE(NP)", "LevelP"),
    ("Left open: ordered phrases help", "FT+PHRASE", "FT", "LevelP"),
]
TODAYS_MEASURE = {"LevelP": "AP", "DFI(missed='ignore')": "DFI"}


def studies():
    return {name: lexsieve.Study(**files_of(files)) for name, files in JUDGED.items()}


def engines(out):
    url = os.environ.get("LEXSIEVE_OPENSEARCH_URL")
    names = ["lucene", "terrier", "smart", *["opensearch"] * bool(url)]
    result = lexsieve.run(studies(), engine=names, url=url, variants=PAPERS_VARIANTS, out=out)
    print("## The seven variants on each engine\n")
    print(lexsieve.render(result, "markdown", columns="AP,wins"))

    pairs = [
        {variant: result.mean(f"{group}/{variant}", "AP") for variant in PAPERS_VARIANTS}
        for group in result.groups
    ]
    near, beaten = (
        sum(means["NP"] >= 0.95 * means["FT"] for means in pairs),
        sum(means["JJ"] > means["N"] for means in pairs),
    )
    print(
        f"Of the {len(pairs)} pairs of collection and engine, NP is within 5% of FT or better in "
        f"{near}, and JJ beats N in {beaten}.\n"
    )


def feedback(out):
    result = lexsieve.run(held_out_studies(), model=["bm25", "qld", "bm25+rm3"], out=out)
    shutil.copy(out / "charts/forest.svg", HERE.parent / "docs")
    print(
        "## Does the effect of a variant survive feedback?\n\n"
        "These are the default variants on Lucene. KEY's model never saw the collection that it weights.\n"
    )
    print(lexsieve.render(result, "markdown"))
    print("![Each variant's change in AP on each collection, under three models](forest.svg)\n")


def category_claims(out):
    print(
        "## The categories paper\n\nThese runs use SMART's lnc.ltc, as the paper does not name its "
        "weighting. Each claim is tested by the paper's measure,\nand then by today's. LevelP and "
        "literal DFI reward a run for returning less.\n"
    )
    options = {"engine": "smart", "measures": MEASURES, "correction": "none", "out": out}
    rows = []
    for claim, run, rival, measure in CATEGORY_CLAIMS:
        result = lexsieve.run(studies(), variants=[rival, run], **options)
        rows.append([claim, measure, *claim_row(result, run, measure)])
        if todays := TODAYS_MEASURE.get(measure):
            rows.append(["", todays, *claim_row(result, run, todays)])
    table(["claim", "measure", *JUDGED, "over all collections"], rows)


if __name__ == "__main__":
    print(
        "# Findings\n\n`benchmarks/findings.py` writes this page. Neither paper's own corpus is public, "
        "so these are other collections: abstracts, answers,\njudgments and news, not Ziff-Davis or RAPRA. "
        "The tables and tests are those of a [study of several collections](papers.md).\n\n"
        "In a table of claims, a figure is a difference, and ↑ and ↓ mark one that is significantly for "
        "or against the claim, uncorrected.\nA claim *holds* or *fails* where its 95% interval is wholly "
        "on one side of zero, and is otherwise *open*.\n"
    )
    with tempfile.TemporaryDirectory() as scratch:
        for section in (engines, feedback, key_findings, category_claims):
            section(Path(scratch, section.__name__))
    term_claims()
