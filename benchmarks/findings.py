"""Tests each claim of both papers on the public collections, and prints docs/findings.md.

usage: findings.py > docs/findings.md      (run `make key-models` first)

Set LEXSIEVE_OPENSEARCH_URL to include OpenSearch.
"""

import os
import tempfile

import numpy as np

import lexsieve
from harness import LABELLED, STUDIES, collection, table
from key_findings import key_findings
from lexsieve.corpus.corpus import Corpus
from lexsieve.descriptors.paper import PAPER_ROWS, paper_assignments
from lexsieve.descriptors.training_set import TrainingSet
from lexsieve.evaluation.measure_names import parse_measure
from lexsieve.evaluation.measures import direction
from lexsieve.evaluation.statistics import Sample, interval
from lexsieve.experiment.study import PAPERS_VARIANTS

MEASURES = ["LevelP", "LevelR", "DFI(missed='ignore')", "DFI", "AP"]
SEEDS = ["RAND(NP)", "RAND(NP,SEED=2)", "RAND(NP,SEED=3)"]
# The claim, the run that should be better, its rivals, and the paper's own measure.
CATEGORY_CLAIMS = [
    ("Noun phrases beat full text", "NP", ["FT"], "LevelP"),
    ("Noun phrases have higher recall", "NP", ["FT"], "LevelR"),
    ("Noun phrases rank closer to the ideal", "NP", ["FT"], "DFI(missed='ignore')"),
    ("Adding noun phrases beats full text", "FT+NP", ["FT"], "LevelP"),
    ("Reducing beats adding", "NP", ["FT+NP"], "LevelP"),
    ("Adjectives beat nouns", "JJ", ["N"], "LevelP"),
    ("Adjectives beat full text", "JJ", ["FT"], "LevelP"),
    ("Adjectives beat verbs", "JJ", ["VB"], "LevelP"),
    ("Adjectives beat adverbs", "JJ", ["RB"], "LevelP"),
    ("Left open: grammar beats chance at the same size", "NP", SEEDS, "LevelP"),
    ("Left open: grammar beats tf·idf pruning", "NP", ["PRUNE(NP)"], "LevelP"),
    ("Left open: ordered phrases help", "FT+PHRASE", ["FT"], "LevelP"),
]
SINGLE = ("proportional", "single-term")
WEIGHTED = ("proportional", "term-weighting")
RULE = ("rule", "single-term")
TERM_CLAIMS = [
    ("Single term beats term weighting on words", (*SINGLE, "word"), (*WEIGHTED, "word"), "higher"),
    (
        "Single term beats term weighting on sequences",
        (*SINGLE, "seq-all"),
        (*WEIGHTED, "seq-all"),
        "higher",
    ),
    ("Sequences help the single term model", (*SINGLE, "seq-all"), (*SINGLE, "word"), "higher"),
    (
        "Sequences do not help term weighting",
        (*WEIGHTED, "seq-all"),
        (*WEIGHTED, "word"),
        "no higher",
    ),
    (
        "Noun groups are no better than sequences",
        (*SINGLE, "ng-all"),
        (*SINGLE, "seq-all"),
        "no higher",
    ),
    ("Rules do better on sequences than on words", (*RULE, "seq-all"), (*RULE, "word"), "higher"),
]


def outcome(mean, low, high, sign=1):
    worst, best = sorted([sign * low, sign * high])
    word = "holds" if worst > 0 else "fails" if best < 0 else "open"
    return f"{word} {mean:+.3f} ({low:+.3f}, {high:+.3f})"


def studies(name):
    documents, topics, qrels = map(collection, STUDIES[name])
    url = os.environ.get("LEXSIEVE_OPENSEARCH_URL")
    engines = ["lucene", "terrier", "smart", *["opensearch"] * bool(url)]
    with tempfile.TemporaryDirectory() as out:
        files = {"topics": topics, "qrels": qrels, "out": out, "measures": MEASURES}
        more = [*PAPERS_VARIANTS, "FT+PHRASE", "PRUNE(NP)", *SEEDS]
        return lexsieve.run(
            documents, engine=engines, url=url, variants=PAPERS_VARIANTS, **files
        ), lexsieve.run(documents, engine="smart", variants=more, **files)


