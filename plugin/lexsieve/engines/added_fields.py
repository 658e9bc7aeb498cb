"""The names of the fields that lexsieve adds to a row."""

PREFIX = "lexsieve_"
CONTENTS, WEIGHTS, DESCRIPTORS = (PREFIX + name for name in ("contents", "weights", "descriptors"))
ID, ROUTING = "_id", "_routing"  # OpenSearch's own, which go beside a row and not in it


def beside(field: str) -> str:
    """Name the field that holds a text field's variant."""
    return PREFIX + field
