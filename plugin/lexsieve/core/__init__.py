"""Errors, manifests, atomic writes, progress and workers."""
