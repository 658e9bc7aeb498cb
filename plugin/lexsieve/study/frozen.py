"""What `rewrite --study` takes from a results folder, so that no batch can change its output."""

from pathlib import Path

from lexsieve.core.errors import InputError
from lexsieve.core.manifest import Manifest
from lexsieve.corpus.store import Store
from lexsieve.rewriting.terms import Statistics
from lexsieve.study.definition import Study
from lexsieve.study.statistics import load_statistics
from lexsieve.tagging.tagger import load_tagger

STUDY_FILE, FROZEN = "study.toml", "frozen"


class FrozenManifest(Manifest):
    KIND = "frozen study"
    tagger: str
    tagger_identity: str
    statistics: str | None  # a file in the results folder, for the first engine


def freeze(folder: Path, store: Store, statistics: Path | None) -> None:
    FrozenManifest(
        tagger=store.manifest.tagger,
        tagger_identity=store.manifest.tagger_identity,
        statistics=statistics.relative_to(folder).as_posix() if statistics else None,
    ).write(folder / FROZEN)


class Frozen:
    def __init__(self, folder: Path) -> None:
        self._folder = folder = folder.parent if folder.name == STUDY_FILE else folder
        if not FrozenManifest.is_in(folder / FROZEN):
            raise InputError(
                folder, None, "not the --out folder of a finished run or tune. Check the path."
            )
        self._manifest = FrozenManifest.read(folder / FROZEN)
        self.study = Study.load(folder / STUDY_FILE)
        self.tagger = self._manifest.tagger
        if load_tagger(self.tagger).identity != self._manifest.tagger_identity:
            problem = (
                f"this study was tagged by {self._manifest.tagger_identity}, which has changed."
            )
            raise InputError(
                folder, None, f"{problem} Run the study again, or install that version."
            )
        self._statistics = (
            load_statistics(folder / self._manifest.statistics)
            if self._manifest.statistics
            else None
        )

    def statistics(self) -> Statistics:
        if not self._statistics:
            raise InputError(
                self._folder,
                None,
                "this study has no PRUNE, and so no statistics. Run it with that variant.",
            )
        return self._statistics
