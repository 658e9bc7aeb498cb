"""Searches for category weights and BM25's parameters, on statistics held in memory."""
