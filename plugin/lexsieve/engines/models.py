"""What can be added to a ranking model, as in bm25+rm3, and what an index must then hold."""

from collections.abc import Mapping

Models = Mapping[str, Mapping[str, float]]  # each with its parameters' defaults

SDM, RM3, BO1, CROSS_VALIDATED = "sdm", "rm3", "bo1", "cv"
POSITIONS, VECTORS, RAW = "positions", "document vectors", "raw text"
STRUCTURE_FOR = {SDM: POSITIONS, RM3: VECTORS, BO1: VECTORS}

# In the text of an index with positions, this starts each word that the variant dropped.
# Such a word takes up its place, but is not indexed.
DROPPED = "\x01"
PLACEHOLDER = "zqgapq"  # a token that no analyser splits or stems


def extended(models: Models, extensions: Models) -> Models:
    """Give each model alone, and with each extension and its further parameters."""
    combined = {
        f"{model}+{extension}": {**own, **further}
        for extension, further in extensions.items()
        for model, own in models.items()
    }
    return {**models, **combined}


def parts_of(model: str) -> tuple[str, str]:
    """Split a model's name into its weighting model and its extension, which may be empty."""
    weighting, _, extension = model.partition("+")
    return weighting, extension.lower()
