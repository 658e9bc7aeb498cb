"""Readers of topics and query logs."""
