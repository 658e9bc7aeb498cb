"""KEY's model: what each term is worth to its document."""
