"""Bytes as text, and text as tables and markup."""
