"""Measures, statistics and the Comparison."""
