"""Inside the JVM process: Anserini's ranking models, on one open index."""

from collections.abc import Mapping
from typing import Any

from jpype import JClass, JFloat

from lexsieve.engines.lucene.classes import CONTENTS, ID, lucene
from lexsieve.engines.models import RM3, SDM, parts_of

SIMILARITIES = {  # each with the names of its arguments
    "bm25": ("BM25Similarity", ["k1", "b"]),
    "qld": ("LMDirichletSimilarity", ["mu"]),
    "tfidf": ("ClassicSimilarity", []),
}


class Ranker:
    """Searches a `reader` with one model. `is_english` lets RM3 keep to terms of a to z and digits."""

    def __init__(
        self,
        reader: Any,
        analyzer: Any,
        model: str,
        parameters: Mapping[str, float],
        is_english: bool,
    ) -> None:
        weighting, self._extension = parts_of(model)
        self._analyzer, self._parameters, self._is_english = analyzer, parameters, is_english
        name, arguments = SIMILARITIES[weighting]
        similarity = lucene(f"search.similarities.{name}")
        self._searcher = lucene("search.IndexSearcher")(reader)
        self._searcher.setSimilarity(similarity(*(JFloat(parameters[each]) for each in arguments)))
        self._bag_of_words = JClass("io.anserini.search.query.BagOfWordsQueryGenerator")()

    def hits(self, text: str, depth: int) -> Any:
        """Give the best `depth` documents as an array of ScoreDoc."""
        query = self._bag_of_words.buildQuery(CONTENTS, self._analyzer, text)
        if self._extension == SDM and query.clauses().size():  # it fails on a query of no terms
            generator = JClass("io.anserini.search.query.SdmQueryGenerator")()
            query = generator.buildQuery(CONTENTS, self._analyzer, text)
        elif self._extension == RM3:
            query = _weighted_query(self._relevance_model(text, query))
        return self._searcher.search(query, depth).scoreDocs

    def _relevance_model(self, text: str, query: Any) -> Any:
        """Give the terms of RM3's expanded query, with their weights."""
        parameters, searcher = self._parameters, self._searcher
        documents, terms = int(parameters["fb_docs"]), int(parameters["fb_terms"])
        field = lucene("search.SortField")
        ties_by_id = lucene("search.Sort")(field.FIELD_SCORE, field(ID, field.Type.STRING_VAL))
        top = searcher.search(query, documents, ties_by_id, True)
        feedback = JClass("io.anserini.search.ScoredDocs").fromTopDocs(top, searcher)

        # The reranker goes on to search, and loads the stored fields of every hit. That would take
        # most of the time, so it gets a filter that nothing passes.
        nothing = lucene("search.MatchNoDocsQuery")()
        tokens = JClass("io.anserini.analysis.AnalyzerUtils").analyze(self._analyzer, text)
        defaults = JClass("io.anserini.search.SearchCollection$Args")()
        defaults.arbitraryScoreTieBreak = True
        context = JClass("io.anserini.rerank.RerankerContext")(
            searcher, None, query, None, text, tokens, nothing, defaults
        )
        weight = JFloat(parameters["fb_weight"])
        reranker = JClass("io.anserini.rerank.lib.Rm3Reranker")(
            self._analyzer, None, CONTENTS, terms, documents, weight, False, self._is_english
        )
        reranker.rerank(feedback, context)
        return context.feedbackTerms


def _weighted_query(weights: Any) -> Any:
    """Make the query that adds up the terms of a Java map, each times its weight."""
    term, term_query = lucene("index.Term"), lucene("search.TermQuery")
    boosted, should = lucene("search.BoostQuery"), lucene("search.BooleanClause$Occur").SHOULD
    builder = lucene("search.BooleanQuery$Builder")()
    for word, weight in zip(weights.keySet().toArray(), weights.values().toArray(), strict=True):
        builder.add(boosted(term_query(term(CONTENTS, word)), weight), should)
    return builder.build()
