"""What can be asked of a descriptor model, in training and in assigning."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from lexsieve.core.settings import DESCRIPTORS, File, Settings


@dataclass(frozen=True, kw_only=True)
class Thesaurus(Settings):
    vocabulary: Annotated[
        File, DESCRIPTORS("The descriptors' labels, as TSV, CSV or SKOS.", "FILE")
    ] = None


@dataclass(frozen=True, kw_only=True)
class Recipe(Settings):
    """How to train a model."""

    model: Annotated[
        str, DESCRIPTORS("The kind of model: best, single-term or term-weighting.", "NAME")
    ] = "best"
    units: Annotated[
        str | None,
        DESCRIPTORS(
            "The words and phrases that the model learns from: word, seq-all, seq-spec, ng-all, ng-spec, "
            "learnt or stem-pairs.",
            "NAME",
        ),
    ] = None
    min_support: Annotated[
        int | None,
        DESCRIPTORS.whole(
            "The fewest training documents that a rule must rest on. The default is chosen on held-out ones."
        ),
    ] = None
    conjunctions: Annotated[
        bool,
        DESCRIPTORS("Whether single-term also learns rules of two units."),
    ] = True


@dataclass(frozen=True, kw_only=True)
class Assigning(Settings):
    """Which of a model's suggestions are assigned."""

    top: Annotated[
        int | None,
        DESCRIPTORS.whole(
            "Give each document its best N descriptors, whatever their scores. With --precision, give at most N."
        ),
    ] = None
    precision: Annotated[
        float | None,
        DESCRIPTORS.share(
            "Assign as many descriptors as possible while this share of them is right."
        ),
    ] = None
    exclude: Annotated[
        Sequence[str], DESCRIPTORS("Descriptors or labels to leave out.", "A,B")
    ] = ()
    rules: Annotated[
        File,
        DESCRIPTORS("A term bank that adds or forbids descriptors, on top of the model.", "FILE"),
    ] = None
    language: Annotated[
        str | None, DESCRIPTORS("Give the labels in this language of the vocabulary.", "CODE")
    ] = None
