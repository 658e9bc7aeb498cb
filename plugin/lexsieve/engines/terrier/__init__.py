"""The Terrier engine."""
