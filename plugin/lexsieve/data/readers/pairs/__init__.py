"""Readers of judgements and runs, which both have a row for each topic and document."""
