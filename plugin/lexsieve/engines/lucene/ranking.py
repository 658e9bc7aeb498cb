"""Inside the JVM process: Anserini's ranking models, on one open index."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from jpype import JFloat

from lexsieve.core.arrays import Array
from lexsieve.engines.lucene.classes import CONTENTS, ID, anserini, lucene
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
        # Anserini's code loads the stored fields of every hit, so it gets a view that has none.
        unstored = lucene("index.ParallelCompositeReader")(False, [reader], [])
        self._searcher = lucene("search.IndexSearcher")(unstored)
        self._searcher.setSimilarity(similarity(*(JFloat(parameters[each]) for each in arguments)))
        self._bag_of_words = anserini("search.query.BagOfWordsQueryGenerator")()

    def hits(self, text: str, depth: int) -> tuple[Array, Array]:
        """Give the positions and scores of the best `depth` documents."""
        query = self._bag_of_words.buildQuery(CONTENTS, self._analyzer, text)
        if self._extension == SDM and query.clauses().size():  # it fails on a query of no terms
            generator = anserini("search.query.SdmQueryGenerator")()
            query = generator.buildQuery(CONTENTS, self._analyzer, text)
        if self._extension == RM3:
            found = self._with_feedback(text, query, depth)
        else:
            found = self._scored(self._searcher.search(query, depth))
        return np.array(memoryview(found.lucene_docids)), np.array(memoryview(found.scores))

    def _scored(self, top: Any) -> Any:
        return anserini("search.ScoredDocs").fromTopDocs(top, self._searcher)

    def _with_feedback(self, text: str, query: Any, depth: int) -> Any:
        documents, terms = (int(self._parameters[name]) for name in ("fb_docs", "fb_terms"))
        field = lucene("search.SortField")
        ties_by_id = lucene("search.Sort")(field.FIELD_SCORE, field(ID, field.Type.STRING_VAL))
        feedback = self._scored(self._searcher.search(query, documents, ties_by_id, True))

        options = anserini("search.SearchCollection$Args")()
        options.hits, options.arbitraryScoreTieBreak = depth, True
        tokens = anserini("analysis.AnalyzerUtils").analyze(self._analyzer, text)
        context = anserini("rerank.RerankerContext")(
            self._searcher, None, query, None, text, tokens, None, options
        )
        weight = JFloat(self._parameters["fb_weight"])
        reranker = anserini("rerank.lib.Rm3Reranker")(
            self._analyzer, None, CONTENTS, terms, documents, weight, False, self._is_english
        )
        return reranker.rerank(feedback, context)
