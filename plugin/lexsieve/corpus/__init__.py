"""Tagged documents: shards, the store, and the Corpus."""
