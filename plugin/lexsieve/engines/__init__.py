"""Search engines behind one base class, each imported only when it is chosen."""

ENGINES = {
    "lucene": "lexsieve.engines.lucene.engine:Lucene",
    "terrier": "lexsieve.engines.terrier.engine:Terrier",
    "smart": "lexsieve.engines.smart.engine:Smart",
    "opensearch": "lexsieve.engines.opensearch.engine:OpenSearch",
}
