"""Adapts KEY to a user's judgements, and measures what each step gains."""
