"""The Lucene engine."""
