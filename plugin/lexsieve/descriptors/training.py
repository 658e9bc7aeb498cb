"""Trains a model on labelled documents, or labels those documents by cross-fitting."""

from dataclasses import replace

import numpy as np
import polars as pl
from scipy.special import bdtrc

from lexsieve.core.errors import LexsieveError, some, unknown
from lexsieve.core.manifest import fingerprint
from lexsieve.core.progress import log, progress
from lexsieve.core.workers import threads
from lexsieve.data.vocabulary import Vocabulary
from lexsieve.descriptors.calibration import MIN_DOCUMENTS, NO_UNIT
from lexsieve.descriptors.evidence import FUNCTION_WORDS
from lexsieve.descriptors.features.counts import Counts
from lexsieve.descriptors.features.encoder import Encoder
from lexsieve.descriptors.features.label_matcher import LabelMatcher
from lexsieve.descriptors.features.occurrences import KINDS
from lexsieve.descriptors.features.units import Units
from lexsieve.descriptors.folds import FOLDS, folds
from lexsieve.descriptors.model import DescriptorModel, ModelManifest
from lexsieve.descriptors.models import SCORERS
from lexsieve.descriptors.models.base import Examples, Scorer
from lexsieve.descriptors.models.single_term import SingleTerm, conditions
from lexsieve.descriptors.policy import Policy
from lexsieve.descriptors.settings import Recipe
from lexsieve.descriptors.sparse import Matrix, column_counts, masked, top_indices
from lexsieve.descriptors.term_bank import IN_TITLE, Rule, Unit
from lexsieve.descriptors.training_set import TrainingSet
from lexsieve.tagging.tagger import BUILT_IN, TOKENS_ONLY

MIN_TO_CROSS_FIT = 2 * FOLDS  # labelled documents
MIN_LIFT = 0.1  # of an exported rule's score over its descriptor's share of the documents
MAX_CHANCE = 0.001  # that so many of its documents would have the descriptor anyway


def check_recipe(recipe: Recipe) -> None:
    """Raise an error that names the remedy, unless a model can be trained by this recipe."""
    if recipe.model not in SCORERS:
        raise unknown("descriptor model", recipe.model, SCORERS)
    if _unit_kind(recipe) not in KINDS:
        raise unknown("kind of unit", _unit_kind(recipe), KINDS)
    if recipe.min_support is not None and recipe.min_support < 1:
        raise LexsieveError(f"--min-support must be 1 or more, not {recipe.min_support}.")


def tagger_for(recipe: Recipe, named: str | None) -> str:
    """Return the tagger that the user named, or else the cheapest that the recipe's units allow."""
    return named or (BUILT_IN if KINDS[_unit_kind(recipe)].needs_tags else TOKENS_ONLY)


def _unit_kind(recipe: Recipe) -> str:
    return recipe.units or SCORERS[recipe.model].UNITS


