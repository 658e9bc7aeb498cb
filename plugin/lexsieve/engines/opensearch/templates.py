"""A team's query template: reading it, finding the fields that it uses, and filling it in."""

import re
from collections.abc import Iterator
from typing import Annotated, Any

import msgspec

from lexsieve.core.errors import InputError, some
from lexsieve.core.inputs import FilePath, listed
from lexsieve.engines.base import RewrittenQuery
from lexsieve.engines.opensearch.bodies import REMEDY, Body, parsed_body
from lexsieve.io.source import Source

QUERY, REWRITTEN_QUERY = "{{query}}", "{{lexsieve_query}}"
PLACEHOLDER = re.compile(r"\{\{\s*query\s*\}\}|#\$query##")
ANY_PLACEHOLDER = re.compile(f"{PLACEHOLDER.pattern}|{re.escape(REWRITTEN_QUERY)}")
VARIABLE = re.compile(r'\{\{+[^{}"]+\}\}|#\$\w+##')

RANKING_KEYS = ("query", "sort", "rescore", "post_filter", "min_score", "collapse", "derived")
# These shape a reply or its cost, and leave the ranking as it is.
OTHER_KEYS = (
    *("size", "from", "_source", "fields", "stored_fields", "docvalue_fields", "script_fields"),
    *("highlight", "aggs", "aggregations", "suggest", "explain", "profile", "version", "stats"),
    *("seq_no_primary_term", "timeout", "track_total_hits", "track_scores"),
)
# They rest on a pipeline, a model, an approximate graph, the index's name, or hidden clauses.
UNFAITHFUL = (
    *("hybrid", "neural", "neural_sparse", "knn", "agentic", "sltr"),
    *("random_score", "wrapper", "percolate"),
)
KEYED_BY_FIELD = (
    *("match", "match_phrase", "match_phrase_prefix", "match_bool_prefix", "intervals", "common"),
    *("term", "terms", "terms_set", "range", "prefix", "wildcard", "regexp", "fuzzy", "span_term"),
    *("gauss", "exp", "linear", "geo_distance", "geo_bounding_box", "geo_shape", "_geo_distance"),
)
BESIDE_THE_FIELD = (
    *("boost", "_name", "multi_value_mode", "distance", "distance_type", "validation_method"),
    *("ignore_unmapped", "order", "unit", "mode", "type", "value_type"),
)
OF_SEVERAL_FIELDS = ("multi_match", "combined_fields", "query_string", "simple_query_string")
Field = Annotated[str, msgspec.Meta(pattern=r"^[^^]+(\^\d*\.?\d+)?$")]  # with any boost
IN_A_SCRIPT = re.compile(r"""doc\[['"]([^'"]+)['"]\]""")
IN_QUERY_SYNTAX = re.compile(r"(?<![\w.\\])([A-Za-z][\w.]*):")


class _Search(msgspec.Struct):
    """The shape of as much of a template as lexsieve looks into."""

    query: Body
    sort: str | Body | list[str | Body] = ""
    highlight: Body = {}
    derived: Body = {}


class _OfSeveralFields(msgspec.Struct):
    fields: Field | list[Field] = []
    default_field: str = ""


def read_template(path: FilePath) -> Body:
    """Read a search body, or just its query, and refuse one that cannot be run faithfully."""
    with Source(path) as source:
        text = source.text()
        if others := [each for each in VARIABLE.findall(text) if not PLACEHOLDER.fullmatch(each)]:
            remedy = f"Write the value into the template: only {QUERY} is filled in."
            raise source.error(
                None, f"the variable {some(dict.fromkeys(others))} has no value. {remedy}"
            )
        body = parsed_body(source, text)
    if not PLACEHOLDER.search(text):
        raise InputError(
            path,
            None,
            f'the template has no place for the query. Put "{QUERY}" where the query text goes.',
        )
    if isinstance(body.get("source"), dict):  # a stored search template
        body = body["source"]
    template = body if "query" in body else {"query": body}
    refused = [key for key in template if key not in RANKING_KEYS + OTHER_KEYS]
    if refused := refused + [kind for kind, _ in clauses(template) if kind in UNFAITHFUL]:
        raise InputError(
            path,
            None,
            f"lexsieve cannot run {some(refused)} faithfully. Change the template, or write your own runs "
            "to files and use `lexsieve compare`.",
        )
    try:
        msgspec.convert(template, _Search)
        for kind, value in clauses(template):
            if kind in OF_SEVERAL_FIELDS:
                msgspec.convert(value, _OfSeveralFields)
    except msgspec.ValidationError as error:
        raise InputError(path, None, f"not a search body ({error}). {REMEDY}") from None
    return template


