"""From a labelled corpus to a model, or to each document's descriptors by cross-fitting."""

from dataclasses import replace

import numpy as np

from lexsieve.core.errors import LexsieveError, some, unknown
from lexsieve.core.manifest import fingerprint
from lexsieve.core.progress import log, progress
from lexsieve.core.workers import threads
from lexsieve.data.vocabulary import Vocabulary
from lexsieve.descriptors.calibration import FOLDS, MIN_DOCUMENTS, folds
from lexsieve.descriptors.features.encoder import Encoder
from lexsieve.descriptors.features.label_matcher import Labels
from lexsieve.descriptors.features.occurrences import KINDS
from lexsieve.descriptors.features.units import Units
from lexsieve.descriptors.model import SCORERS, DescriptorModel, ModelManifest, Policy, Rule
from lexsieve.descriptors.models.base import Examples
from lexsieve.descriptors.models.rules import NO_UNIT
from lexsieve.descriptors.models.single_term import IN_TITLE, SingleTerm, conditions
from lexsieve.descriptors.settings import Recipe
from lexsieve.descriptors.sparse import column_counts, stacked, with_values
from lexsieve.descriptors.training_set import TrainingSet
from lexsieve.tagging.tagger import BUILT_IN, TOKENS_ONLY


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
    def __init__(
        self, corpus: TrainingSet, vocabulary: Vocabulary, recipe: Recipe, workers: int
    ) -> None:
        check_recipe(recipe)
        self._corpus, self._recipe, self._scorer = corpus, recipe, SCORERS[recipe.model]
        self._labelled, used = corpus.labelled(), corpus.names()
        if missing := [name for name in used if name not in vocabulary] if vocabulary else []:
            log.warning(
                "%d descriptor(s) are not in the vocabulary, and serve as their own labels: %s",
                len(missing),
                some(missing),
            )
        self.names = sorted({*used, *vocabulary})
        self._labels = [vocabulary.get(name, [name]) for name in self.names]
        with threads(workers) as pool:
            units = Units.learn(_unit_kind(recipe), corpus.words, self._scorer.SELECTION, pool.map)
            self._encoder = Encoder(
                units, Labels.of(self._labels if self._scorer.MATCHES_LABELS else [])
            )
            counts = stacked(list(pool.map(self._encoder.encode, corpus.words)))
        in_vocabulary = np.array([name in vocabulary for name in self.names])
        self._examples = Examples(
            counts,
            corpus.answers(self.names),
            units.lengths,
            self._encoder.labels,
            in_vocabulary,
            recipe.min_support,
            recipe.conjunctions,
            workers,
        )

    def model(self, tagger: str) -> DescriptorModel:
        examples = self._examples.take(self._labelled)
        if len(examples) < MIN_DOCUMENTS:
            log.warning(
                "%d labelled documents are too few to calibrate on, so scores are rough.",
                len(examples),
            )
        with progress("Training"), threads(1) as pool:
            has_rules = self._scorer is SingleTerm
            bank = None if has_rules else pool.submit(self._term_bank, examples)
            scorer = self._scorer.fit(examples)
            rules = self._listed(bank.result() if bank else scorer)  # type: ignore[arg-type]
        manifest = ModelManifest(
            model=self._recipe.model,
            tagger=tagger,
            key=fingerprint(self._corpus.key, tagger, self._recipe, self.names, self._labels),
            descriptors=self.names,
            labels=[labels[0] for labels in self._labels],
            examples=column_counts(examples.answers).tolist(),
            rules=rules,
        )
        return DescriptorModel(manifest, self._encoder, scorer)

    def _term_bank(self, examples: Examples) -> SingleTerm:
        """Every model comes with rules that people can read, learnt on its own units."""
        present = conditions(examples.counts[:, : len(self._encoder.units)])
        frequent = np.zeros(present.shape[1], bool)
        frequent[
            np.argsort(-column_counts(present), kind="stable")[: SingleTerm.SELECTION.most]
        ] = True
        return SingleTerm.of(
            with_values(present, frequent[present.indices]), replace(examples, conjunctions=False)
        )

    def _listed(self, model: SingleTerm) -> list[Rule]:
        table = model.in_force().sort("descriptor", maintain_order=True)
        wanted = np.setdiff1d(table.select("unit", "other").to_numpy(), NO_UNIT)
        units = self._encoder.units
        texts = units.texts(self._corpus.words, wanted % max(len(units), 1))
        texts |= {unit + len(units): IN_TITLE + text for unit, text in texts.items()}
        return [
            Rule(
                self.names[row["descriptor"]],
                self._labels[row["descriptor"]][0],
                [texts[unit] for unit in (row["unit"], row["other"]) if unit != NO_UNIT],
                row["score"],
                row["support"],
                row["held_out_matches"],
                row["held_out_right"] / row["held_out_matches"]
                if row["held_out_matches"]
                else None,
            )
            for row in table.iter_rows(named=True)
        ]

    def cross_fitted(self) -> list[list[str]]:
        """Each document's descriptors, from a model that never saw its answers."""
        if len(self._labelled) < 2 * FOLDS:
            raise LexsieveError(
                "too few documents have descriptors to learn DESC from. Give --descriptor-model."
            )
        everything = self._examples
        assigned: list[list[str]] = [[] for _ in range(len(everything))]
        with progress("Learning descriptors", FOLDS) as advance:
            for rows, rest in folds(len(everything), enough=len(everything)):
                scorer = self._scorer.fit(everything.take(np.intersect1d(rows, self._labelled)))
                policy = Policy(scorer.calibration.cut(None), None, [])
                chosen = policy.choose(scorer.predict(everything.counts[rest], policy.cut))
                for document, descriptor in chosen.select("document", "descriptor").iter_rows():
                    assigned[rest[document]].append(self.names[descriptor])
                advance(1)
        return assigned
