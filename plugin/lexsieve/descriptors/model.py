"""A descriptor model as its users hold it: what it saves, and which predictions it assigns."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple, Self

import polars as pl

from lexsieve.core.archive import read_archive, write_arrays
from lexsieve.core.arrays import Array
from lexsieve.core.atomic import draft_of
from lexsieve.core.errors import InputError, LexsieveError, some
from lexsieve.core.inputs import FilePath
from lexsieve.core.manifest import MANIFEST, Manifest, damaged, fingerprint
from lexsieve.core.paths import as_path, is_url
from lexsieve.descriptors.calibration import Cut
from lexsieve.descriptors.features.encoder import Encoder
from lexsieve.descriptors.models import SCORERS
from lexsieve.descriptors.models.base import Scorer
from lexsieve.descriptors.storage import flattened, rebuilt

ARRAYS = "model.npz"


class Rule(NamedTuple):
    """One row of a term bank: a document that has these units gets this descriptor.

    Attributes:
        descriptor: The descriptor's id.
        label: Its preferred label.
        units: One or two units, such as `polymer melts/NGS` or `title: yankee`.
        score: The estimated probability that the rule is right.
        support: How many training documents have the units.
        held_out_matches: How often it fired in the folds that it was not learnt from.
        held_out_precision: The share of those that were right, or None if there were none.
    """

    descriptor: str
    label: str
    units: list[str]
    score: float
    support: int
    held_out_matches: int
    held_out_precision: float | None


class ModelManifest(Manifest):
    """The part of a model that is saved as JSON.

    Attributes:
        model: A name in SCORERS.
        tagger: The tagger that its documents need.
        key: A fingerprint of its training documents and settings, or of its term bank.
        descriptors: The descriptors' ids. A descriptor's number is its place here.
        labels: The preferred label of each.
        examples: How many training documents have each.
        rules: Its term bank.
    """

    KIND = "descriptor model"
    model: str
    tagger: str
    key: str
    descriptors: list[str]
    labels: list[str]
    examples: list[int]
    rules: list[Rule]


class Policy(NamedTuple):
    """Which predictions become assignments.

    Attributes:
        cut: What a prediction must pass.
        top: The most for one document, or None for no limit.
        excluded: The numbers of the descriptors that are never assigned.
    """

    cut: Cut
    top: int | None
    excluded: list[int]

    def choose(self, predictions: pl.DataFrame) -> pl.DataFrame:
        """Keep the rows of a Scorer's predictions to assign, by document and best first."""
        passes = pl.col("score") >= self.cut.threshold
        is_excluded = pl.col("descriptor").is_in(self.excluded)
        chosen = predictions.filter(passes, ~is_excluded)
        chosen = chosen.sort("document", "score", "descriptor", descending=[False, True, False])
        rank = pl.int_range(pl.len()).over("document")
        return chosen.filter(rank < self.top) if self.top else chosen


