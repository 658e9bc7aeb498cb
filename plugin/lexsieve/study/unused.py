"""Which of a study's options would have no effect."""

from collections.abc import Sequence
from dataclasses import fields

from lexsieve.core.inputs import FilePath
from lexsieve.core.paths import as_path
from lexsieve.core.unused import Unused, unless
from lexsieve.corpus.store import StoreManifest
from lexsieve.data.layout import Layout
from lexsieve.rewriting.expression import Variant
from lexsieve.study.definition import Study

READING = [field.name for field in fields(Layout)]


def unused_for_stores(documents: Sequence[FilePath]) -> Unused:
    all_stores = documents and all(StoreManifest.is_in(as_path(path)) for path in documents)
    return unless(not all_stores, "on a tagged store, whose documents have been read", *READING)


def unused_in_study(study: Study, variants: Sequence[Variant], judged: bool, tunes: bool) -> Unused:
    used = {name for variant in variants for name in variant.categories()}
    has_files = study.topics or study.qrels or not study.dataset
    for_stores = unused_for_stores(study.documents)
    for_stores.pop("encoding", None)  # the topics have one too
    return {
        **for_stores,
        **unless(not study.dataset, "with --dataset", "doc_format", "leave_out", "id_field"),
        **unless(has_files, "with --dataset", "encoding"),
        **unless(study.topics, "without --topics", "topic_columns"),
        **unless(study.qrels, "without --qrels", "qrels_columns"),
        **unless(
            judged, "without --qrels", "min_grade", "tolerance", "min_saving", "restrict_qrels"
        ),
        **unless("DESC" in used, "unless a variant has DESC", "descriptor_model"),
        **unless(
            used & {"DESC", "GOLD"} or tunes, "unless a variant has DESC or GOLD", "vocabulary"
        ),
        **unless(
            any(map(Variant.is_reduced, variants)), "unless a variant drops words", "controls"
        ),
    }
