"""Documents, topics, judgements, runs and vocabularies."""
