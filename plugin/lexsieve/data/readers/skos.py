"""Vocabularies in SKOS, as Turtle or RDF/XML."""

import re
from collections.abc import Iterator

from lexsieve.io.source import Source


def is_skos(source: Source) -> bool:
    return "/2004/02/skos/core#" in source.head


def skos_labels(source: Source) -> Iterator[tuple[str, str]]:
    """Yield each concept with each of its labels: preferred ones first, and English before others."""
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
        is_scheme = (concept, None, rdflib.SKOS.ConceptScheme) in graph
        if is_scheme or graph.value(concept, rdflib.OWL.deprecated):
            continue
        for kind in (rdflib.SKOS.prefLabel, rdflib.SKOS.altLabel, rdflib.SKOS.hiddenLabel):
            labels = [
                (getattr(label, "language", None) or "en", str(label))
                for label in graph.objects(concept, kind)
            ]
            english_first = sorted(labels, key=lambda label: (not label[0].startswith("en"), label))
            yield from ((str(concept), label) for _, label in english_first)
