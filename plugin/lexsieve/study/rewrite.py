"""Documents under one variant, as rows to index elsewhere."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from lexsieve.formats.document import Layout
from lexsieve.formats.source import FilePath
from lexsieve.study.definition import settings_of
from lexsieve.study.enrichment import Descriptors
from lexsieve.study.stages import Documents, store_of, tagged_shards
from lexsieve.variants.context import Context
from lexsieve.variants.expression import parse_variant
from lexsieve.variants.rewriting import Rewritten, check_fields


def rewrite(
    documents: Documents,
    variant: str,
    *,
    rewrite_fields: Sequence[str] = (),
    descriptor_model: Any = None,
    vocabulary: FilePath | None = None,
    tagger: str | None = None,
    workers: int | None = None,
    **settings: Any,
) -> Iterator[dict[str, Any]]:
    """Rows `{"id", "contents"}`, with `descriptors` where the variant or a model gives some."""
    parsed, layout = parse_variant(variant), settings_of(Layout, settings)
    descriptors = Descriptors(descriptor_model, vocabulary, workers)
    with ExitStack() as stack:
        if descriptors.needs_own([parsed]):
            shards: Any = store_of(
                documents, layout, tagger, workers, Path(stack.enter_context(TemporaryDirectory()))
            )
            check_fields(rewrite_fields, shards.manifest.fields)
            descriptors.check(shards, [parsed])
        else:
            shards = tagged_shards(documents, layout, tagger, workers, rewrite_fields)
        for shard in shards:
            rewritten = Rewritten(shard, parsed, Context(rewrite_fields, descriptors))
            rows: list[dict[str, Any]] = [
                {"id": name, "contents": text}
                for name, text in zip(shard.catalogue.ids, rewritten.contents(), strict=True)
            ]
            added = rewritten.descriptors() or (
                descriptors.model and map(dict, descriptors("DESC", shard))
            )
            for row, names in zip(rows, added or (), strict=False):
                row["descriptors"] = list(names)
            yield from rows
