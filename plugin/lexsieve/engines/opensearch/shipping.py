"""The one design by which a variant is measured and shipped.

A row keeps its own fields, and gains fields of ours. Those are indexed in the place of the text,
and the template is pointed at them. They stay in `_source`: an excluded field is lost by any update
or reindex, and OpenSearch keeps a hidden copy of such a row until some later merge.
"""

import copy
import json
from collections.abc import Sequence
from dataclasses import dataclass, field

from lexsieve.core.errors import LexsieveError, some
from lexsieve.engines.added_fields import CONTENTS, DESCRIPTORS, WEIGHTS, beside
from lexsieve.engines.opensearch.bodies import Body
from lexsieve.engines.opensearch.mappings import analyser_settings, flat
from lexsieve.engines.opensearch.pointing import Pointer
from lexsieve.engines.opensearch.schema import TEXT_TYPES, Schema
from lexsieve.engines.opensearch.templates import QUERY, REWRITTEN_QUERY, fields_used
from lexsieve.engines.weights import LINEAR, LONGEST_POSTING

TERMS = "lexsieve_terms"  # the analyser of queries for weighted terms
# The parts of a field's definition that are about its value, and not about its postings.
OF_THE_VALUE = ("fields", "copy_to", "store", "meta")
HIGHLIGHTING_ANALYSIS = ("analyzer", "search_analyzer", "search_quote_analyzer")


@dataclass(frozen=True)
class Changes:
    """What a variant does to rows and queries.

    Attributes:
        name: The variant's, for messages.
        fields: The text fields whose words it matches in its own way.
        rewrites_text: Whether it gives each of those a field beside it.
        weight_unit: For weighted terms instead, the weight that a stored 1 stands for.
    """

    name: str
    fields: Sequence[str] = ()
    rewrites_text: bool = False
    weight_unit: float | None = None
    adds_descriptors: bool = False
    rewrites_queries: bool = False


@dataclass(frozen=True)
class Shipment:
    """The body that creates an index, and the template that searches it."""

    mapping: Body
    template: Body
    still_indexed: dict[str, str] = field(default_factory=dict)  # each with what needs it
    demands: Sequence[str] = ()  # as in `Pointer`, like the next
    takes_syntax: bool = False


def plain_shipment(mapping: Body, changes: Changes, analysis: Body) -> Shipment:
    """Without a team's set-up, a document is one field, with no positions."""
    mapping = copy.deepcopy(mapping)
    mapping["mappings"] = {"dynamic": False, "properties": {}}
    if changes.weight_unit:
        _add_weights(mapping, analysis)
    else:
        mapping["mappings"]["properties"][CONTENTS] = {"type": "text", "index_options": "freqs"}
    _add_descriptors(mapping, changes)
    return Shipment(
        mapping, {"query": {"match": {WEIGHTS if changes.weight_unit else CONTENTS: QUERY}}}
    )


def matched_fields(mapping: Body, template: Body, fields: Sequence[str]) -> list[str]:
    """Choose the text fields that a variant can stand in for under this template."""
    schema = Schema(mapping)
    own = {
        name: name
        for name in fields
        # The target of a copy_to has words that are not in its own value.
        if schema.type_of(name) in (*TEXT_TYPES, None) and schema.sources(name) == {name}
    }
    pointer = Pointer(schema, own)
    pointer.pointed(template)
    return [name for name in fields if name in pointer.moved]


