"""A Rewriter on disk: its settings, and a copy of each resource."""

import os
import shutil
from pathlib import Path
from typing import Any

from lexsieve.core.atomic import draft_of
from lexsieve.core.errors import InputError
from lexsieve.core.manifest import Manifest, check_removable, files_in
from lexsieve.core.settings import changed_paths
from lexsieve.rewriting.resource import Provided
from lexsieve.rewriting.rewriter import NOT_SAVED, Rewriter
from lexsieve.tagging.tagger import load_tagger


class RewriterManifest(Manifest):
    KIND = "saved Rewriter"
    settings: dict[str, Any]
    tagger_identity: str
    fields: list[str]
    learnt: dict[str, str]  # each resource's name and key
    files: list[str]


def save_rewriter(rewriter: Rewriter, folder: Path) -> None:
    if folder.is_file() or (folder.exists() and any(folder.iterdir())):
        _check_replaceable(folder)
    settings = {name: value for name, value in rewriter.changed().items() if name not in NOT_SAVED}
    settings |= {"tagger": rewriter.tagger_name, "vocabulary": None}
    with draft_of(folder) as draft:
        draft.mkdir()
        for resource in rewriter.fitted.resources.values():
            if isinstance(resource, Provided):
                settings |= resource.save(draft)
        learnt = {kind.name: rewriter.resource(kind).key for kind in rewriter.learns}
        for kind in rewriter.learns:
            (own := draft / kind.folder_name(learnt[kind.name])).mkdir()
            rewriter.resource(kind).save(own)
        RewriterManifest(
            settings=settings,
            tagger_identity=load_tagger(rewriter.tagger_name).identity,
            fields=rewriter.fitted.fields,
            learnt=learnt,
            files=files_in(draft),
        ).write(draft)


def delete_rewriter(folder: Path) -> None:
    if folder.exists():
        _check_replaceable(folder)
        shutil.rmtree(folder)


def _check_replaceable(folder: Path) -> None:
    if not RewriterManifest.is_in(folder):
        raise InputError(
            folder,
            None,
            "this folder holds something other than a Rewriter. Choose another folder.",
        )
    check_removable(folder, RewriterManifest.read(folder).files)


def load_rewriter(folder: Path, **changes: Any) -> Rewriter:
    """Open a saved Rewriter, with any changes to its settings. It has what it had learnt."""
    manifest = RewriterManifest.read(folder)
    settings = changed_paths(Rewriter, manifest.settings, lambda name: os.path.join(folder, name))
    rewriter = Rewriter.of(settings | changes)
    rewriter.fitted.tagger, rewriter.fitted.fields = rewriter.tagger, manifest.fields
    check_same_tagger(folder, rewriter.tagger_name, manifest.tagger_identity)
    for kind in rewriter.learns:
        if key := manifest.learnt.get(kind.name):
            resource = kind.load(folder / kind.folder_name(key))
            resource.key = key
            rewriter.share([resource])
    return rewriter


def check_same_tagger(folder: Path, tagger: str, identity: str) -> None:
    if load_tagger(tagger).identity != identity:
        raise InputError(
            folder,
            None,
            f"this variant was measured with the tagger {identity}, which has changed. "
            "Run the study again, or install that version.",
        )
