"""The descriptor models on held-out test sets, and the precision that they promise."""

import numpy as np

import lexsieve
from harness import LABELLED, labelled, table
from lexsieve.corpus.corpus import Corpus
from lexsieve.descriptors.calibration import Curve, with_truth
from lexsieve.descriptors.features.counts import Counts
from lexsieve.descriptors.training_set import TrainingSet


def promises(model, test):
    """Precision and recall at each request, and the recall of the best threshold in hindsight."""
    corpus = TrainingSet.of(Corpus.of(test, tagger=model.manifest.tagger))
    counts = Counts.stacked([model.encoder.transform(words) for words in corpus.words])
    labels = corpus.labels(model.manifest.descriptors)
    total = sum(map(len, corpus.descriptors))
    everything, _ = model.scorer.predict(counts, model.policy(top=1).cut)
    curve = Curve.of(with_truth(everything.table(), labels))
    for request in (0.7, 0.8, 0.9):
        try:
            policy = model.policy(precision=request)
        except lexsieve.LexsieveError:
            yield "refused"
            continue
        predictions, _ = model.scorer.predict(counts, policy.cut)
        right = with_truth(predictions.take(policy.choose(predictions)).table(), labels)["right"]
        hindsight = np.max(curve.right[curve.right / curve.assigned >= request], initial=0)
        yield f"{right.mean():.3f} / {right.sum() / total:.3f} / {hindsight / total:.3f}"


if __name__ == "__main__":
    rows = []
    for name in LABELLED:
        train, test, vocabulary = labelled(name)
        for kind in ("best", "single-term"):
            model = lexsieve.train_descriptors(train, model=kind, vocabulary=vocabulary)
            result = lexsieve.evaluate_descriptors(model, test)
            figures = (result.micro.precision, result.micro.recall, result.micro.f1, result.f1_at_5)
            rows.append(
                [
                    f"{name}, {kind}",
                    *(f"{figure:.3f}" for figure in figures),
                    *promises(model, test),
                ]
            )
    table(["model", "precision", "recall", "micro-F1", "F1@5", "asked for 0.7", "0.8", "0.9"], rows)
