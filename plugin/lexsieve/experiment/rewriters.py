"""The Rewriters that a study measured, saved in its folder so that they can be shipped."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import msgspec

from lexsieve.core.errors import InputError, LexsieveError, some, unknown
from lexsieve.core.manifest import Manifest
from lexsieve.core.settings import Given, declared, option_name
from lexsieve.data.layout import Layout
from lexsieve.experiment.format_1 import rewriter_of_format_1
from lexsieve.experiment.grid import Cell
from lexsieve.experiment.output import Output
from lexsieve.experiment.study_file import STUDY_FILE
from lexsieve.rewriting.parser import only_variant, parse_variant
from lexsieve.rewriting.resource import Provided
from lexsieve.rewriting.rewriter import Rewriter
from lexsieve.rewriting.rows import BY_FIELD
from lexsieve.rewriting.storage import RewriterManifest, delete_rewriter, load_rewriter
from lexsieve.rewriting.terms import Analyser
from lexsieve.rewriting.unused import FILES, without_unused_files

REWRITERS = "rewriters"


class Entry(msgspec.Struct):
    engine: str
    variant: str
    group: str  # as in its run's name
    place: str
    is_asked_for: bool  # by the latest study, and not only as a control


class RewritersManifest(Manifest):
    KIND = "list of Rewriters"
    setting: str  # that of the studies which made them
    entries: list[Entry]


def save_rewriters(cells: Sequence[Cell], output: Output) -> None:
    """Save the cells' Rewriters. Those of an earlier study stay for as long as its runs do."""
    folder = output.folder / REWRITERS
    entries = [
        Entry(cell.engine.name, cell.rewriter.variant, cell.group, cell.place, not cell.is_control)
        for cell in cells
    ]
    if RewritersManifest.is_in(folder):
        earlier, own = RewritersManifest.read(folder), {cell.place for cell in cells}
        for entry in (each for each in earlier.entries if each.place not in own):
            if earlier.setting == output.setting:
                entries.append(msgspec.structs.replace(entry, is_asked_for=False))
            elif (folder / entry.place).resolve().is_relative_to(folder.resolve()):
                delete_rewriter(folder / entry.place)
    for place, cell in {cell.place: cell for cell in cells}.items():
        cell.rewriter.save(folder / place)
    RewritersManifest(setting=output.setting, entries=entries).write(folder)


def saved_rewriter(folder: Path, settings: Given, usual: str = "") -> Rewriter:
    """Open the Rewriter that `settings` choose from a study's folder, or the one that is saved in it.

    The settings may say how new documents are laid out. Any other must agree with what was measured.
    `usual` is the variant to take from a study that has several, if the settings name none.
    """
    folder = folder.parent if folder.name == STUDY_FILE else folder
    layout = {name: value for name, value in settings.items() if name in declared(Layout)}
    if RewriterManifest.is_in(folder):
        rewriter = load_rewriter(folder, **layout)
    elif RewritersManifest.is_in(folder / REWRITERS):
        rewriter = _chosen(folder / REWRITERS, settings, usual, layout)
    elif any(folder.glob(f"*/{REWRITERS}")) and not (folder / STUDY_FILE).exists():
        inner = sorted(path.parent.name for path in folder.glob(f"*/{REWRITERS}"))
        problem = f"this folder holds the studies of several collections: {some(inner)}."
        raise InputError(folder, None, f"{problem} Give the folder of one collection.")
    else:
        rewriter = rewriter_of_format_1(folder, settings.get("variant"), layout)
    for name, value in settings.items():
        if not _agrees(rewriter, name, value):
            raise InputError(
                folder,
                None,
                f"this variant was not measured with that {option_name(name)}, and can only be "
                "applied as it was measured. Leave the option out, or run the study with it.",
            )
    rewriter.check_fitted()
    return rewriter


def saved_rewriters(folder: Path, first: str | None) -> list[Rewriter]:
    """Open the Rewriter of this variant or run, if one is named, and all that stand beside it."""
    folder = folder.parent if folder.name == STUDY_FILE else folder
    names = [first] if first else []
    if RewritersManifest.is_in(folder / REWRITERS):
        entries = [
            each for each in RewritersManifest.read(folder / REWRITERS).entries if each.is_asked_for
        ]
        group = (first or "").rpartition("/")[0] or next((each.group for each in entries), "")
        names += [f"{group}/{each.variant}".lstrip("/") for each in entries if each.group == group]
    found = [saved_rewriter(folder, {"variant": name} if name else {}) for name in names or [""]]
    analysers = [each.resource(Analyser) for each in found if Analyser in each.needs]
    return [each.share(analysers[:1]) for each in found]  # one engine is enough


def _chosen(folder: Path, settings: Given, usual: str, layout: Given) -> Rewriter:
    entries = RewritersManifest.read(folder).entries
    if not entries:
        raise InputError(
            folder.parent,
            None,
            "this study has no variant to ship. Run the study again with a variant such as NP.",
        )
    engines = dict.fromkeys(entry.engine for entry in entries)
    engine = (settings.get("engine") or entries[0].engine).lower()
    if engine not in engines:
        raise unknown("engine of this study", engine, engines)
    # A run's name, such as b/NP, chooses among the engine's set-ups.
    wanted, _, named = (settings.get("variant") or "").rpartition("/")
    groups = dict.fromkeys(entry.group for entry in entries)
    group = wanted or next(entry.group for entry in entries if entry.engine == engine)
    if group not in groups:
        raise unknown("set-up of this study", group, groups)
    own = {entry.variant: entry for entry in entries if entry.group == group}
    asked_for = [name for name in own if own[name].is_asked_for]
    named = named or (usual if usual in asked_for else "")
    variant = only_variant([named] if named else asked_for)
    if variant in own:
        return load_rewriter(folder / own[variant].place, **layout)
    return _derived(
        variant, [load_rewriter(folder / entry.place, **layout) for entry in own.values()]
    )


def _derived(variant: str, measured: list[Rewriter]) -> Rewriter:
    """Make a variant that the study did not run, with the study's settings and all that it learnt."""
    donor = measured[0]
    if donor.adds_fields == BY_FIELD:
        ran = ", ".join(each.variant for each in measured)
        raise LexsieveError(
            f"the study has no mapping for {variant}. Add that variant to the study, or choose from {ran}."
        )
    files = {name: path for each in measured for name in FILES if (path := getattr(each, name))}
    files |= without_unused_files(parse_variant(variant))
    rewriter = replace(donor, variant=variant, **files)
    rewriter.fitted.tagger, rewriter.fitted.fields = donor.fitted.tagger, donor.fitted.fields
    for other in measured:
        common = set(other.learns) & set(rewriter.learns) & set(other.fitted.resources)
        rewriter.share(other.resource(kind) for kind in common if kind.suits_any_variant)
    return rewriter


def _agrees(rewriter: Rewriter, name: str, value: object) -> bool:
    """Tell whether a Rewriter would be the same with this setting, however that is spelt."""
    if name == "variant":
        return parse_variant(str(value).rpartition("/")[2]) == rewriter.expression
    if value == getattr(rewriter, name) or (
        name == "engine" and str(value).lower() == rewriter.engine
    ):
        return True
    other = Rewriter.of(rewriter.values() | {name: value})
    for kind in rewriter.needs:
        if issubclass(kind, Provided) and name in kind.settings:
            return other.resource(kind).key == rewriter.resource(kind).key
    return False
