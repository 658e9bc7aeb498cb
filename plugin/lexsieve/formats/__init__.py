"""Readers and writers of documents, topics, judgements and runs."""
