"""The bodies that create indexes: a team's own, or ours. Their settings have dotted names."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import msgspec

from lexsieve.core.errors import InputError, LexsieveError
from lexsieve.core.inputs import FilePath
from lexsieve.core.progress import log
from lexsieve.engines.opensearch.bodies import REMEDY, Body, parsed_body
from lexsieve.io.source import Source

PIPELINES = ("default_pipeline", "final_pipeline")
NO_PIPELINE = "_none"
# What a cluster reports about an index, or what would tie a copy to the original.
NOT_COPIED = re.compile(
    r"(uuid|creation_date|provided_name|version|history|verified_before_close|blocks|plugins"
    r"|opendistro|lifecycle|resize|remote_store|routing\.allocation\.initial_recovery"
    r"|default_pipeline|final_pipeline)(\.|$)"
)
BM25_TYPES = ("BM25", "LegacyBM25")


class _Field(msgspec.Struct):
    """The shape of as much of a mapping as lexsieve looks into."""

    properties: dict[str, "_Field"] = {}
    fields: dict[str, "_Field"] = {}
    copy_to: str | list[str] = ""


class _Index(msgspec.Struct):
    settings: Body = {}
    mappings: _Field = msgspec.field(default_factory=_Field)


def read_mapping(path: FilePath) -> Body:
    """Read the body of a PUT of an index, the reply to a GET, or just the mappings."""
    with Source(path) as source:
        body = parsed_body(source, source.text())
    if len(body) == 1:
        (inner,) = body.values()
        if isinstance(inner, dict) and "mappings" in inner:  # a GET's reply, under the index's name
            body = inner
    if not {"mappings", "settings"} & set(body):
        body = {"mappings": body}
    try:
        msgspec.convert(body, _Index)
    except msgspec.ValidationError as error:
        raise InputError(
            path, None, f"not a valid body for creating an index ({error}). {REMEDY}"
        ) from None
    return copy_of(body, str(path))


def copy_of(body: Body, source: str) -> Body:
    """Take an index's settings and mappings, without its aliases or what ties it to a cluster."""
    settings = {key.removeprefix("index."): value for key, value in flat(body.get("settings", {}))}
    if (pipeline := settings.get("search.default_pipeline", NO_PIPELINE)) != NO_PIPELINE:
        raise LexsieveError(
            f"{source} searches through the search_pipeline {pipeline!r}, which lexsieve cannot "
            "run faithfully. Write your own runs to files, and use `lexsieve compare`."
        )
    for name in PIPELINES:
        if settings.get(name, NO_PIPELINE) != NO_PIPELINE:
            message = "The %s of %s is ignored: the documents must already have gone through that pipeline."
            log.warning(message, name, source)
    return {
        "settings": {key: value for key, value in settings.items() if not NOT_COPIED.match(key)},
        "mappings": body.get("mappings", {}),
    }


def flat(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield nested settings under dotted names."""
    for key, value in settings.items():
        if isinstance(value, dict):
            yield from flat(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def with_bm25(mapping: Body, parameters: Mapping[str, float]) -> Body:
    """Copy a mapping, setting only these parameters in each of its BM25 similarities."""
    if not parameters:
        return mapping
    settings = {"similarity.default.type": "BM25"} | mapping["settings"]
    similarities = [
        key.removesuffix(".type")
        for key, value in settings.items()
        if re.fullmatch(r"similarity\.[^.]+\.type", key) and value in BM25_TYPES
    ]
    if not similarities:
        raise LexsieveError("the mapping does not score by BM25. Leave out --k1 and --b.")
    changes = {f"{name}.{key}": x for name in similarities for key, x in parameters.items()}
    return mapping | {"settings": settings | changes}


def our_analysis(stemmer: str, stopwords: Iterable[str] | None, language: str | None) -> Body:
    """Describe our analyser, with its filters in full.

    For English it spells out OpenSearch's `english` analyser, so that its parts can be changed.
    """
    if language:
        return {"analyzer": language}
    stop_list = "_english_" if stopwords is None else list(stopwords) or "_none_"
    filters = [
        {"type": "stemmer", "language": "possessive_english"},
        {"type": "lowercase"},
        {"type": "stop", "stopwords": stop_list},
        *{"porter": [{"type": "porter_stem"}], "krovetz": [{"type": "kstem"}], "none": []}[stemmer],
    ]
    return {"tokenizer": "standard", "filter": filters}


def analyser_settings(name: str, analysis: Body) -> Body:
    """Give the settings that define `our_analysis` as an analyser of this name."""
    filters = {f"lexsieve_{each['type']}": each for each in analysis.get("filter", ())}
    analyser = analysis | {"filter": list(filters)} if filters else {"type": analysis["analyzer"]}
    return dict(flat({"analysis": {"analyzer": {name: analyser}, "filter": filters}}))
