"""The fields that a mapping defines, and where in a row each gets its values."""

from collections.abc import Iterator
from fnmatch import fnmatchcase

from lexsieve.core.inputs import listed
from lexsieve.engines.opensearch.bodies import Body

TEXT_TYPES = ("text", "match_only_text")
CONTAINERS = ("object", "nested")
# The types that a pattern in a query stands for.
MATCHABLE_TYPES = (
    *(*TEXT_TYPES, "search_as_you_type", "keyword", "constant_keyword", "wildcard", "boolean"),
    *("byte", "short", "integer", "long", "half_float", "float", "scaled_float", "double"),
    *("date", "ip"),
)


class Schema:
    """A mapping's fields by their dotted names, multi-fields and objects among them."""

    def __init__(self, mapping: Body) -> None:
        self.fields = dict(_fields(mapping["mappings"]))
        self._default = listed(mapping["settings"].get("query.default_field", "*"))
        has_own = any(".analyzer.default_search." in key for key in mapping["settings"])
        self._search_analyser = "default_search" if has_own else "default"

    def search_analyser(self, name: str) -> str:
        own = self.fields[name]
        return own.get("search_analyzer") or own.get("analyzer") or self._search_analyser

    def type_of(self, name: str) -> str | None:
        return self.fields[name].get("type", "object") if name in self.fields else None

    def defines(self, name: str) -> bool:
        """Tell whether a query can use this name. A flat object, for one, has any parts."""
        return self._owner(name) is not None

    def sources(self, name: str) -> set[str]:
        """Name the values of a row that fill a field."""
        owner = self._owner(name) or name
        if self.type_of(owner) == "alias":
            return self.sources(self.fields[owner]["path"])
        parent = owner.rpartition(".")[0]
        if self.type_of(parent) not in (None, *CONTAINERS):  # it is a multi-field
            return self.sources(parent)
        copied = (
            key for key, own in self.fields.items() if owner in listed(own.get("copy_to", ()))
        )
        return {owner, *copied}

    def expanded(self, patterns: list[str] | None) -> list[str]:
        """Spell out a query's fields, such as `title*^2`. With none, it has the index's default."""
        names = []
        for pattern in patterns or self._default:
            name, mark, boost = pattern.partition("^")
            names += [own + mark + boost for own in self._matching(name)]
        return names

    def _matching(self, pattern: str) -> list[str]:
        if "*" not in pattern:
            return [pattern]
        return [
            name
            for name, own in self.fields.items()
            if fnmatchcase(name, pattern)
            and self.type_of(own.get("path", name)) in MATCHABLE_TYPES  # an alias has a path
            and own.get("index") not in (False, "false")
        ]

    def _owner(self, name: str) -> str | None:
        if name in self.fields:
            return name
        parent = name.rpartition(".")[0]
        has_any_parts = self.type_of(parent) in ("flat_object", "rank_features")
        has_own_parts = self.type_of(parent) == "search_as_you_type"
        if has_any_parts or has_own_parts:
            return parent
        return self._owner(parent) if parent and parent not in self.fields else None


def _fields(definition: Body, prefix: str = "") -> Iterator[tuple[str, Body]]:
    for kind in ("properties", "fields"):
        for name, own in definition.get(kind, {}).items():
            yield prefix + name, own
            yield from _fields(own, f"{prefix}{name}.")
