"""Vocabularies in SKOS and SKOS-XL, as Turtle, N-Triples or RDF/XML."""

import re
from collections.abc import Iterator
from typing import Any

from rdflib import DCTERMS, OWL, RDF, RDFS, SKOS, Graph, Literal, Namespace, URIRef

from lexsieve.data.vocabulary import Concept
from lexsieve.io.source import Source

XL = Namespace("http://www.w3.org/2008/05/skos-xl#")
# What may have a label of SKOS's, and is no concept.
OTHER_TYPES = {SKOS.ConceptScheme, SKOS.Collection, SKOS.OrderedCollection, XL.Label}
OTHER_TYPES |= {OWL.Ontology, OWL.ObjectProperty, OWL.DatatypeProperty, RDF.Property}
OF_CONCEPTS = (SKOS.prefLabel, XL.prefLabel, SKOS.broader, SKOS.narrower, DCTERMS.isReplacedBy)


def skos_concepts(source: Source) -> dict[str, Concept]:
    """Read the concepts by their URIs, deprecated ones too."""
    is_xml = re.match(r"\s*<(\?xml|!|rdf:)", source.head)
    text = re.sub(r"^\s*<\?xml.*?\?>", "", "".join(block for _, block in source.blocks()))
    try:
        graph = Graph().parse(data=text, format="xml" if is_xml else "turtle")
    except Exception as error:  # rdflib's parsers share no base class
        raise source.error(
            None, f"not valid SKOS ({' '.join(str(error).split())[:200]})."
        ) from None
    subjects = set(graph.subjects(RDF.type, SKOS.Concept))
    subjects.update(subject for link in OF_CONCEPTS for subject in graph.subjects(link))
    nodes = sorted((each for each in subjects if _is_concept(graph, each)), key=str)
    return {str(node): _concept(graph, node) for node in nodes}


def _is_concept(graph: Graph, node: Any) -> bool:
    has_members = (node, SKOS.member, None) in graph or (node, SKOS.memberList, None) in graph
    is_other = has_members or not OTHER_TYPES.isdisjoint(graph.objects(node, RDF.type))
    return isinstance(node, URIRef) and not is_other


def _concept(graph: Graph, node: Any) -> Concept:
    broader = {*graph.objects(node, SKOS.broader), *graph.subjects(SKOS.narrower, node)}
    successors = {
        *graph.objects(node, DCTERMS.isReplacedBy),
        *graph.subjects(DCTERMS.replaces, node),
    }
    flags = [
        str(flag).strip().lower() in ("true", "1") for flag in graph.objects(node, OWL.deprecated)
    ]
    is_deprecated = any(flags) if flags else bool(successors)
    concept = Concept(
        notation=min(map(str, graph.objects(node, SKOS.notation)), default=None),
        broader=sorted(map(str, broader)),
        replaced_by=sorted(map(str, successors)) if is_deprecated else None,
    )
    for label in _labels(graph, node):
        concept.add_label((label.language or "").partition("-")[0].lower(), str(label))
    return concept


def _labels(graph: Graph, node: Any) -> Iterator[Literal]:
    """Yield a concept's labels, preferred ones first, and those of en before those of en-GB."""
    for kind in ("prefLabel", None, "altLabel", "hiddenLabel"):
        found = list(graph.objects(node, SKOS[kind] if kind else RDFS.label))
        for resource in graph.objects(node, XL[kind]) if kind else ():
            found += graph.objects(resource, XL.literalForm)
        literals = (each for each in found if isinstance(each, Literal))
        yield from sorted(literals, key=lambda label: (label.language or "", str(label)))
