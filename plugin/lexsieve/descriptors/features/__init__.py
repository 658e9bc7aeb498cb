"""Turns documents into a sparse matrix of units and label matches, which every model reads."""
