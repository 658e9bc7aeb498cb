"""A descriptor model as its users hold it: what it saves, and which predictions it assigns."""

import shutil
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np

from lexsieve.core.archive import read_archive, write_arrays
from lexsieve.core.arrays import Array
from lexsieve.core.atomic import draft_of
from lexsieve.core.errors import InputError, LexsieveError, some, unknown
from lexsieve.core.inputs import FilePath
from lexsieve.core.manifest import MANIFEST, Manifest, damaged, fingerprint
from lexsieve.core.paths import as_path, is_url
from lexsieve.data.vocabulary import Vocabulary
from lexsieve.descriptors.bank_file import COLUMNS, bank_rows, rules_for
from lexsieve.descriptors.features.encoder import Encoder
from lexsieve.descriptors.features.units import Units
from lexsieve.descriptors.models import SCORERS
from lexsieve.descriptors.models.base import Scorer
from lexsieve.descriptors.models.single_term import SingleTerm
from lexsieve.descriptors.policy import Policy
from lexsieve.descriptors.storage import flattened, rebuilt
from lexsieve.descriptors.term_bank import Rule, TermBank
from lexsieve.io.spreadsheet import csv_text
from lexsieve.tagging.tagger import BUILT_IN, TOKENS_ONLY

ARRAYS, VOCABULARY, RULES = "model.npz", "vocabulary.json", "rules.csv"


class ModelManifest(Manifest):
    """The part of a model that is saved as JSON.

    Attributes:
        model: A name in SCORERS.
        tagger: The tagger that its documents need.
        key: A fingerprint of its training documents and settings, or of its term bank.
        descriptors: The descriptors' ids. A descriptor's number is its place here.
        labels: The preferred label of each.
        examples: How many training documents have each.
        rules: The rules that it has learnt.
        documents: The ids of the documents that it learnt from.
        notations: The notation of each descriptor that has one, by its id.
    """

    KIND = "descriptor model"
    FORMAT = 2
    model: str
    tagger: str
    key: str
    descriptors: list[str]
    labels: list[str]
    examples: list[int]
    rules: list[Rule]
    documents: list[str] = msgspec.field(default_factory=list)
    notations: dict[str, str] = msgspec.field(default_factory=dict)


