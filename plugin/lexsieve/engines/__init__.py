"""Search engines behind one base class, each imported only when it is chosen."""

ENGINES = {
    "lucene": "lexsieve.engines.lucene:Lucene",
}
