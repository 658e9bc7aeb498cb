"""The expression language that says which words a document keeps."""
