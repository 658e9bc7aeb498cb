"""Points the clauses of a template that match a query's words at the fields of a variant."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from lexsieve.engines.opensearch.bodies import Body
from lexsieve.engines.opensearch.schema import Schema
from lexsieve.engines.opensearch.templates import (
    KEYED_BY_FIELD,
    OF_SEVERAL_FIELDS,
    PLACEHOLDER,
    QUERY,
    fields_of,
    ranking_part,
)

# Dropping words must not let an excluded document in, and the others hold no clauses.
LEFT_ALONE = (*KEYED_BY_FIELD, "must_not", "negative", "params")
NEEDS_POSITIONS = ("phrase", "phrase_prefix", "bool_prefix")


@dataclass
class Pointer:
    """Rewrites one template, and notes what it changed. Any other clause keeps its fields.

    Attributes:
        targets: For each text field, the field that takes its place.
        boost: For weighted terms, what puts their scores on the scale of BM25's.
        placeholder: What stands for the query in the clauses that change.
        moved: The text fields that some clause was pointed away from.
        demands: The options of those clauses by which a document must have several words.
        takes_syntax: Whether one of those clauses is a query string, in which users may quote phrases.
    """

    schema: Schema
    targets: Mapping[str, str]
    boost: float | None = None
    placeholder: str = QUERY
    moved: dict[str, None] = field(default_factory=dict)
    demands: dict[str, None] = field(default_factory=dict)
    takes_syntax: bool = False

    def pointed(self, template: Body) -> Body:
        return template | self._node(ranking_part(template))

    def _node(self, node: Any) -> Any:
        if isinstance(node, list):
            return list(map(self._node, node))
        if not isinstance(node, dict):
            return node
        return {key: self._value(key, value) for key, value in node.items()}

    def _value(self, key: str, value: Any) -> Any:
        if key == "match" and isinstance(value, dict) and len(value) == 1:
            return self._match(value)
        if key in OF_SEVERAL_FIELDS and isinstance(value, dict):
            return self._of_several_fields(key, value)
        return value if key in LEFT_ALONE else self._node(value)

    def _match(self, clause: Body) -> Body:
        ((name, options),) = clause.items()
        options = options if isinstance(options, dict) else {"query": options}
        if name not in self.targets or not _is_plain(options):
            return clause
        options = self._changed(options, [name])
        if self.boost:
            options["boost"] = self.boost * float(options.get("boost", 1))
        return {self.targets[name]: options}

    def _of_several_fields(self, kind: str, clause: Body) -> Body:
        patterns = fields_of(clause)
        fields = self.schema.expanded(patterns)
        names = [name for each in fields if (name := each.partition("^")[0]) in self.targets]
        if names and _is_plain(clause):
            clause, fields = self._changed(clause, names), self._targets_of(fields)
            if kind.endswith("query_string"):
                self.takes_syntax = True
                if self.boost:  # without positions, a quoted phrase would fail the whole search
                    clause["lenient"] = True
        # A pattern is always spelt out, or it would come to match the variant's fields too.
        has_pattern = not patterns or "*" in "".join(patterns)
        forgiving = {"lenient": True} if has_pattern and kind != "combined_fields" else {}
        others = {key: value for key, value in clause.items() if key != "default_field"}
        return forgiving | others | {"fields": fields}

    def _targets_of(self, fields: list[str]) -> list[str]:
        """Swap text fields for their targets. One that stands for several gets their highest boost."""
        boosts: dict[str, float] = {}
        for name, _, written in (each.partition("^") for each in fields):
            boost, target = float(written or 1), self.targets.get(name, name)
            if self.boost and name in self.targets:
                boost *= self.boost
            boosts[target] = max(boost, boosts.get(target, 0))
        return [name if boost == 1 else f"{name}^{boost:g}" for name, boost in boosts.items()]

    def _changed(self, options: Body, names: list[str]) -> Body:
        self.moved |= dict.fromkeys(names)
        if str(options.get("operator", options.get("default_operator"))).lower() == "and":
            self.demands["operator: and"] = None
        if "minimum_should_match" in options:
            self.demands["minimum_should_match"] = None
        # Weighted terms are matched by their own analysis.
        kept = {key: value for key, value in options.items() if key != "analyzer" or not self.boost}
        return kept | {"query": self.placeholder}


def _is_plain(options: Body) -> bool:
    """Tell whether a clause matches just the query's words, in any order."""
    is_query = PLACEHOLDER.fullmatch(str(options.get("query")).strip())
    return bool(is_query) and options.get("type") not in NEEDS_POSITIONS
