"""Assigns thesaurus descriptors to documents, with the words that caused each."""
