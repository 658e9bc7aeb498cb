"""A trained model: what it saves, and how it assigns."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple, Self

import polars as pl

from lexsieve.core.archive import read_archive, write_arrays
from lexsieve.core.atomic import draft_of
from lexsieve.core.errors import InputError, LexsieveError, some
from lexsieve.core.manifest import MANIFEST, Manifest, damaged
from lexsieve.core.paths import is_url
from lexsieve.descriptors.calibration import Cut
from lexsieve.descriptors.features.encoder import Encoder
from lexsieve.descriptors.models.base import Scorer
from lexsieve.descriptors.models.ensemble.model import Best
from lexsieve.descriptors.models.single_term import SingleTerm
from lexsieve.descriptors.models.term_weighting import TermWeighting
from lexsieve.descriptors.storage import flattened, rebuilt

SCORERS: dict[str, type[Scorer]] = {
    "best": Best,
    "single-term": SingleTerm,
    "term-weighting": TermWeighting,
}
ARRAYS = "model.npz"


class Rule(NamedTuple):
    descriptor: str
    label: str
    units: list[str]
    score: float
    support: int
    held_out_matches: int
    held_out_precision: float | None


class ModelManifest(Manifest):
    KIND = "descriptor model"
    model: str
    tagger: str
    key: str  # of what it was trained on
    descriptors: list[str]
    labels: list[str]
    examples: list[int]  # training documents, by descriptor
    rules: list[Rule]


class Policy(NamedTuple):
    """Which predictions become assignments."""

    cut: Cut
    top: int | None
    excluded: list[int]

    def choose(self, predictions: pl.DataFrame) -> pl.DataFrame:
        """By document, best first."""
        chosen = predictions.filter(
            pl.col("score") >= self.cut.threshold, ~pl.col("descriptor").is_in(self.excluded)
        )
        chosen = chosen.sort("document", "score", "descriptor", descending=[False, True, False])
        return (
            chosen.filter(pl.int_range(pl.len()).over("document") < self.top)
            if self.top
            else chosen
        )


@dataclass(frozen=True, repr=False)
class DescriptorModel:
    manifest: ModelManifest
    encoder: Encoder
    scorer: Scorer
    folder: Path | None = None  # where it was loaded from

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker loads a saved model once, instead of being sent it with each shard."""
        if self.folder:
            return _loaded, (self.folder, self.manifest.key)
        return DescriptorModel, (self.manifest, self.encoder, self.scorer)

    def __repr__(self) -> str:
        return f"<DescriptorModel {self.manifest.model}, {len(self.manifest.descriptors):,} descriptors>"

    @property
    def rules(self) -> list[Rule]:
        """The term bank, by descriptor."""
        return self.manifest.rules

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {descriptor: number for number, descriptor in enumerate(self.manifest.descriptors)}

    def policy(
        self, top: int | None = None, precision: float | None = None, exclude: Collection[str] = ()
    ) -> Policy:
        if top is not None and top < 1:
            raise LexsieveError(f"--top must be 1 or more, not {top}.")
        cut = self.scorer.calibration.cut(precision)
        return Policy(
            cut._replace(threshold=0) if top and precision is None else cut,
            top,
            self._named(exclude),
        )

    def _named(self, names: Collection[str]) -> list[int]:
        """Descriptors by id or by label. A name that is neither may list several, with commas."""
        numbers: dict[str, list[int]] = {}
        for spellings in (self.manifest.descriptors, self.manifest.labels) if names else ():
            for number, name in enumerate(spellings):
                numbers.setdefault(name.casefold(), []).append(number)
        parts = [
            part.strip()
            for name in names
            for part in ([name] if name.casefold() in numbers else name.split(","))
        ]
        if missing := [part for part in parts if part.casefold() not in numbers]:
            raise LexsieveError(
                f"the model has no descriptor or label {some(missing)}. Check --exclude."
            )
        return [number for part in parts for number in numbers[part.casefold()]]

    def save(self, folder: Path) -> None:
        check_replaceable(folder)
        with draft_of(folder) as draft:
            write_arrays(
                draft / ARRAYS,
                dict([*flattened("encoder", self.encoder), *flattened("scorer", self.scorer)]),
            )
            self.manifest.write(draft)

    @classmethod
    def load(cls, folder: Path) -> Self:
        manifest = ModelManifest.read(folder)
        arrays = read_archive(folder / ARRAYS)
        try:
            return cls(
                manifest,
                rebuilt("encoder", Encoder, arrays),
                rebuilt("scorer", SCORERS[manifest.model], arrays),
                folder if is_url(folder) else folder.resolve(),
            )
        except (KeyError, TypeError, ValueError) as error:
            raise damaged(folder / ARRAYS, error) from None


@lru_cache(maxsize=1)
def _loaded(folder: Path, key: str) -> DescriptorModel:
    return DescriptorModel.load(folder)


def check_replaceable(folder: Path) -> None:
    """Saving replaces the whole folder, so it may hold nothing but a model."""
    if folder.is_file() or (
        folder.exists() and {path.name for path in folder.iterdir()} - {ARRAYS, MANIFEST}
    ):
        raise InputError(
            folder, None, "this holds something other than a model. Choose another --out."
        )
    if (folder / MANIFEST).exists():
        ModelManifest.read(folder)
