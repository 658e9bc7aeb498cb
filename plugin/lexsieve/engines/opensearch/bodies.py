"""The JSON of OpenSearch's mappings and queries: ours by default, or a team's own."""

import copy
import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from lexsieve.core.errors import InputError
from lexsieve.core.inputs import FilePath
from lexsieve.engines.weights import LINEAR, LONGEST_POSTING
from lexsieve.io.source import Source

Body = dict[str, Any]
CONTENTS = "contents"
DESCRIPTORS = "descriptors"
POSITION = "lexsieve_position"
WEIGHTS = "lexsieve_weights"
ORIGINAL = "_original"
MOST_HITS = 1_000_000
PLACEHOLDER = re.compile(r"\{\{\s*query\s*\}\}|#\$query##")
DEFAULT_QUERY = {"query": {"match": {CONTENTS: "{{query}}"}}}
BODY_REMEDY = "Give the body as you would send it to OpenSearch, without the request line."
# What a cluster reports about an index, or what would tie ours to a team's live ones.
NOT_COPIED = re.compile(
    r"(uuid|creation_date|provided_name|version|blocks|plugins|opendistro|lifecycle|resize)(\.|$)"
)


def read_body(path: FilePath) -> Body:
    """Read a file that holds one JSON object."""
    with Source(path) as source:
        try:
            body = json.loads(source.text())
        except ValueError as error:
            line, cause = getattr(error, "lineno", None), getattr(error, "msg", error)
            raise source.error(line, f"not valid JSON ({cause}). {BODY_REMEDY}") from None
        if not isinstance(body, dict):
            raise source.error(1, f"not a JSON object. {BODY_REMEDY}")
    return body


def read_mapping(path: FilePath) -> Body:
    """Read an index's settings and mappings, without its aliases or what ties it to a cluster.

    The file holds the body of a PUT of an index, the reply to a GET, or just the mappings.
    """
    body = read_body(path)
    if len(body) == 1:
        (inner,) = body.values()
        if isinstance(inner, dict) and "mappings" in inner:  # a GET's reply, under the index's name
            body = inner
    if not {"mappings", "settings"} & set(body):
        body = {"mappings": body}
    settings = {key.removeprefix("index."): value for key, value in _flat(body.get("settings", {}))}
    return {
        "settings": {key: value for key, value in settings.items() if not NOT_COPIED.match(key)},
        "mappings": body.get("mappings", {}),
    }


def _flat(settings: Mapping[str, Any], prefix: str = "") -> Iterable[tuple[str, Any]]:
    """Yield nested settings under dotted names."""
    for key, value in settings.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def default_mapping(stemmer: str, stopwords: Iterable[str] | None, language: str | None) -> Body:
    """Build the mapping that is used without --mapping.

    For English it spells out OpenSearch's `english` analyser, so that its parts can be changed.
    """
    analyser: Body = {"type": language}
    if not language:
        stemming = {"porter": ["porter_stem"], "krovetz": ["kstem"], "none": []}[stemmer]
        analyser = {
            "tokenizer": "standard",
            "filter": ["possessive", "lowercase", "stop_list", *stemming],
        }
    filters = {
        "possessive": {"type": "stemmer", "language": "possessive_english"},
        "stop_list": {
            "type": "stop",
            "stopwords": "_english_" if stopwords is None else list(stopwords) or "_none_",
        },
    }
    text = {"match_mapping_type": "string", "mapping": {"type": "text", "index_options": "freqs"}}
    return {
        "settings": dict(
            _flat({"analysis": {"analyzer": {"default": analyser}, "filter": filters}})
        ),
        "mappings": {"date_detection": False, "dynamic_templates": [{"text": text}]},
    }


def with_weights(mapping: Body, field: str) -> Body:
    """Copy a mapping, adding a field for weighted terms that plain queries can search."""
    mapping = copy.deepcopy(mapping)
    analysis = {
        "tokenizer": {WEIGHTS: {"type": "whitespace", "max_token_length": LONGEST_POSTING}},
        "analyzer": {WEIGHTS: {"tokenizer": WEIGHTS, "filter": ["delimited_term_freq"]}},
    }
    similarity = {WEIGHTS: {"type": "BM25", **LINEAR}}
    mapping["settings"] |= _flat({"analysis": analysis, "similarity": similarity})
    mapping["mappings"].setdefault("properties", {})[field] = {
        "type": "text",
        "analyzer": WEIGHTS,
        "search_analyzer": "default",
        "similarity": WEIGHTS,
        "index_options": "freqs",
        "norms": False,
    }
    return mapping


def analysis_of(mapping: Body) -> Body:
    """Describe the analyser of a `default_mapping` as a request to analyse text must."""
    settings = mapping["settings"]
    if language := settings.get("analysis.analyzer.default.type"):
        return {"analyzer": language}

    def definition(name: str) -> Body:
        own = {key: value for key, value in settings.items() if f".filter.{name}." in key}
        return {key.rpartition(".")[2]: value for key, value in own.items()}

    # A filter that the mapping does not define is one of OpenSearch's, and goes by its name.
    filters = [definition(name) or name for name in settings["analysis.analyzer.default.filter"]]
    return {"tokenizer": "standard", "filter": filters}


def study_mapping(mapping: Body, mark: Body) -> Body:
    """Adapt a mapping to an index that is built once, searched deeply, and bears our `mark`."""
    mapping = shipping_mapping(mapping, ())
    fixed = {"number_of_replicas": 0, "refresh_interval": -1, "max_result_window": MOST_HITS}
    mapping["settings"] = {"number_of_shards": 1, **mapping["settings"], **fixed}
    mapping["mappings"]["_meta"] = mark
    mapping["mappings"]["properties"][POSITION] = {"type": "integer", "index": False}
    return mapping


def shipping_mapping(mapping: Body, fields: Iterable[str]) -> Body:
    """Copy a mapping, adding descriptors and an unindexed place for each field's original text."""
    mapping = copy.deepcopy(mapping)
    properties = mapping["mappings"].setdefault("properties", {})
    properties.setdefault(DESCRIPTORS, {"type": "keyword"})
    properties |= {field + ORIGINAL: {"type": "text", "index": False} for field in fields}
    return mapping


def read_template(path: FilePath) -> Body:
    """Read a search body, or just its query, that has a placeholder for the text."""
    body = read_body(path)
    if not PLACEHOLDER.search(json.dumps(body)):
        raise InputError(path, None, 'no place for the query. Put "{{query}}" where its text goes.')
    return body if "query" in body else {"query": body}


def filled(template: Any, query: str) -> Any:
    """Put the query into a template's strings, so that it can become neither JSON nor syntax."""
    if isinstance(template, str):
        return PLACEHOLDER.sub(lambda _: query, template)
    if isinstance(template, list):
        return [filled(item, query) for item in template]
    if isinstance(template, dict):
        return {
            key: filled(value, _escaped(query) if key.endswith("query_string") else query)
            for key, value in template.items()
        }
    return template


def _escaped(query: str) -> str:
    """Make a query plain text for the syntax of `query_string`."""
    query = re.sub("[<>]", " ", query)  # these two cannot be escaped
    query = re.sub(r"\b(AND|OR|NOT)\b", lambda operator: operator[0].lower(), query)
    return re.sub(r'[-+=&|!(){}\[\]^"~*?:\\/]', r"\\\g<0>", query)