@dataclass(frozen=True, repr=False)
class DescriptorModel:
    """A model that assigns descriptors, whether trained or read from a term bank.

    Get one from `train_descriptors` or `load_descriptor_model`.

    Attributes:
        manifest: Its descriptors, their labels, its rules and its tagger.
        encoder: Turns documents' words into counts.
        scorer: Turns counts into scores for descriptors.
        vocabulary_json: Its `vocabulary`, which few of its uses need to decode.
        bank: A person's rules, which overrule the scorer.
        folder: Where it was loaded from, if it was, and has not changed since.
    """

    manifest: ModelManifest
    encoder: Encoder
    scorer: Scorer
    vocabulary_json: bytes = b""
    bank: TermBank | None = None
    folder: Path | None = None

    @classmethod
    def of_bank(cls, path: FilePath) -> "DescriptorModel":
        """Read a term bank as a model in which every rule is in force."""
        manifest = ModelManifest(
            model="single-term",
            tagger=TOKENS_ONLY,
            key="",
            descriptors=[],
            labels=[],
            examples=[],
            rules=[],
        )
        no_units = Encoder(Units("word", np.zeros(0, np.uint64)))
        return cls(manifest, no_units, SingleTerm.without_rules()).with_rules(path)

    def with_rules(self, path: FilePath) -> Self:
        """Give this model with a term bank's rules on top of it, and of any that it has."""
        rules = [*(self.bank.rules if self.bank else ()), *rules_for(self.vocabulary, path)]
        bank, manifest = TermBank(rules), self.manifest
        new = {
            rule.descriptor: rule.descriptor
            for rule in rules
            if rule.descriptor not in self.numbers
        }
        new |= {
            r.descriptor: r.label for r in rules if r.descriptor in new and r.label != r.descriptor
        }
        manifest = msgspec.structs.replace(
            manifest,
            tagger=BUILT_IN
            if bank.needs_tags and manifest.tagger == TOKENS_ONLY
            else manifest.tagger,
            descriptors=[*manifest.descriptors, *sorted(new)],
            labels=[*manifest.labels, *map(new.get, sorted(new))],
            examples=manifest.examples + [0] * len(new),
        )
        return replace(self, manifest=manifest, bank=bank, folder=None)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle a saved model as its path, so that a worker loads it once, not with each shard."""
        if self.folder:
            return _load_once, (self.folder, self.key)
        return DescriptorModel, (
            self.manifest,
            self.encoder,
            self.scorer,
            self.vocabulary_json,
            self.bank,
        )

    def __repr__(self) -> str:
        return f"<DescriptorModel {self.manifest.model}, {len(self.manifest.descriptors):,} descriptors>"

    @property
    def rules(self) -> list[Rule]:
        """The rules that the model has learnt. A term bank that stands alone has its own."""
        return (
            self.bank.rules
            if self.bank and not any(self.manifest.examples)
            else self.manifest.rules
        )

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """The vocabulary that it was trained with, and any descriptors that this lacks."""
        given = Vocabulary()
        if self.vocabulary_json:
            given = msgspec.json.decode(self.vocabulary_json, type=Vocabulary)
        own = Vocabulary.of_labels(
            zip(self.manifest.descriptors, self.manifest.labels, strict=True)
        )
        return Vocabulary(own.concepts | given.concepts, given.language)

    def names_of(self, number: int, language: str | None) -> tuple[str, str, str | None]:
        """Give a descriptor's id, its label and its notation."""
        name = self.manifest.descriptors[number]
        label = self.vocabulary.label(name, language) if language else self.manifest.labels[number]
        return name, label, self.manifest.notations.get(name)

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
        names, rules = (manifest.descriptors, manifest.labels), self.bank and self.bank.rules
        return fingerprint(
            manifest.model, manifest.tagger, names, arrays, rules, self.vocabulary_json
        )

    def policy(
        self,
        top: int | None = None,
        precision: float | None = None,
        exclude: Collection[str] = (),
        language: str | None = None,
    ) -> Policy:
        """Turn a user's options into the Policy that carries them out.

        Args:
            top: The best so many for a document. Without `precision`, any score will do.
            precision: The share of the assignments that should be right.
            exclude: Ids or labels of descriptors never to assign, in any case.
            language: The language of the labels.
        """
        if top is not None and top < 1:
            raise LexsieveError(f"--top must be 1 or more, not {top}.")
        if language and language not in self.vocabulary.languages:
            raise unknown("language of this model's labels", language, self.vocabulary.languages)
        forbidden = [self.numbers[name] for name in self.bank.always_forbidden] if self.bank else []
        excluded, calibration = (
            sorted({*self._numbers_of(exclude), *forbidden}),
            self.scorer.calibration,
        )
        if precision is not None and (excluded or top):
            calibration = calibration.under(excluded, top)
        cut = calibration.cut(precision)
        if top and precision is None:
            cut = cut._replace(threshold=0)
        return Policy(cut, top, excluded, language)

    def save(self, folder: FilePath) -> None:
        """Write the model to a folder, whole or not at all.

        Args:
            folder: A local folder that is new, empty, or holds a model to be replaced. A term
                bank that is there stays, unless this model has its own.
        """
        folder = as_path(folder)
        check_replaceable(folder)
        with draft_of(folder) as draft:
            write_arrays(draft / ARRAYS, self._arrays())
            if self.vocabulary_json:
                (draft / VOCABULARY).write_bytes(self.vocabulary_json)
            if self.bank:
                bank = csv_text([COLUMNS, *bank_rows(self.bank.rules)])
                (draft / RULES).write_text(bank, encoding="utf-8")
            elif (folder / RULES).exists():
                shutil.copy2(folder / RULES, draft)
            self.manifest.write(draft)

    @classmethod
    def load(cls, folder: FilePath) -> Self:
        """Read a model that `save` wrote, with the term bank `rules.csv` if its folder has one.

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
        vocabulary = (folder / VOCABULARY).read_bytes() if (folder / VOCABULARY).exists() else b""
        model = cls(manifest, encoder, scorer, vocabulary)
        if (folder / RULES).exists():
            model = model.with_rules(folder / RULES)
        return replace(model, folder=folder if is_url(folder) else folder.resolve())

    def _arrays(self) -> dict[str, Array]:
        return dict([*flattened("encoder", self.encoder), *flattened("scorer", self.scorer)])

    def _numbers_of(self, names: Collection[str]) -> list[int]:
        """Find descriptors by id or label. Any other name may list several, with commas."""
        wanted: list[str] = []
        for name in names:
            wanted += [name] if self.vocabulary.named(name) else map(str.strip, name.split(","))
        if missing := [name for name in wanted if not self.vocabulary.named(name)]:
            raise LexsieveError(
                f"the model has no descriptor or label {some(missing)}. Check --exclude."
            )
        found = (each for name in wanted for each in self.vocabulary.named(name))
        return [self.numbers[name] for name in self.vocabulary.current(found)] if wanted else []


@lru_cache(maxsize=1)
def _load_once(folder: Path, key: str) -> DescriptorModel:
    """Load a model, and keep it until one with another folder or key is asked for."""
    return DescriptorModel.load(folder)


def check_replaceable(folder: Path) -> None:
    """Raise an error unless a model can be saved here, which replaces the whole folder."""
    if is_url(folder):
        raise InputError(folder, None, "a model is saved to a local folder. Copy it from there.")
    contents = {path.name for path in folder.iterdir()} if folder.is_dir() else set()
    if folder.is_file() or contents - {ARRAYS, MANIFEST, VOCABULARY, RULES}:
        raise InputError(
            folder, None, "this holds something other than a model. Choose another --out."
        )
    if MANIFEST in contents:
        ModelManifest.read(folder)  # refuses the manifest of a store or an index
