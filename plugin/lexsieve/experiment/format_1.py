"""The Rewriter of a results folder of format 1, which kept only its tagger and term statistics."""

from pathlib import Path

from lexsieve.core.errors import InputError
from lexsieve.core.manifest import Manifest
from lexsieve.core.settings import Given
from lexsieve.experiment.study_file import STUDY_FILE, read_study
from lexsieve.rewriting.parser import only_variant
from lexsieve.rewriting.rewriter import NOT_SAVED, Rewriter
from lexsieve.rewriting.statistics import TermStatistics
from lexsieve.rewriting.storage import check_same_tagger


class FrozenManifest(Manifest):
    KIND = "frozen study"
    tagger: str
    tagger_identity: str
    statistics: str | None  # a file in the results folder, for the first engine


def rewriter_of_format_1(folder: Path, variant: str | None, layout: Given) -> Rewriter:
    if not FrozenManifest.is_in(folder / "frozen"):
        raise InputError(
            folder,
            None,
            "not a saved Rewriter, nor the --out folder of a finished run or tune. Check the path.",
        )
    manifest, study = FrozenManifest.read(folder / "frozen"), read_study(folder / STUDY_FILE)
    check_same_tagger(folder, manifest.tagger, manifest.tagger_identity)
    engine = study.engine[0].partition(",")[0].strip().lower()
    as_measured = {
        "variant": only_variant([variant] if variant else study.variants),
        "tagger": manifest.tagger,
        "engine": engine,
        "engine_options": {"url": study.url} if engine == "opensearch" else {},
        "keep_spelling": True,
        "keep_markup": True,
    }
    rewriter = study.part(Rewriter, **{**dict.fromkeys(NOT_SAVED), **as_measured, **layout})
    rewriter.fitted.tagger = manifest.tagger
    if manifest.statistics:
        statistics = TermStatistics.read(folder / manifest.statistics)
        statistics.key = manifest.statistics
        rewriter.share([statistics])
    return rewriter
