"""lexsieve inside other libraries' pipelines."""
