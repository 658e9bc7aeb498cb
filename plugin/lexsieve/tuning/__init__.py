"""Learns category weights and BM25's parameters from judgements."""
