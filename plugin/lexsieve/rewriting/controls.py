"""The fair controls of a reduced variant: pruning and chance, at its size."""

from lexsieve.rewriting.expression import Variant
from lexsieve.rewriting.parser import parse_variants

SEEDS = 3


def controls_of(variant: Variant) -> list[Variant]:
    """PRUNE, then RAND with each seed. A variant that is not a reduction has none."""
    if not variant.is_reduced():
        return []
    seeds = (f"RAND({variant},seed={seed})" for seed in range(2, SEEDS + 1))
    return parse_variants([f"PRUNE({variant})", f"RAND({variant})", *seeds])
