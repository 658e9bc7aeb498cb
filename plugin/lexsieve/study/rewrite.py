"""Documents under one variant, as rows to index elsewhere."""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from lexsieve.core.errors import LexsieveError, unknown
from lexsieve.core.workers import Workers
from lexsieve.formats.document import Document, Layout
from lexsieve.formats.rows import Row
from lexsieve.formats.source import FilePath
from lexsieve.study.collection import Collection, Documents
from lexsieve.study.definition import Study, settings_of
from lexsieve.study.enrichment import Descriptors
from lexsieve.study.shipping import FORMATS, Rewrite, rows_of
from lexsieve.tagging.shard import Shard, TaggedShard
from lexsieve.tagging.tagger import BUILT_IN, TOKENS_ONLY
from lexsieve.variants.context import Context
from lexsieve.variants.expression import Variant
from lexsieve.variants.parser import parse_variants
from lexsieve.variants.rewriting import Rewritten

FROZEN_LAYOUT = ("id_field", "text_fields", "descriptor_field")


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
    workers: Workers = None,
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
    chosen, frozen = Study(engine=(engine,), variants=()), None
    if study:
        from lexsieve.study.frozen import Frozen

        frozen = Frozen(Path(study))
        chosen, tagger, rewrite_fields = frozen.study, frozen.tagger, frozen.study.rewrite_fields
        descriptor_model, vocabulary = chosen.descriptor_model, chosen.vocabulary
        settings = {name: getattr(chosen, name) for name in FROZEN_LAYOUT} | settings
    parsed = _the_one([variant] if variant else chosen.variants)
    layout = settings_of(Layout, settings)
    descriptors = Descriptors(descriptor_model, vocabulary, workers)
    originals = deque[Document]()
    needs_tags = parsed.needs_tags() or (
        descriptors.model and descriptors.model.manifest.tagger != TOKENS_ONLY
    )
    collection = Collection(
        documents, layout, tagger, workers, BUILT_IN if needs_tags else TOKENS_ONLY, rewrite_fields
    )
    if format != "contents":
        layout = replace(layout, text_fields=layout.text_fields or tuple(rewrite_fields))
        collection = replace(collection, layout=layout, on_read=originals.append)
    context = Context(rewrite_fields, descriptors)
    used = set(parsed.categories())

    with ExitStack() as stack:
        # A frozen study counts nothing, so that no document's text depends on its batch.
        learns = not frozen and ("PRUNE" in used or descriptors.needs_own([parsed]))
        if learns:
            store = collection.given_store() or collection.new_store(
                Path(stack.enter_context(TemporaryDirectory()))
            )
            collection = Collection(store, fields=rewrite_fields)
            descriptors.check(store, [parsed])
        collection.check()
        if analyses := used & {"RAND", "PRUNE"}:
            from lexsieve.study.engines import engines_of
            from lexsieve.study.statistics import TermStatistics

            analyser = stack.enter_context(engines_of(chosen)[0])
            context = replace(context, analyse=analyser.terms)
            if "PRUNE" in used:
                context = replace(
                    context,
                    statistics=frozen.statistics
                    if frozen
                    else TermStatistics(store, analyser, None),
                )
        job = _Job(parsed, context, descriptors, by_field=format != "contents")
        # An engine, or what was learnt from the whole collection, cannot travel to a worker.
        for result in map(job, collection) if analyses or learns else collection.map(job):
            sources = [originals.popleft() for _ in result.ids] if originals else None
            yield from rows_of(result, sources, context, format, keep_original)


def _the_one(names: Sequence[str]) -> Variant:
    variants = parse_variants(names) if names else []
    if len(variants) != 1:
        raise LexsieveError("name one variant with --variant, such as NP.")
    return variants[0]


@dataclass(frozen=True)
class _Job:
    variant: Variant
    context: Context
    descriptors: Descriptors
    by_field: bool

    def __call__(self, shard: TaggedShard) -> Rewrite:
        text = Rewritten(shard, self.variant, self.context)
        added = text.descriptors()
        if not added and self.descriptors.model:
            added = list(map(dict, self.descriptors("DESC", shard)))
        if self.by_field:
            return Rewrite(
                shard.catalogue.ids, text.fields(), added, Shard(shard.catalogue, shard.text)
            )
        return Rewrite(
            shard.catalogue.ids, [{"contents": each} for each in text.contents()], added, None
        )