def team_shipment(
    mapping: Body, template: Body, changes: Changes, analysis: Body, saturation: float
) -> Shipment:
    """Adapt a team's mapping and template to a variant.

    `saturation` is BM25's score of a weight of 1, as a multiple of that of a stored 1.
    """
    schema, mapping = Schema(mapping), copy.deepcopy(mapping)
    _add_descriptors(mapping, changes)
    has_own_fields = changes.rewrites_text or bool(changes.weight_unit)
    if not (has_own_fields or changes.rewrites_queries):
        return Shipment(mapping, template)
    if not changes.fields:
        raise LexsieveError(
            f"{changes.name} would change nothing: the template has no match clause on a text field "
            "that is read and rewritten. The field must be top-level, and not a multi-field or the "
            "target of a copy_to. Match such a field in the template, or name it with --text-fields."
        )
    targets = {name: _target(name, changes) for name in changes.fields}
    boost = changes.weight_unit and round(changes.weight_unit * saturation, 3)
    pointer = Pointer(
        schema, targets, boost, REWRITTEN_QUERY if changes.rewrites_queries else QUERY
    )
    template = pointer.pointed(template)
    if not has_own_fields:
        return Shipment(mapping, template)

    if taken := [name for name in targets.values() if schema.defines(name)]:
        raise LexsieveError(
            f"the mapping has a variant in {some(taken)} already. Run the study on the original index instead."
        )
    needs = _needs(schema, template)
    properties = mapping["mappings"]["properties"]
    for name in changes.fields:
        own = properties[name]
        if changes.rewrites_text:
            properties[beside(name)] = {key: own[key] for key in own if key not in OF_THE_VALUE}
        if name not in needs:
            kept = {key: own[key] for key in (*HIGHLIGHTING_ANALYSIS, *OF_THE_VALUE) if key in own}
            properties[name] = kept | {"type": "text", "index": False}
    if changes.weight_unit:
        _add_weights(mapping, analysis)
    if includes := mapping["mappings"].get("_source", {}).get("includes"):
        includes += dict.fromkeys(targets.values())
    still_indexed = {name: needs[name] for name in changes.fields if name in needs}
    if "highlight" in template:
        template = template | {"highlight": _highlight(template, schema, changes)}
    return Shipment(mapping, template, still_indexed, list(pointer.demands), pointer.takes_syntax)


def _target(name: str, changes: Changes) -> str:
    if changes.weight_unit:
        return WEIGHTS
    return beside(name) if changes.rewrites_text else name


def _needs(schema: Schema, template: Body) -> dict[str, str]:
    """Find the fields whose postings a template uses, each with the first part that does."""
    needs: dict[str, str] = {}
    for kind, patterns in fields_used(template):
        for name in (each.partition("^")[0] for each in schema.expanded(patterns)):
            needs.setdefault(schema.fields.get(name, {}).get("path", name), kind)
    for part in ("aggs", "aggregations", "suggest", "highlight"):
        text = json.dumps(template.get(part))
        # Only these highlighters read the index, and not just the stored text.
        if part != "highlight" or '"fvh"' in text or "highlight_query" in text:
            needs = {name: part for name in schema.fields if json.dumps(name) in text} | needs
    return needs


def _highlight(template: Body, schema: Schema, changes: Changes) -> Body:
    """Have the original text highlighted by the words that match our fields."""
    highlight: Body = template["highlight"] | {"require_field_match": False}
    if not changes.weight_unit:
        return highlight
    # Weighted terms are our stems. A highlighter needs the words as the original field has them.
    analysers = dict.fromkeys(map(schema.search_analyser, changes.fields))
    words = {"query": QUERY, "auto_generate_synonyms_phrase_query": False}
    matches = [{"match": {WEIGHTS: words | {"analyzer": name}}} for name in analysers]
    return {"highlight_query": {"bool": {"should": [template["query"], *matches]}}} | highlight


def _add_descriptors(mapping: Body, changes: Changes) -> None:
    if changes.adds_descriptors:
        mapping["mappings"].setdefault("properties", {})[DESCRIPTORS] = {"type": "keyword"}


def _add_weights(mapping: Body, analysis: Body) -> None:
    """Add a field for weighted terms that plain queries can search."""
    of_weights = {
        "tokenizer": {WEIGHTS: {"type": "whitespace", "max_token_length": LONGEST_POSTING}},
        "analyzer": {WEIGHTS: {"tokenizer": WEIGHTS, "filter": ["delimited_term_freq"]}},
    }
    similarity = {WEIGHTS: {"type": "BM25", **LINEAR}}
    mapping["settings"] |= flat({"analysis": of_weights, "similarity": similarity})
    mapping["settings"] |= analyser_settings(TERMS, analysis)
    mapping["mappings"]["properties"][WEIGHTS] = {
        "type": "text",
        "analyzer": WEIGHTS,
        "search_analyzer": TERMS,
        "similarity": WEIGHTS,
        "index_options": "freqs",
        "norms": False,
    }
