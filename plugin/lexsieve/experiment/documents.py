"""Opens a study's documents, and checks them against its cells."""

from dataclasses import replace
from typing import Any

import psutil

from lexsieve.core.errors import LexsieveError
from lexsieve.core.workers import Workers, worker_count
from lexsieve.corpus.corpus import Corpus
from lexsieve.data.layout import Layout
from lexsieve.experiment.grid import Cell
from lexsieve.experiment.study import Study


def open_corpus(
    study: Study, source: Any, cells: list[Cell], workers: Workers, may_lack_text: bool
) -> Corpus:
    """Open the study's documents, or those of a dataset or a live index."""
    corpus = Corpus.of(
        source or study.documents,
        study.part(Layout),
        tagger=study.tagger,
        workers=workers,
        may_lack_text=may_lack_text,
    )
    # The store is tagged in any case, for later studies. Its language matters only if tags are used.
    uses_tags = any(cell.rewriter.needs_tags for cell in cells)
    return replace(corpus, must_be_english=corpus.must_be_english and uses_tags)


def check_corpus(study: Study, cells: list[Cell], corpus: Corpus) -> None:
    """Refuse stored documents that lack what the cells need, or that an engine could not hold."""
    store = corpus.stored()
    corpus.checked(study.rewrite_fields, any(cell.rewriter.fits_on_descriptors for cell in cells))
    if study.expect_documents not in (None, len(store)):
        raise LexsieveError(
            f"found {len(store):,} documents, not {study.expect_documents:,}. Check the folders."
        )
    for engine in (cell.engine for cell in cells if cell.engine.memory_per_byte):
        own_cells = sum(cell.engine.name == engine.name for cell in cells)
        at_once = min(worker_count(corpus.workers), own_cells)
        each, total = engine.memory_per_byte * store.text_bytes(), psutil.virtual_memory().total
        if each * at_once > total:
            remedy = f"Give --workers {total // each}" if each <= total else "Use another --engine"
            raise LexsieveError(
                f"{engine.name} holds its indexes in memory, and would need {each * at_once / 1e9:,.1f} GB of "
                f"this machine's {total / 1e9:,.1f}. {remedy}."
            )
