"""Search engines behind one base class, each imported only when it is chosen."""

ENGINES = {
    "lucene": "lexsieve.engines.lucene:Lucene",
    "terrier": "lexsieve.engines.terrier:Terrier",
    "smart": "lexsieve.engines.smart:Smart",
    "opensearch": "lexsieve.engines.opensearch:OpenSearch",
}
