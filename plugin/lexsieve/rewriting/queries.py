"""Queries are not filtered, but they gain phrases, and `tune` can weight their words."""

from collections.abc import Sequence

from lexsieve.core.errors import LexsieveError
from lexsieve.corpus.words import tag_texts
from lexsieve.rewriting.categories import CATEGORIES
from lexsieve.rewriting.context import Context
from lexsieve.rewriting.expression import Variant
from lexsieve.rewriting.parser import parse_variant
from lexsieve.rewriting.rewritten import Rewritten


def query_variant_for(variant: Variant, named: str | None = None) -> Variant:
    parsed = parse_variant(named or ("FT+PHRASE" if "PHRASE" in variant.categories() else "FT"))
    if others := set(parsed.categories()) - {*CATEGORIES, "PHRASE"}:
        raise LexsieveError(f"{min(others)} is for documents. Leave it out of --query-variant.")
    return parsed


def rewritten_queries(queries: Sequence[str], variant: Variant, tagger: str) -> list[str]:
    if str(variant) == "FT":
        return list(queries)
    return Rewritten(tag_texts(queries, tagger), variant, Context()).contents()
