"""Reads a vocabulary of descriptors, from a table or from SKOS."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import msgspec

from lexsieve.core.errors import excerpt, some
from lexsieve.core.inputs import FilePath
from lexsieve.core.progress import log
from lexsieve.data.vocabulary import UNSTATED, Concept, Vocabulary
from lexsieve.io.delimited import cells
from lexsieve.io.rows import named_rows
from lexsieve.io.source import Source
from lexsieve.io.values import Rows, find_column, find_value, text_of

ID_NAMES = ("uri", "descriptor", "id")
LABEL_COLUMN = re.compile(
    r"(?:(?P<alternative>alt[ _-]?labels?)|(?:pref[ _-]?)?label)"
    r"(?:[ _@-](?P<language>[a-z]{2,3})(?:[_-]\w+)?)?"
)
SKOS_NAMESPACES = ("/2004/02/skos/core#", "/2008/05/skos-xl#")
OUR_OWN = '{"kind":"vocabulary"'  # the copy in a saved Rewriter


def read_vocabulary(
    path: FilePath | None, encoding: str | None = None, language: str | None = None
) -> Vocabulary:
    """Read `descriptor<TAB>label` as Annif has it, a table with a header, or SKOS.

    `language` is that of the documents. By default it is English, or the only one that there is.
    """
    if path is None:
        return Vocabulary(language=language or "en")
    with Source(path, encoding) as source:
        if source.head.startswith(OUR_OWN):
            return msgspec.json.decode(source.text(), type=Vocabulary)
        concepts = _concepts(source)
        if not concepts:
            raise source.error(
                None, "no descriptors. Write each as descriptor<TAB>label, or give SKOS."
            )
        return Vocabulary(concepts, _language_of(concepts, language, source))


def without_brackets(descriptor: str) -> str:
    return descriptor.strip().removeprefix("<").removesuffix(">")


def _language_of(concepts: dict[str, Concept], asked: str | None, source: Source) -> str:
    languages = {language for concept in concepts.values() for language in concept.labels}
    wanted = (asked or "en").lower()
    if not asked and len(languages - {UNSTATED}) > 1 and wanted in languages:
        log.warning(
            "%s has labels in several languages, and the English ones are matched with the text. "
            "If the documents are in another language, give --language.",
            source.name,
        )
    if not languages or languages & {wanted, UNSTATED}:
        return wanted
    if len(languages) > 1:
        problem = f"its labels are in {', '.join(sorted(languages))}, and none is in {wanted}."
        raise source.error(None, f"{problem} Choose one with --language.")
    if asked:
        log.warning(
            "%s has no labels in %s, so those in %s are used.", source.name, asked, *languages
        )
    return languages.pop()


def _concepts(source: Source) -> dict[str, Concept]:
    if any(namespace in source.head for namespace in SKOS_NAMESPACES):
        from lexsieve.data.readers.skos import skos_concepts  # rdflib is slow to import

        return skos_concepts(source)
    table = named_rows(source, _is_header)
    return _table_concepts(source, table) if table else _annif_concepts(source)


def _is_header(columns: Sequence[str]) -> bool:
    return bool(find_column(columns, ID_NAMES) and _label_columns(tuple(columns)))


@lru_cache(maxsize=16)
def _label_columns(columns: tuple[str, ...]) -> list[tuple[bool, str, str]]:
    """List each column of labels as whether they are alternatives, their language, and its name."""
    matches = {name: LABEL_COLUMN.fullmatch(name.strip().lower()) for name in columns}
    found = [
        (bool(match["alternative"]), match["language"] or UNSTATED, name)
        for name, match in matches.items()
        if match
    ]
    if all(is_alternative for is_alternative, *_ in found):
        name = find_column(columns, ["name"])
        found = [(False, UNSTATED, name), *found] if name else []
    return sorted(found, key=lambda column: column[0])


def _table_concepts(source: Source, table: Rows) -> dict[str, Concept]:
    concepts: dict[str, Concept] = defaultdict(Concept)
    for line, row in table:
        if not _is_header(list(row)):
            problem = f"no descriptor and label among {some(row, 8)}."
            raise source.error(line, f"{problem} Call their columns uri and label.")
        if not (name := without_brackets(text_of(find_value(row, ID_NAMES)))):
            continue
        concept, columns = concepts[name], _label_columns(tuple(row))
        for is_alternative, language, column in columns:
            for label in _items(row[column]) if is_alternative else [text_of(row[column])]:
                concept.add_label(language, label)
        concept.notation = text_of(find_value(row, ["notation"])).strip() or concept.notation
        concept.broader += map(without_brackets, _items(find_value(row, ["broader"])))
        _, first_language, _ = columns[0]
        if first_language:  # in Annif's tables, a concept without any label is deprecated
            concept.replaced_by = None if concept.labels else []
        elif not concept.labels:
            concept.add_label(UNSTATED, name)
    return dict(concepts)


def _items(cell: Any) -> list[str]:
    items = map(text_of, cell) if isinstance(cell, list) else text_of(cell).split(";")
    return [item for item in items if item.strip()]


def _annif_concepts(source: Source) -> dict[str, Concept]:
    concepts: dict[str, Concept] = defaultdict(Concept)
    for line, (descriptor, *others) in cells(source, "\t"):
        name = without_brackets(descriptor)
        is_uri = name != descriptor.strip()
        if not (others or is_uri):
            problem = f"no tab in {excerpt(descriptor)}. Write descriptor<TAB>label."
            raise source.error(line, problem)
        label, notation, *_ = *map(str.strip, others), "", ""
        concept = concepts[name]
        concept.add_label(UNSTATED, label if label or is_uri else name)
        concept.notation = notation or concept.notation
        concept.replaced_by = None if concept.labels else []
    return dict(concepts)
