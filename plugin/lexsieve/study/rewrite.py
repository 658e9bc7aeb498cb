"""Documents under one variant, as rows to index elsewhere."""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from lexsieve.core.errors import LexsieveError, unknown
from lexsieve.engines.opensearch_bodies import (
    DESCRIPTORS,
    ORIGINAL,
    default_mapping,
    read_mapping,
    shipping_mapping,
)
from lexsieve.formats.document import Document, Layout
from lexsieve.formats.rows import Row
from lexsieve.formats.source import FilePath
from lexsieve.study.definition import Study, settings_of
from lexsieve.study.engines import engines_of
from lexsieve.study.enrichment import Descriptors
from lexsieve.study.frozen import Frozen
from lexsieve.study.stages import Documents, store_of, tagged_shards
from lexsieve.study.statistics import TermStatistics
from lexsieve.tagging.tagger import BUILT_IN, TOKENS_ONLY
from lexsieve.variants.context import Context
from lexsieve.variants.expression import Variant, parse_variant, parse_variants
from lexsieve.variants.rewriting import Rewritten, check_fields

FORMATS = ("contents", "jsonl", "bulk")


def rewrite(
    documents: Documents,
    variant: str | None = None,
    *,
    study: FilePath | None = None,
    engine: str = "lucene",
    format: str = "contents",
    rewrite_fields: Sequence[str] = (),
    keep_original: bool = False,
    descriptor_model: Any = None,
    vocabulary: FilePath | None = None,
    tagger: str | None = None,
    workers: int | None = None,
    **settings: Any,
) -> Iterator[Row]:
    """Rows `{"id", "contents"}`; or with `jsonl`, the input's own rows with their text changed.

    `bulk` puts an action before each of those. Rows gain `descriptors` where the variant or a
    model gives some. `study` is the `out` of a run or tune, whose settings, tagger and term
    statistics are then used as they were. `engine` analyses the words for RAND and PRUNE.
    """
    if format not in FORMATS:
        raise unknown("format", format, FORMATS)
    if keep_original and format == "contents":
        raise LexsieveError("--keep-original adds fields. Give --format jsonl or bulk.")
    frozen = Frozen(Path(study)) if study else None
    chosen = frozen.study if frozen else Study(engine=(engine,))
    if frozen:
        tagger, rewrite_fields = frozen.tagger, chosen.rewrite_fields
        descriptor_model, vocabulary = chosen.descriptor_model, chosen.vocabulary
        settings = {
            "id_field": chosen.id_field,
            "text_fields": chosen.text_fields,
            "descriptor_field": chosen.descriptor_field,
        } | settings
    parsed, layout = _the_variant(variant, frozen), settings_of(Layout, settings)
    used = set(parsed.categories())
    if format != "contents":
        layout = replace(layout, text_fields=layout.text_fields or tuple(rewrite_fields))
    descriptors = Descriptors(descriptor_model, vocabulary, workers)
    originals: deque[Document] = deque()
    keep = None if format == "contents" else originals.append
    with ExitStack() as stack:
        context = Context(rewrite_fields, descriptors)
        needs_tags = parsed.needs_tags() or (
            descriptors.model and descriptors.model.manifest.tagger != TOKENS_ONLY
        )
        if used & {"RAND", "PRUNE"}:
            analyser = stack.enter_context(engines_of(chosen)[0])
            analyser.start()
            context = replace(context, analyse=analyser.terms)
        if frozen:  # nothing may depend on the batch
            context = replace(context, statistics=frozen.statistics)
        if not frozen and ("PRUNE" in used or descriptors.needs_own([parsed])):
            folder = Path(stack.enter_context(TemporaryDirectory()))
            shards: Any = store_of(
                documents,
                layout,
                tagger or (None if needs_tags else TOKENS_ONLY),
                workers,
                folder,
                keep,
            )
            check_fields(rewrite_fields, shards.manifest.fields)
            descriptors.check(shards, [parsed])
            if "PRUNE" in used:
                context = replace(context, statistics=TermStatistics(shards, analyser, None))
        else:
            shards = tagged_shards(
                documents,
                layout,
                tagger,
                workers,
                rewrite_fields,
                BUILT_IN if needs_tags else TOKENS_ONLY,
                on_read=keep,
            )
        for shard in shards:
            text, ids = Rewritten(shard, parsed, context), shard.catalogue.ids
            if format == "contents":
                rows: list[Row] = [
                    {"id": name, "contents": each}
                    for name, each in zip(ids, text.contents(), strict=True)
                ]
            else:
                sources = [originals.popleft() for _ in ids] if originals else shard.documents()
                rows = [
                    _changed(*pair, context, keep_original)
                    for pair in zip(sources, text.fields(), strict=True)
                ]
            added = text.descriptors() or (
                descriptors.model and map(dict, descriptors("DESC", shard))
            )
            for row, names in zip(rows, added or (), strict=False):
                _add_descriptors(row, list(names))
            yield from _with_actions(ids, rows) if format == "bulk" else rows


def _the_variant(named: str | None, frozen: Frozen | None) -> Variant:
    variants = (
        [parse_variant(named)] if named else parse_variants(frozen.study.variants) if frozen else []
    )
    if len(variants) != 1:
        raise LexsieveError("name the variant with --variant, such as NP.")
    return variants[0]


def _changed(
    document: Document, fields: dict[str, str], context: Context, keep_original: bool
) -> Row:
    row = dict(document.row or {"id": document.id, **document.fields})
    for name, text in fields.items():
        if context.rewrites(name) and (text or document.fields.get(name)):  # a null stays one
            row |= {name + ORIGINAL: row.get(name)} if keep_original else {}
            row[name] = text
    return row


def _add_descriptors(row: Row, names: list[str]) -> None:
    own = row.get(DESCRIPTORS) or []
    row[DESCRIPTORS] = list(dict.fromkeys([*(own if isinstance(own, list) else [own]), *names]))


def _with_actions(ids: list[str], rows: list[Row]) -> Iterator[Row]:
    for name, row in zip(ids, rows, strict=True):
        yield {"index": {"_id": name}}
        yield {key: value for key, value in row.items() if key != "_id"}


def mapping_for(
    rewrite_fields: Sequence[str] = ("title", "text"), mapping: FilePath | None = None
) -> Row:
    """The index body for rows rewritten with `keep_original`: a team's own mapping, or ours, extended."""
    return shipping_mapping(
        read_mapping(mapping) if mapping else default_mapping("porter", None, None), rewrite_fields
    )
