"""The findings about the single term paper."""

import numpy as np

from harness import LABELLED, collection, outcome, table
from lexsieve.corpus.corpus import Corpus
from lexsieve.descriptors.paper import PAPER_ROWS, paper_assignments
from lexsieve.descriptors.training_set import TrainingSet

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
