"""A thesaurus: each descriptor with its label, then any alternative labels."""

Vocabulary = dict[str, list[str]]
