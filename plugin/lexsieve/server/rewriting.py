"""The routes that rewrite rows and queries, and explain a text."""

from collections.abc import Mapping
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Body, Query, Response
from pydantic import BaseModel

from lexsieve.core.errors import LexsieveError, some, unknown
from lexsieve.io.values import Row
from lexsieve.rewriting.explanation import explained
from lexsieve.rewriting.parser import parse_variant
from lexsieve.rewriting.rewriter import Rewriter
from lexsieve.rewriting.rows import RowRewriter, Shape
from lexsieve.server.batching import Batcher
from lexsieve.server.replies import json_reply

Variant = Annotated[str | None, Query(description="One of those served. The default is --variant.")]
Format = Annotated[str, Query(description="jsonl for whole rows, or contents, vector or toks.")]
EXAMPLE_ROW = {"id": "1", "text": "Steel bridges rust in salty air."}


class Text(BaseModel):
    text: str
    title: str | None = None


def rewriting_routes(
    rewriters: Mapping[str, Rewriter], usual: str | None, batcher: Batcher
) -> APIRouter:
    """Route to Rewriters by their variants. A request that names none gets the `usual` one."""
    router = APIRouter(tags=["Rewriting"])
    by_shape: dict[tuple[str, str], RowRewriter] = {}

    def chosen(variant: str | None) -> str:
        # In a URL, a + arrives as a space.
        name = str(parse_variant(variant.replace(" ", "+"))) if variant else usual
        if not name:
            raise LexsieveError(f"name a variant with ?variant=, such as {some(rewriters)}.")
        if name not in rewriters:
            raise unknown("variant of this service", name, rewriters)
        return name

    @router.post("/rewrite")
    async def rewrite(
        rows: Annotated[Row | list[Row], Body(examples=[EXAMPLE_ROW])],
        variant: Variant = None,
        format: Format = "jsonl",
    ) -> Response:
        """Rewrite one row, or a list of them. A row that has none of the text fields passes through."""
        if format == "bulk":
            raise LexsieveError("bulk has two lines for a row. Ask for jsonl.")
        kind = name, _ = chosen(variant), format
        if kind not in by_shape:
            by_shape[kind] = RowRewriter(rewriters[name], Shape.of(rewriters[name], format))
        done = await batcher.run(
            kind, by_shape[kind].rewritten, rows if isinstance(rows, list) else [rows]
        )
        return json_reply(done if isinstance(rows, list) else done[0])

    @router.post("/rewrite-queries")
    async def rewrite_queries(
        queries: Annotated[list[str], Body(examples=[["rust in steel bridges"]])],
        variant: Variant = None,
    ) -> Response:
        """Turn queries into what the variant's index expects."""
        name = chosen(variant)
        return json_reply(await batcher.run((name,), rewriters[name].transform_queries, queries))

    @router.post("/explain")
    async def explain(given: Text) -> Response:
        """Give each word of a text its weight under every variant, and say whether it is kept."""
        (words,) = await batcher.run("explain", partial(_explained, rewriters), [given])
        return json_reply(words)

    return router


def _explained(rewriters: Mapping[str, Rewriter], texts: list[Text]) -> list[Any]:
    return [
        [
            {
                "variant": name,
                "is_weighted": rewriter.expression.is_weighted,
                "words": [word._asdict() for word in explained(rewriter, each.text, each.title)],
            }
            for name, rewriter in rewriters.items()
        ]
        for each in texts
    ]