@dataclass(frozen=True, repr=False)
class DescriptorModel:
    """A model that assigns descriptors, whether trained or read from a term bank.

    Get one from `train_descriptors` or `load_descriptor_model`.

    Attributes:
        manifest: Its descriptors, their labels, its rules and its tagger.
        encoder: Turns documents' words into counts.
        scorer: Turns counts into scores for descriptors.
        folder: Where it was loaded from, if it was.
    """

    manifest: ModelManifest
    encoder: Encoder
    scorer: Scorer
    folder: Path | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle a saved model as its path, so that a worker loads it once, not with each shard."""
        if self.folder:
            return _load_once, (self.folder, self.key)
        return DescriptorModel, (self.manifest, self.encoder, self.scorer)

    def __repr__(self) -> str:
        return f"<DescriptorModel {self.manifest.model}, {len(self.manifest.descriptors):,} descriptors>"

    @property
    def rules(self) -> list[Rule]:
        """The model's term bank."""
        return self.manifest.rules

    @cached_property
    def numbers(self) -> dict[str, int]:
        """The number of each descriptor, by its id."""
        return {descriptor: number for number, descriptor in enumerate(self.manifest.descriptors)}

    @cached_property
    def key(self) -> str:
        """A fingerprint of everything in the model that can affect an assignment.

        It is taken from the fitted arrays, so it covers whatever shaped them, and it stays the
        same when the model is saved and loaded. The tagger counts only by its name.
        """
        manifest = self.manifest
        arrays = {name: fingerprint(array.tobytes()) for name, array in self._arrays().items()}
        return fingerprint(
            manifest.model, manifest.tagger, manifest.descriptors, manifest.labels, arrays
        )

    def policy(
        self, top: int | None = None, precision: float | None = None, exclude: Collection[str] = ()
    ) -> Policy:
        """Turn a user's options into the Policy that carries them out.

        Args:
            top: The most descriptors for a document. Without `precision`, any score will do.
            precision: The share of the assignments that should be right.
            exclude: Ids or labels of descriptors never to assign, in any case.
        """
        if top is not None and top < 1:
            raise LexsieveError(f"--top must be 1 or more, not {top}.")
        cut = self.scorer.calibration.cut(precision)
        if top and precision is None:
            cut = cut._replace(threshold=0)
        return Policy(cut, top, self._numbers_of(exclude))

    def save(self, folder: FilePath) -> None:
        """Write the model to a folder, whole or not at all.

        Args:
            folder: A local folder that is new, empty, or holds a model to be replaced.
        """
        folder = as_path(folder)
        check_replaceable(folder)
        with draft_of(folder) as draft:
            write_arrays(draft / ARRAYS, self._arrays())
            self.manifest.write(draft)

    @classmethod
    def load(cls, folder: FilePath) -> Self:
        """Read a model that `save` wrote.

        Args:
            folder: The path or URL of its folder.
        """
        folder = as_path(folder)
        manifest = ModelManifest.read(folder)
        arrays = read_archive(folder / ARRAYS)
        try:
            encoder = rebuilt("encoder", Encoder, arrays)
            scorer = rebuilt("scorer", SCORERS[manifest.model], arrays)
        except (KeyError, TypeError, ValueError) as error:
            raise damaged(folder / ARRAYS, error) from None
        return cls(manifest, encoder, scorer, folder if is_url(folder) else folder.resolve())

    def _arrays(self) -> dict[str, Array]:
        return dict([*flattened("encoder", self.encoder), *flattened("scorer", self.scorer)])

    def _numbers_of(self, names: Collection[str]) -> list[int]:
        """Find descriptors by id or label. Any other name may list several, with commas."""
        if not names:
            return []
        numbers: dict[str, list[int]] = {}
        for spellings in (self.manifest.descriptors, self.manifest.labels):
            for number, spelling in enumerate(spellings):
                numbers.setdefault(spelling.casefold(), []).append(number)
        wanted: list[str] = []
        for name in names:
            parts = [name] if name.casefold() in numbers else name.split(",")
            wanted += (part.strip() for part in parts)
        if missing := [name for name in wanted if name.casefold() not in numbers]:
            raise LexsieveError(
                f"the model has no descriptor or label {some(missing)}. Check --exclude."
            )
        return [number for name in wanted for number in numbers[name.casefold()]]


@lru_cache(maxsize=1)
def _load_once(folder: Path, key: str) -> DescriptorModel:
    """Load a model, and keep it until one with another folder or key is asked for."""
    return DescriptorModel.load(folder)


def check_replaceable(folder: Path) -> None:
    """Raise an error unless a model can be saved here, which replaces the whole folder."""
    if is_url(folder):
        raise InputError(folder, None, "a model is saved to a local folder. Copy it from there.")
    contents = {path.name for path in folder.iterdir()} if folder.is_dir() else set()
    if folder.is_file() or contents - {ARRAYS, MANIFEST}:
        raise InputError(
            folder, None, "this holds something other than a model. Choose another --out."
        )
    if MANIFEST in contents:
        ModelManifest.read(folder)  # refuses the manifest of a store or an index
