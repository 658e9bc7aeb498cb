"""The default model, `best`: simple models propose descriptors, and a network ranks them.

Counts ─► tfidf ─► candidates ─► feature_builder ─► Ranker ─► probabilities
                   linear_svms ──┘
"""
