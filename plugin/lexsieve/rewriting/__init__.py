"""Variants, and the Rewriter that applies one to documents and queries."""
