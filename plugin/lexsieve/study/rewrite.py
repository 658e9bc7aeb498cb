"""Documents under one variant, as rows to index elsewhere."""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from lexsieve.core.errors import LexsieveError, unknown
from lexsieve.core.inputs import FilePath, listed
from lexsieve.core.spelling import one_spelling
from lexsieve.core.unused import refuse_unused, unless
from lexsieve.core.workers import Workers
from lexsieve.corpus.shard import Shard, TaggedShard
from lexsieve.data.document import Document
from lexsieve.data.layout import Layout
from lexsieve.io.rows import Row
from lexsieve.rewriting.context import Context
from lexsieve.rewriting.expression import Variant
from lexsieve.rewriting.parser import parse_variants
from lexsieve.rewriting.rewritten import Rewritten
from lexsieve.study.collection import Collection, Documents
from lexsieve.study.definition import Study, settings_of
from lexsieve.study.enrichment import Descriptors
from lexsieve.study.shipping import FORMATS, Rewrite, rows_of
from lexsieve.study.unused import unused_for_stores
from lexsieve.tagging.tagger import BUILT_IN, TOKENS_ONLY

FROZEN_LAYOUT = ("id_field", "text_fields", "encoding", "keep_markup")


def rewrite(
    documents: Documents,
    variant: str | None = None,
    *,
    study: FilePath | None = None,
    engine: str | None = None,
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
    chosen, frozen = Study(engine=(engine or "lucene",), variants=()), None
    given = {"engine": engine, "vocabulary": vocabulary, **settings}
    if study:
        own = {
            "rewrite_fields": rewrite_fields,
            "descriptor_model": descriptor_model,
            "tagger": tagger,
        }
        reason = "with --study, which has its own"
        refuse_unused(given | own, unless(False, reason, "engine", "vocabulary", *own))
        from lexsieve.study.frozen import Frozen

        frozen = Frozen(Path(study))
        chosen, tagger, rewrite_fields = frozen.study, frozen.tagger, frozen.study.rewrite_fields
        descriptor_model, vocabulary = chosen.descriptor_model, chosen.vocabulary
        settings = {name: getattr(chosen, name) for name in FROZEN_LAYOUT} | settings
    parsed, fields = _the_one([variant] if variant else chosen.variants), listed(rewrite_fields)
    if frozen and "GOLD" in parsed.categories():
        names = ("descriptor_field", "descriptor_delimiter")
        settings = {name: getattr(chosen, name) for name in names} | settings
    layout = settings_of(Layout, settings)
    descriptors = Descriptors(descriptor_model, vocabulary, workers)
    default_tagger = BUILT_IN if parsed.needs_tags() or descriptors.needs_tags() else TOKENS_ONLY
    collection = Collection(documents, layout, tagger, workers, default_tagger, fields)
    used = set(parsed.categories())
    refuse_unused(
        given,
        {
            **unused_for_stores(collection.paths()),
            **unless(used & {"RAND", "PRUNE"}, "unless the variant has RAND or PRUNE", "engine"),
            **unless(
                used & {"DESC", "GOLD"} or descriptor_model, "without descriptors", "vocabulary"
            ),
        },
    )
    originals = deque[Document]()
    if format != "contents":
        layout = replace(layout, text_fields=layout.text_fields or tuple(fields))
        collection = replace(collection, layout=layout, repeats="keep", on_read=originals.append)
    context = Context(fields, descriptors)

    with ExitStack() as stack:
        # A frozen study counts nothing, so that no document's text depends on its batch.
        if not frozen and ("PRUNE" in used or descriptors.needs_own(parsed)):
            collection, store = stack.enter_context(collection.stored())
            descriptors.attach(store, [parsed])
        collection.check()
        if used & {"RAND", "PRUNE"}:
            from lexsieve.study.engines import engines_of
            from lexsieve.study.statistics import TermStatistics

            analyser = stack.enter_context(engines_of(chosen)[0])
            context = replace(context, analyse=analyser.terms)
            if "PRUNE" in used:
                statistics = frozen.statistics if frozen else TermStatistics(store, analyser, None)
                context = replace(context, statistics=statistics)
        job = _Job(parsed, context, descriptors, by_field=format != "contents")
        is_portable = parsed.is_portable() and descriptors.is_portable()
        for result in collection.map(job) if is_portable else map(job, collection):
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
            shard.catalogue.ids,
            [{"contents": one_spelling(each)} for each in text.contents()],
            added,
            None,
        )