def ranking_part(template: Body) -> Body:
    return {key: value for key, value in template.items() if key in RANKING_KEYS}


def clauses(template: Body) -> Iterator[tuple[str, Any]]:
    """Yield each key that bears on the ranking with its value, but not those that are users' names."""

    def within(node: Any) -> Iterator[tuple[str, Any]]:
        for item in node if isinstance(node, list) else ():
            yield from within(item)
        for key, value in node.items() if isinstance(node, dict) else ():
            yield key, value
            if key not in (*KEYED_BY_FIELD, *OF_SEVERAL_FIELDS, "params", "inner_hits", "derived"):
                yield from within(value)

    return within(ranking_part(template))


def fields_of(clause: Body) -> list[str] | None:
    """Give the fields of a clause that can have several, with their boosts, if it names any."""
    return listed(clause.get("fields") or clause.get("default_field") or ()) or None


def fields_used(template: Body) -> Iterator[tuple[str, list[str] | None]]:
    """Yield each kind of clause with the fields or patterns that it uses. None is the default."""
    for kind, value in clauses(template):
        if kind in OF_SEVERAL_FIELDS:
            syntax = str(value.get("query")) if kind == "query_string" else ""
            yield kind, [*IN_QUERY_SYNTAX.findall(syntax), *(fields_of(value) or ())] or None
        elif names := _named_by(kind, value):
            yield kind, names


def _named_by(kind: str, value: Any) -> list[str]:
    if kind in KEYED_BY_FIELD and isinstance(value, dict):
        return [key for key in value if len(value) == 1 or key not in BESIDE_THE_FIELD]
    if kind == "more_like_this" and isinstance(value, dict):
        return fields_of(value) or ["*"]
    if kind == "sort":
        entries = [value] if isinstance(value, str | dict) else value
        required = (each for each in entries if "unmapped_type" not in str(each))
        return [name for each in required for name in listed(each)]
    if kind in ("source", "script") and isinstance(value, str):
        return IN_A_SCRIPT.findall(value)
    return [value] if kind in ("field", "path") and isinstance(value, str) else []


def filled(template: Any, query: str, is_syntax: bool = False) -> Any:
    """Put the query into a template's strings, so that it can become neither JSON nor syntax."""

    def text_for(placeholder: re.Match[str]) -> str:
        asked = query.asked if isinstance(query, RewrittenQuery) else query
        text = query if placeholder[0] == REWRITTEN_QUERY else asked
        return _escaped(text) if is_syntax else text

    if isinstance(template, str):
        return ANY_PLACEHOLDER.sub(text_for, template)
    if isinstance(template, list):
        return [filled(item, query, is_syntax) for item in template]
    if isinstance(template, dict):
        return {
            key: filled(value, query, is_syntax or key.endswith("query_string"))
            for key, value in template.items()
        }
    return template


def _escaped(query: str) -> str:
    """Make a query plain text for the syntax of `query_string`."""
    query = re.sub("[<>]", " ", query)  # these two cannot be escaped
    query = re.sub(r"\b(AND|OR|NOT)\b", lambda operator: operator[0].lower(), query)
    return re.sub(r'[-+=&|!(){}\[\]^"~*?:\\/]', r"\\\g<0>", query)
