"""The Rewriters that a study measured, saved in its folder so that they can be shipped."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import msgspec

from lexsieve.core.atomic import draft_of
from lexsieve.core.errors import InputError, unknown
from lexsieve.core.manifest import Manifest
from lexsieve.core.settings import Given, declared, option_name
from lexsieve.data.layout import Layout
from lexsieve.experiment.format_1 import rewriter_of_format_1
from lexsieve.experiment.grid import Cell
from lexsieve.experiment.study_file import STUDY_FILE
from lexsieve.rewriting.parser import only_variant, parse_variant
from lexsieve.rewriting.rewriter import Rewriter
from lexsieve.rewriting.storage import RewriterManifest, load_rewriter

REWRITERS = "rewriters"


class Entry(msgspec.Struct):
    engine: str
    variant: str
    place: str
    is_control: bool


class RewritersManifest(Manifest):
    KIND = "list of Rewriters"
    entries: list[Entry]


def save_rewriters(cells: Sequence[Cell], out: Path) -> None:
    with draft_of(out / REWRITERS) as draft:
        for cell in cells:
            cell.rewriter.save(draft / cell.place)
        entries = [
            Entry(cell.engine.name, cell.rewriter.variant, cell.place, cell.is_control)
            for cell in cells
        ]
        RewritersManifest(entries=entries).write(draft)


def saved_rewriter(folder: Path, settings: Given) -> Rewriter:
    """Open the Rewriter that `settings` choose from a study's folder, or the one that is saved in it.

    The settings may say how new documents are laid out. Any other must agree with what was measured.
    """
    folder = folder.parent if folder.name == STUDY_FILE else folder
    layout = {name: value for name, value in settings.items() if name in declared(Layout)}
    if RewriterManifest.is_in(folder):
        rewriter = load_rewriter(folder, **layout)
    elif RewritersManifest.is_in(folder / REWRITERS):
        rewriter = _chosen(
            folder / REWRITERS, settings.get("engine"), settings.get("variant"), layout
        )
    else:
        rewriter = rewriter_of_format_1(folder, settings.get("variant"), layout)
    _check_agrees(rewriter, settings, folder)
    rewriter.check_fitted()
    return rewriter


def _chosen(folder: Path, engine: str | None, variant: str | None, layout: Given) -> Rewriter:
    entries = RewritersManifest.read(folder).entries
    engines = dict.fromkeys(entry.engine for entry in entries)
    engine = (engine or entries[0].engine).lower()
    if engine not in engines:
        raise unknown("engine of this study", engine, engines)
    own = {entry.variant: entry for entry in entries if entry.engine == engine}
    variant = str(
        parse_variant(variant or only_variant([name for name in own if not own[name].is_control]))
    )
    if variant in own:
        return load_rewriter(folder / own[variant].place, **layout)
    # Another variant can be had under the study's settings, from the Rewriter that has most of its needs.
    others = [
        load_rewriter(folder / entry.place, variant=variant, **layout) for entry in own.values()
    ]
    return max(others, key=lambda other: len(other.fitted.resources) - len(other.needs))


def _check_agrees(rewriter: Rewriter, settings: Given, folder: Path) -> None:
    measured: dict[str, Any] = rewriter.values() | {"variant": rewriter.expression}
    spellings: dict[str, Callable[[Any], Any]] = {"variant": parse_variant, "engine": str.lower}
    for name, value in settings.items():
        if spellings.get(name, lambda same: same)(value) != measured[name]:
            raise InputError(
                folder,
                None,
                f"this was measured with another {option_name(name)}, and ships only as it was measured. "
                "Leave the option out, or run the study with it.",
            )
