"""Tokens, tags and noun phrases, and the store that keeps them."""
