"""The HTTP service: Annif's API, rewriting, and a page to try them."""
