"""Reads a vocabulary of descriptors and their labels."""

from collections.abc import Iterator, Sequence

from lexsieve.core.errors import excerpt, some
from lexsieve.core.inputs import FilePath
from lexsieve.data.readers.skos import is_skos, skos_labels
from lexsieve.data.vocabulary import Vocabulary
from lexsieve.io.delimited import cells
from lexsieve.io.rows import named_rows
from lexsieve.io.source import Source
from lexsieve.io.values import Rows, find_column, find_value, text_of

ID_NAMES = ("uri", "descriptor", "id")
LABEL_NAMES = ("label_en", "label", "preflabel", "name")
ALTERNATIVE_NAMES = ("altlabels", "altlabel")


def read_vocabulary(path: FilePath | None, encoding: str | None = None) -> Vocabulary:
    """Read `descriptor<TAB>label` as Annif has it, a table with a header, or SKOS."""
    vocabulary: Vocabulary = {}
    if path is None:
        return vocabulary
    with Source(path, encoding) as source:
        for descriptor, label in _labels(source):
            labels = vocabulary.setdefault(without_brackets(descriptor), [])
            if (label := " ".join(label.split())) and label not in labels:
                labels.append(label)
        if not vocabulary:
            raise source.error(
                None, "no descriptors. Write each as descriptor<TAB>label, or give SKOS."
            )
    return {descriptor: labels or [descriptor] for descriptor, labels in vocabulary.items()}


def without_brackets(descriptor: str) -> str:
    return descriptor.strip().removeprefix("<").removesuffix(">")


def _is_header(columns: Sequence[str]) -> bool:
    return all(find_column(columns, names) for names in (ID_NAMES, LABEL_NAMES))


def _labels(source: Source) -> Iterator[tuple[str, str]]:
    """Yield each descriptor with each of its labels."""
    if is_skos(source):
        return skos_labels(source)
    table = named_rows(source, _is_header)
    return _table_labels(source, table) if table else _annif_labels(source)


def _table_labels(source: Source, table: Rows) -> Iterator[tuple[str, str]]:
    for line, row in table:
        if not _is_header(list(row)):
            problem = f"no descriptor and label among {some(row, 8)}."
            raise source.error(line, f"{problem} Call their columns uri and label.")
        others = find_value(row, ALTERNATIVE_NAMES)
        alternatives = others if isinstance(others, list) else text_of(others).split(";")
        if descriptor := text_of(find_value(row, ID_NAMES)):
            for label in [find_value(row, LABEL_NAMES), *alternatives]:
                yield descriptor, text_of(label)


def _annif_labels(source: Source) -> Iterator[tuple[str, str]]:
    for line, (descriptor, *labels) in cells(source, "\t"):
        if not labels:
            problem = f"no tab in {excerpt(descriptor)}. Write descriptor<TAB>label."
            raise source.error(line, problem)
        yield descriptor, labels[0]
