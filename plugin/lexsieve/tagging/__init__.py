"""Tokens, tags and noun phrases."""
