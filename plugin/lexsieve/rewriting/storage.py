"""A Rewriter on disk: its settings, and a copy of each resource."""

import os
from pathlib import Path
from typing import Any

from lexsieve.core.atomic import draft_of
from lexsieve.core.errors import InputError
from lexsieve.core.manifest import Manifest
from lexsieve.core.settings import changed_paths
from lexsieve.rewriting.resource import Provided
from lexsieve.rewriting.rewriter import Rewriter
from lexsieve.tagging.tagger import load_tagger

# These choose among the files of one collection, and say nothing of the documents to come.
NOT_SAVED = ("doc_format", "leave_out")


class RewriterManifest(Manifest):
    KIND = "saved Rewriter"
    settings: dict[str, Any]
    tagger_identity: str
    learnt: dict[str, str]  # each resource's name and key


def save_rewriter(rewriter: Rewriter, folder: Path) -> None:
    is_free = not folder.exists() or (folder.is_dir() and not any(folder.iterdir()))
    if not is_free and not RewriterManifest.is_in(folder):
        raise InputError(
            folder, None, "this holds something other than a Rewriter. Choose another folder."
        )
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
        identity = load_tagger(rewriter.tagger_name).identity
        RewriterManifest(settings=settings, tagger_identity=identity, learnt=learnt).write(draft)


def load_rewriter(folder: Path, **changes: Any) -> Rewriter:
    """Open a saved Rewriter, with any changes to its settings. It has what it had learnt."""
    manifest = RewriterManifest.read(folder)
    settings = changed_paths(Rewriter, manifest.settings, lambda name: os.path.join(folder, name))
    rewriter = Rewriter.of(settings | changes)
    rewriter.fitted.tagger = rewriter.tagger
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
            f"this was measured with the tagger {identity}, which has changed. "
            "Run the study again, or install that version.",
        )