def engine_tables(results):
    print(
        "## The seven variants on each engine\n\nAP, with each engine's default model and analysis.\n"
    )
    rows = [
        [f"{name}, {engine}", *(f"{result.mean(run, 'AP'):.4f}" for run in runs)]
        for name, (result, _) in results.items()
        for engine, runs in result.groups.items()
    ]
    table(["collection and engine", *PAPERS_VARIANTS], rows)
    means = [dict(zip(PAPERS_VARIANTS, map(float, row[1:]), strict=True)) for row in rows]
    counts = {
        "NP is within 5% of FT, or better,": sum(m["NP"] >= 0.95 * m["FT"] for m in means),
        "NP beats FT": sum(m["NP"] > m["FT"] for m in means),
        "FT+NP beats FT": sum(m["FT+NP"] > m["FT"] for m in means),
        "JJ beats VB and RB": sum(m["JJ"] > max(m["VB"], m["RB"]) for m in means),
        "JJ beats N": sum(m["JJ"] > m["N"] for m in means),
    }
    print(
        *(f"- {claim} in {count} of {len(rows)} rows." for claim, count in counts.items()),
        "",
        sep="\n",
    )


def category_claims(results):
    print(
        "## The categories paper\n\nOn SMART's lnc.ltc. The paper does not name its weighting. Each "
        "claim is tested by the paper's"
    )
    print(
        "measure, then by today's. LevelP and literal DFI reward a run for returning less. "
        "Intervals are t intervals over topics.\n"
    )
    rows = []
    for claim, run, rivals, own in CATEGORY_CLAIMS:
        for measure in (own, "DFI" if "DFI" in own else "AP")[: 1 if own == "LevelR" else 2]:
            cells = []
            for _, result in results.values():
                differences = result.values(run, measure) - np.mean(
                    [result.values(each, measure) for each in rivals], axis=0
                )
                differences = Sample.of(differences)
                sign = direction(parse_measure(measure))
                cells.append(outcome(differences.mean, *interval(differences, worth=1), sign))
            rows.append([claim if measure == own else "", measure, *cells])
    table(["claim", "measure", *results], rows)


def resampled(files):
    """Precision, recall and F1 of each of the paper's rows: as measured, then in 1,000 resamples."""
    corpora = [TrainingSet.of(Corpus.of(collection(name))) for name in files[:2]]
    scores, weights = {}, None
    for key, assigned, gold in paper_assignments(*corpora):
        size = gold.shape[0]
        if weights is None:
            weights = np.vstack(
                [
                    np.ones(size),
                    np.random.default_rng(0).multinomial(size, np.ones(size) / size, 1000),
                ]
            )
        right, made, wanted = (
            weights @ np.ravel(each.sum(axis=1))
            for each in (assigned.multiply(gold), assigned, gold)
        )
        scores[key] = right / made, right / wanted, 2 * right / (made + wanted)
    return scores


def term_claims():
    scores = {name: resampled(files) for name, files in LABELLED.items()}
    print(
        "## The single term paper\n\nIts table, from `lexsieve descriptors study`: precision / "
        "recall over the 520 commonest descriptors.\n"
    )
    rows = [
        [
            ", ".join(key),
            "{:.2f} / {:.2f}".format(*paper) if paper else "",
            *(f"{s[key][0][0]:.2f} / {s[key][1][0]:.2f}" for s in scores.values()),
        ]
        for key, paper in PAPER_ROWS.items()
    ]
    table(["assignment, model, units", "the paper", *scores], rows)
    print(
        "Claims are tested by micro-F1, which combines the paper's two measures and is today's too, "
        "with bootstrap intervals over documents.\n"
    )

    def cell(values, sign=1):
        return outcome(values[0], *np.percentile(values[1:], [2.5, 97.5]), sign)

    rows = [
        [
            claim,
            *(
                cell(s[one][2] - s[other][2], 1 if wanted == "higher" else -1)
                for s in scores.values()
            ),
        ]
        for claim, one, other, wanted in TERM_CLAIMS
    ]
    rows.append(
        [
            "Rules of 80% are together as precise as the paper's 77% (precision)",
            *(cell(s[(*RULE, "seq-all")][0] - 0.77) for s in scores.values()),
        ]
    )
    table(["claim", *scores], rows)


if __name__ == "__main__":
    print(
        "# Findings\n\n`benchmarks/findings.py` writes this page. A figure is a difference with its "
        "95% interval, uncorrected."
    )
    print(
        "A claim *holds* or *fails* where the interval is wholly on one side of zero, and is otherwise *open*."
    )
    print(
        "Neither paper's own corpus is public, so these are other collections: abstracts and news, "
        "not Ziff-Davis or RAPRA.\n"
    )
    results = {name: studies(name) for name in STUDIES}
    engine_tables(results)
    key_findings(outcome)
    category_claims(results)
    term_claims()
