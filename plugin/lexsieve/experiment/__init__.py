"""A grid of engines and variants: its inputs, its runner and its output folder."""