class Trainer:
    """Encodes a training set once, and then fits models on it.

    Args:
        training_set: The documents. Those without descriptors only help to choose the units.
        vocabulary: The descriptors with their labels. It may be empty.
        recipe: Which model to train, and how.
        workers: How many threads to use.
    """

    def __init__(
        self, training_set: TrainingSet, vocabulary: Vocabulary, recipe: Recipe, workers: int
    ) -> None:
        check_recipe(recipe)
        self._training_set = training_set = training_set.in_terms_of(vocabulary)
        self._vocabulary = vocabulary
        self._recipe = recipe
        self._scorer_class = SCORERS[recipe.model]
        self._labelled = training_set.labelled()
        self._names = _descriptor_names(training_set, vocabulary)
        self._label_texts = list(map(vocabulary.texts, self._names))
        self._encoder, counts = self._fit_transform(workers)
        self._examples = Examples(
            counts=counts,
            labels=training_set.labels(self._names),
            encoder=self._encoder,
            in_vocabulary=np.array([name in vocabulary.concepts for name in self._names]),
            min_support=recipe.min_support,
            conjunctions=recipe.conjunctions,
            workers=workers,
        )

    def model(self, tagger: str) -> DescriptorModel:
        """Fit a model on all the labelled documents.

        Args:
            tagger: The name of the tagger that tagged them, which the model will ask for.
        """
        examples = self._examples.take(self._labelled)
        if len(examples) < MIN_DOCUMENTS:
            log.warning(
                "%d labelled documents are too few to calibrate on, so scores are rough.",
                len(examples),
            )
        with progress("Training"), threads(1) as pool:
            scorer: Scorer
            if self._scorer_class is SingleTerm:
                scorer = rule_model = SingleTerm.fit(examples)
            else:
                fitting_rules = pool.submit(_fit_term_bank, examples)
                scorer = self._scorer_class.fit(examples)
                rule_model = fitting_rules.result()
            rules = self._readable_rules(_telling_rules(rule_model, examples.labels))
        sources = self._training_set.key, tagger, self._recipe, self._names, self._label_texts
        manifest = ModelManifest(
            model=self._recipe.model,
            tagger=tagger,
            key=fingerprint(*sources),
            descriptors=self._names,
            labels=list(map(self._vocabulary.label, self._names)),
            examples=column_counts(examples.labels).tolist(),
            rules=rules,
            documents=[self._training_set.ids[row] for row in self._labelled.tolist()],
            notations={
                name: own.notation
                for name, own in self._vocabulary.concepts.items()
                if own.notation
            },
        )
        return DescriptorModel(manifest, self._encoder, scorer, self._vocabulary.to_json())

    def cross_fitted(self) -> list[list[str]]:
        """Predict each document's descriptors, best first, by a model that never saw its own."""
        if len(self._labelled) < MIN_TO_CROSS_FIT:
            raise LexsieveError(
                "too few documents have descriptors to learn from. Give --descriptor-model."
            )
        documents = len(self._examples)
        assigned: list[list[str]] = [[] for _ in range(documents)]
        with progress("Learning descriptors", FOLDS) as advance:
            for train, test in folds(documents, enough=documents):
                labelled = np.intersect1d(train, self._labelled)
                scorer = self._scorer_class.fit(self._examples.take(labelled))
                policy = Policy(scorer.calibration.cut())
                predictions, _ = scorer.predict(self._examples.counts[test], policy.cut)
                chosen = predictions.take(policy.choose(predictions))
                for place, descriptor in zip(chosen.document, chosen.descriptor, strict=True):
                    assigned[test[place]].append(self._names[descriptor])
                advance(1)
        return assigned

    def _fit_transform(self, workers: int) -> tuple[Encoder, Counts]:
        """Choose the units, and count them and the label matches in every document."""
        shards = self._training_set.words
        selection = self._scorer_class.SELECTION
        to_match = self._label_texts if self._scorer_class.MATCHES_LABELS else []
        with threads(workers) as pool:
            units = Units.fit(_unit_kind(self._recipe), shards, selection, pool.map)
            encoder = Encoder(units, LabelMatcher.of(to_match, self._vocabulary.language))
            return encoder, Counts.stacked(list(pool.map(encoder.transform, shards)))

    def _readable_rules(self, table: pl.DataFrame) -> list[Rule]:
        """List rules by descriptor, with words in place of numbers."""
        table = table.sort("descriptor", maintain_order=True)
        units = self._encoder.units
        used_conditions = np.setdiff1d(table.select("unit", "other").to_numpy(), NO_UNIT)
        used_units = used_conditions % max(len(units), 1)
        texts = units.texts(self._training_set.words, used_units)
        texts |= {len(units) + unit: IN_TITLE + text for unit, text in texts.items()}
        rules = []
        for row in table.iter_rows(named=True):
            descriptor, matches = row["descriptor"], row["held_out_matches"]
            rule = Rule(
                descriptor=self._names[descriptor],
                label=self._vocabulary.label(self._names[descriptor]),
                units=[texts[unit] for unit in (row["unit"], row["other"]) if unit != NO_UNIT],
                score=row["score"],
                support=row["support"],
                held_out_matches=matches,
                held_out_precision=row["held_out_right"] / matches if matches else None,
            )
            rules.append(rule)
        return [rule for rule in rules if not any(map(_has_loose_end, rule.units))]


def _descriptor_names(training_set: TrainingSet, vocabulary: Vocabulary) -> list[str]:
    """List the descriptors of the documents and the vocabulary, and warn of any that it lacks."""
    used = training_set.names()
    missing = [name for name in used if name not in vocabulary.concepts]
    if vocabulary and missing:
        log.warning(
            "%d descriptor(s) are not in the vocabulary, and serve as their own labels: %s",
            len(missing),
            some(missing),
        )
    return sorted({*used, *vocabulary.live})


def _telling_rules(model: SingleTerm, labels: Matrix) -> pl.DataFrame:
    """List the rules in force that clearly beat assigning their descriptor to every document."""
    table = model.in_force()
    base_rate = (column_counts(labels) / labels.shape[0])[table["descriptor"].to_numpy()]
    score, support = table["score"].to_numpy(), table["support"].to_numpy()
    chance = bdtrc(np.rint(score * support).astype(int) - 1, support, base_rate)
    return table.filter((score >= base_rate + MIN_LIFT) & (chance < MAX_CHANCE))


def _has_loose_end(unit: str) -> bool:
    """Tell whether a unit starts or ends with a function word, as "were normal" does."""
    words = Unit.of(unit).phrase.split()
    return not FUNCTION_WORDS.isdisjoint([words[0], words[-1]])


def _fit_term_bank(examples: Examples) -> SingleTerm:
    """Learn rules that people can read, on the commonest units of a model that has none."""
    present = conditions(examples.counts.first_columns(len(examples.encoder.units)))
    commonest = top_indices(column_counts(present), SingleTerm.SELECTION.max_features)
    is_common = np.zeros(present.shape[1], bool)
    is_common[commonest] = True
    present = masked(present, is_common[present.indices])
    return SingleTerm.fit_conditions(present, replace(examples, conjunctions=False))
