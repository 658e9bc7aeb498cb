"""A team's set-up: one mapping with one template, checked against the rows that it will get."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from lexsieve.core.errors import LexsieveError, some
from lexsieve.core.inputs import paths_in
from lexsieve.engines.added_fields import ID
from lexsieve.engines.opensearch import indexes
from lexsieve.engines.opensearch.bodies import Body
from lexsieve.engines.opensearch.client import Cluster
from lexsieve.engines.opensearch.schema import TEXT_TYPES, Schema
from lexsieve.engines.opensearch.shipping import matched_fields
from lexsieve.engines.opensearch.templates import QUERY, fields_used
from lexsieve.io.values import Row

NOT_DYNAMIC = (False, "false", "strict")


@dataclass(frozen=True)
class Setup:
    mapping: Body
    template: Body | None  # without one, the query matches every text field
    source: str = "the template"  # what messages call it

    def names_its_fields(self) -> bool:
        """Tell whether there is a template, with no pattern or default for the fields that it uses."""
        used = [names for _, names in fields_used(self.template or {})]
        return bool(used) and all(names and "*" not in "".join(names) for names in used)

    def text_fields(self) -> list[str]:
        """Name the fields that a variant could stand in for, as far as is known without the rows."""
        schema = Schema(self.mapping)
        if not self.template:
            return [name for name in self._properties if schema.type_of(name) in TEXT_TYPES]
        used = (name for _, names in fields_used(self.template) for name in schema.expanded(names))
        names = dict.fromkeys(name.partition("^")[0] for name in used)
        own = [name for name in names if "." not in name]
        return matched_fields(self.mapping, self.template, own)

    @property
    def _properties(self) -> Body:
        return self.mapping["mappings"].get("properties", {})

    def completed(
        self, cluster: Cluster, examples: Mapping[str, Row], text: Sequence[str], is_live: bool
    ) -> Self:
        """Give the set-up with every field spelt out, or refuse a template whose field is missing.

        Args:
            cluster: It is asked how it maps the fields that the mapping leaves open.
            examples: For each dotted name that has a value, the first row in which it does.
            text: The documents' text fields.
            is_live: Whether these are the live rows, so that a field is as empty there as here.
        """
        query = {"multi_match": {"query": QUERY, "type": "most_fields", "fields": list(text)}}
        setup = replace(self, template=self.template or {"query": query})
        schema = Schema(self.mapping)
        for name in setup._named_fields():
            # A field that is mapped dynamically has its parent's values, as `brand.keyword` has.
            sources = (
                schema.sources(name) if schema.defines(name) else {name, name.rpartition(".")[0]}
            )
            if sources.isdisjoint(examples) and not (is_live and schema.defines(name)):
                raise self._missing(name, "no document has in its _source", examples)
        unmapped = {id(row): row for name, row in examples.items() if not schema.defines(name)}
        if unmapped and self.mapping["mappings"].get("dynamic") not in NOT_DYNAMIC:
            setup = replace(setup, mapping=_mapped(cluster, self.mapping, list(unmapped.values())))
            schema = Schema(setup.mapping)
        for name in setup._named_fields():
            if not schema.defines(name):
                raise self._missing(name, "the mapping lacks", schema.fields)
        return replace(setup, mapping=_accepting_ids(setup.mapping, examples))

    def _named_fields(self) -> list[str]:
        assert self.template
        names = (each for _, names in fields_used(self.template) for each in names or ())
        derived = {
            **self.template.get("derived", {}),
            **self.mapping["mappings"].get("derived", {}),
        }
        plain = dict.fromkeys(name.partition("^")[0] for name in names if "*" not in name)
        return [name for name in plain if not name.startswith("_") and name not in derived]

    def _missing(self, name: str, fault: str, known: Mapping[str, Any]) -> LexsieveError:
        return LexsieveError(
            f"{self.source} uses the field {name!r}, which {fault}. "
            f"The fields are {some(known, 12)}. Use one of those in the template, or give "
            "documents and a mapping with the missing field."
        )


def _accepting_ids(mapping: Body, examples: Mapping[str, Row]) -> Body:
    """Let a strict mapping store the column that a file has its ids in."""
    mappings = mapping["mappings"]
    if mappings.get("dynamic") != "strict":
        return mapping
    columns = [
        name for name, row in examples.items() if str(row.get(name)) == row[ID] and name != ID
    ]
    stored = {name: {"type": "keyword", "index": False, "doc_values": False} for name in columns}
    return mapping | {
        "mappings": mappings | {"properties": stored | mappings.get("properties", {})}
    }


def _mapped(cluster: Cluster, mapping: Body, rows: list[Row]) -> Body:
    """Learn from a small trial index how the cluster maps these rows' fields."""
    with indexes.created(cluster, mapping, "trial") as name:
        cluster.bulk_index(name, rows, [row[ID] for row in rows])
        found = cluster.ask(cluster.client.indices.get_mapping, index=name)[name]["mappings"]
    indexes.delete(cluster, name)
    return mapping | {"mappings": mapping["mappings"] | {"properties": found.get("properties", {})}}


def labelled(files: Sequence[Any], option: str) -> dict[str, str]:
    """Name each of an option's files by its stem, or by nothing if there is only one."""
    paths = list(dict.fromkeys(paths_in(files)))
    if len(paths) < len(set(files)):
        raise LexsieveError(
            f"{option} takes files. Save the JSON body in a file, and give the path."
        )
    labels = {Path(path).stem if paths[1:] else "": path for path in paths}
    if len(labels) < len(paths):
        raise LexsieveError(
            f"runs are named after the files of {option}. Give each file a different name."
        )
    return labels
