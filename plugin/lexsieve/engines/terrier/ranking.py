"""Inside the JVM process: Terrier's ranking models, on one open index."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from lexsieve.engines.models import BO1, RM3, SDM, parts_of

CONTROLS = {"k1": "k_1", "b": "b"}
AS_MATCH_OPERATORS = {
    "terrierql": "off",
    "parsecontrols": "off",
    "parseql": "off",
    "matchopql": "on",
}
UNANALYSED = "applypipeline:off"  # starts an expanded query, whose terms are stems already

Found = tuple[list[int], list[float]]  # documents and their scores


class Ranker:
    """Searches an `index` with one model. PyTerrier's own stages, from `pt`, rewrite the queries."""

    def __init__(
        self, pt: Any, index: Any, model: str, parameters: Mapping[str, float], tokeniser: str
    ) -> None:
        self._pt, self._statistics = pt, index.getCollectionStatistics()
        weighting, self._extension = parts_of(model)
        self._controls: dict[str, Any] = {"wmodel": weighting, "decorate": "off", "filters": "off"}
        for name in CONTROLS.keys() & parameters.keys():
            self._controls[f"{weighting.lower()}.{CONTROLS[name]}"] = parameters[name]
        # The manager is asked directly, as a Retriever crosses the bridge several times a hit.
        self._manager = pt.terrier.Retriever(index).manager

        feedback = {name: int(parameters.get(name, 0)) for name in ("fb_docs", "fb_terms")}
        if self._extension == SDM:
            self._stage = pt.rewrite.SDM(remove_stopwords=False, tokeniser=tokeniser)
        elif self._extension == BO1:
            self._stage = pt.rewrite.Bo1QueryExpansion(index, tokeniser=tokeniser, **feedback)
        elif self._extension == RM3:
            weight = parameters["fb_weight"]
            self._stage = pt.rewrite.RM3(index, fb_lambda=weight, tokeniser=tokeniser, **feedback)

    def hits(self, query: str, depth: int) -> Found:
        """Give the best `depth` documents for a query of plain tokens."""
        if not (query and self._statistics.getNumberOfUniqueTerms()):
            return [], []
        if self._extension == SDM:
            return self._search(self._rewritten(query), depth, **AS_MATCH_OPERATORS)
        if self._extension not in (BO1, RM3):
            return self._search(query, depth)
        documents, scores = self._search(query, self._stage.fb_docs)
        if not documents:
            return [], []
        expanded = self._rewritten(query, docid=documents, score=scores)
        return self._search(expanded.removeprefix(UNANALYSED), depth, applypipeline="off")

    def _rewritten(self, query: str, **hits: list[Any]) -> str:
        rows = pd.DataFrame(hits or [{}]).assign(qid="1", query=query)
        return self._stage.transform(rows)["query"][0]

    def _search(self, query: str, depth: int, **controls: str) -> Found:
        depth = min(depth, self._statistics.getNumberOfDocuments())
        request = self._manager.newSearchRequest("1", query)
        for name, value in (self._controls | controls | {"end": depth - 1}).items():
            request.setControl(name, str(value))
        self._manager.runSearchRequest(request)
        found = self._pt.java.cast("org.terrier.querying.Request", request).getResultSet()
        size = min(found.getResultSize(), depth)
        return found.getDocids()[:size], found.getScores()[:size]
