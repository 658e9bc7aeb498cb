"""What each variant indexes, in plain words."""

from lexsieve.rewriting.expression import Term, Variant
from lexsieve.rewriting.operator import Operator

OPERATORS = {
    "FT": "the full text",
    "NP": "the noun phrases",
    "N": "the nouns",
    "JJ": "the adjectives",
    "RB": "the adverbs",
    "VB": "the verbs",
    "CD": "the numbers",
    "H": "the main word of each noun phrase",
    "TITLE": "the title",
    "PHRASE": "each group of two or three words around a noun, as one term",
    "GOLD": "the labels of the document's own descriptors",
    "DESC": "the labels of the descriptors that a model assigns",
    "KEY": "the words, each with a learnt weight for its importance",
    "PRUNE": "the words that are frequent in the document and rare elsewhere",
    "RAND": "words chosen at random",
    "LIVE": "what the live index has today",
}


def variant_meaning(variant: Variant) -> str:
    """Say what a variant indexes, as in "the full text, plus the noun phrases"."""
    first, *others = variant.terms
    clauses = [f"{'without' if term.removes else 'plus'} {_term(term)}" for term in others]
    return ", ".join([_term(first), *clauses])


def _term(term: Term) -> str:
    operand = term.operand
    text = f"({variant_meaning(operand)})" if isinstance(operand, Variant) else _operator(operand)
    return text if term.weight == 1 else f"{text} counted {term.weight} times"


def _operator(operator: Operator) -> str:
    name = str(operator).partition("(")[0]
    meaning, size = OPERATORS.get(name, f"the words of {name}"), getattr(operator, "size", None)
    if isinstance(size, Variant):
        return f"{meaning}, cut to as many postings as {size} has"
    if size and operator.gives_weights:
        return (
            f"only the {100 * size:g}% of all terms that are likeliest to help, with learnt weights"
        )
    return f"{meaning}, cut to {100 * size:g}% of the full text's postings" if size else meaning
