"""A thesaurus: each descriptor with its label, then any alternative labels."""

import re
from collections.abc import Iterator, Sequence

from lexsieve.core.errors import excerpt, some
from lexsieve.core.inputs import FilePath
from lexsieve.data.vocabulary import Vocabulary
from lexsieve.io import rows
from lexsieve.io.source import Source

ID_NAMES = ("uri", "descriptor", "id")
LABEL_NAMES = ("label_en", "label", "preflabel", "name")


def read_vocabulary(path: FilePath | None, encoding: str | None = None) -> Vocabulary:
    """From `descriptor<TAB>label` as Annif has it, a table with a header, or SKOS."""
    vocabulary: Vocabulary = {}
    if path is None:
        return vocabulary
    with Source(path, encoding) as source:
        for descriptor, label in _entries(source):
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
    return all(rows.find_column(columns, names) for names in (ID_NAMES, LABEL_NAMES))


def _entries(source: Source) -> Iterator[tuple[str, str]]:
    if "/2004/02/skos/core#" in source.head:
        yield from _concepts(source)
    elif table := rows.named_rows(source, _is_header):
        for line, row in table:
            if not _is_header(list(row)):
                problem = f"no descriptor and label among {some(row, 8)}."
                raise source.error(line, f"{problem} Call their columns uri and label.")
            name, label, others = (
                row.get(rows.find_column(row, names) or "\0")
                for names in (ID_NAMES, LABEL_NAMES, ["altlabels", "altlabel"])
            )
            others = others if isinstance(others, list) else rows.text_of(others).split(";")
            if name := rows.text_of(name):
                yield from ((name, rows.text_of(each)) for each in [label, *others])
    else:
        for line, cells in rows.cells(source, "\t"):
            if len(cells) < 2:
                raise source.error(
                    line, f"no tab in {excerpt(cells[0])}. Write descriptor<TAB>label."
                )
            yield cells[0], cells[1]


def _concepts(source: Source) -> Iterator[tuple[str, str]]:
    import rdflib

    is_xml = re.match(r"\s*<(\?xml|!|rdf:)", source.head)
    text = re.sub(r"^\s*<\?xml.*?\?>", "", "".join(block for _, block in source.blocks()))
    try:
        graph = rdflib.Graph().parse(data=text, format="xml" if is_xml else "turtle")
    except Exception as error:  # rdflib's parsers share no base class
        raise source.error(
            None, f"not valid SKOS ({' '.join(str(error).split())[:200]})."
        ) from None
    for concept in sorted(set(graph.subjects(rdflib.SKOS.prefLabel)), key=str):
        if (
            graph.value(concept, rdflib.OWL.deprecated)
            or (concept, None, rdflib.SKOS.ConceptScheme) in graph
        ):
            continue
        for kind in (rdflib.SKOS.prefLabel, rdflib.SKOS.altLabel, rdflib.SKOS.hiddenLabel):
            labels = [
                (getattr(label, "language", None) or "en", str(label))
                for label in graph.objects(concept, kind)
            ]
            english_first = sorted(labels, key=lambda label: (not label[0].startswith("en"), label))
            yield from ((str(concept), label) for _, label in english_first)
