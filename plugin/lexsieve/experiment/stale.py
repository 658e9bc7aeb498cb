"""Clears away what an earlier study left in the `--out` folder, where it could pass for current."""

import shutil
from collections.abc import Collection, Sequence

from lexsieve.core.errors import some
from lexsieve.core.manifest import MANIFEST, check_removable
from lexsieve.core.progress import log
from lexsieve.engines.base import Engine
from lexsieve.engines.index import IndexManifest
from lexsieve.experiment.output import Output, Written


def remove_stale(
    output: Output, documents: str, own: Collection[str], engines: Sequence[Engine]
) -> None:
    """Remove the runs of other settings, and the indexes of other documents.

    `documents` is the store's key, and `own` names what this study will reuse or replace.
    """

    def is_stale_run(name: str, written: Written) -> bool:
        return (
            name.startswith(("runs/", "ship/"))
            and name not in own
            and written.setting != output.setting
        )

    removed = output.remove(is_stale_run)
    if output.manifest.documents != documents:
        removed += _remove_indexes(output, own, engines)
        output.manifest.documents = documents
        output.manifest.write(output.folder)
    if removed:
        log.warning(
            "Removed the output of an earlier study with other documents, topics or settings: %s",
            some(removed, 5),
        )


def _remove_indexes(output: Output, own: Collection[str], engines: Sequence[Engine]) -> list[str]:
    removed = []
    for folder in sorted(path.parent for path in output.folder.glob(f"indexes/**/{MANIFEST}")):
        name = folder.relative_to(output.folder).as_posix()
        if name not in own and IndexManifest.is_in(folder):
            manifest = IndexManifest.read(folder)
            check_removable(folder, manifest.files)
            for engine in engines:
                if engine.name == manifest.engine:
                    engine.discard(folder)
            shutil.rmtree(folder)
            removed.append(name)
    return removed
