"""The half of the Lucene engine that runs inside the JVM process."""

import threading
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from jpype import JClass

from lexsieve.core.arrays import Array
from lexsieve.core.errors import unknown
from lexsieve.core.scratch import scratch_folder
from lexsieve.core.timing import seconds_after_first
from lexsieve.engines.jvm.bridge import HeapKeeper, start_java
from lexsieve.engines.lucene.classes import CONTENTS, DESCRIPTORS, ID, RAW_JSON, anserini, lucene
from lexsieve.engines.lucene.engine import Lucene
from lexsieve.engines.lucene.ranking import Ranker
from lexsieve.engines.lucene.writing import Writer
from lexsieve.engines.models import PLACEHOLDER, POSITIONS, RM3, VECTORS, parts_of
from lexsieve.engines.weights import LONGEST_POSTING


class LuceneHost:
    """Builds and searches Lucene indexes with one analyser, using the classes in Anserini's `jar`."""

    def __init__(
        self, jar: str, stemmer: str, stopwords: Sequence[str] | None, language: str | None
    ) -> None:
        start_java([jar])
        self._analyzer = (
            _language_analyzer(language) if language else _english_analyzer(stemmer, stopwords)
        )
        self._is_english = not language
        self._heap = HeapKeeper()
        self._weights_analyzer = _weights_analyzer()
        self._writers: dict[str, Writer] = {}
        lucene("search.IndexSearcher").setMaxClauseCount(1 << 30)
        self._warm_up([model for model in Lucene.models if parts_of(model)[1] != RM3])
        self._knows_rm3, self._meeting_rm3 = False, threading.RLock()

    def _warm_up(self, models: Iterable[str]) -> None:
        """Build a tiny index and search it with these models, so that one thread loads every class.

        JPype can crash if two threads first meet a class at once.
        """
        with scratch_folder() as scratch:
            folder, text = str(scratch), f"lexsieve {PLACEHOLDER} sieve"
            self.create(folder, False, [POSITIONS, VECTORS])
            self.add(folder, ["1"], [text], ["a"], ["{}"])
            self.finish(folder)
            for model in models:
                self.search(folder, ["", text], 1, model, Lucene.models[model])
            self.terms(text)

    def _meet_rm3(self) -> None:
        """Load RM3's classes when they are first needed, as that takes a third of a second."""
        with self._meeting_rm3:
            if not self._knows_rm3:
                self._knows_rm3 = True
                self._warm_up(["bm25+rm3"])

    def create(self, folder: str, is_weighted: bool, structures: Collection[str]) -> None:
        """Open a new index in `folder`, for `add` and then `finish`.

        The contents of a weighted one are terms that have been analysed, each with its weight.
        """
        analyzer = self._weights_analyzer if is_weighted else self._analyzer
        self._writers[folder] = Writer(_directory(folder), analyzer, is_weighted, structures)

    def add(self, folder: str, *columns: Sequence[str]) -> None:
        """Add a batch: its ids, contents, descriptors and raw texts. The last two may be empty."""
        named = zip((ID, CONTENTS, DESCRIPTORS, RAW_JSON), columns, strict=True)
        self._writers[folder].add({name: column for name, column in named if column})
        self._heap.tidy()

    def finish(self, folder: str) -> int:
        """Close the index, and return its number of postings."""
        self._writers.pop(folder).finish()
        with lucene("index.DirectoryReader").open(_directory(folder)) as reader:
            return int(reader.getSumDocFreq(CONTENTS))

    def search(self, *arguments: Any) -> list[tuple[Array, Array]]:
        return list(self._results(*arguments))

    def query_seconds(self, *arguments: Any) -> list[float]:
        """Time each query but the first, which waits for the index to open."""
        return seconds_after_first(self._results(*arguments))

    def _results(
        self,
        folder: str,
        queries: Sequence[str],
        depth: int,
        model: str,
        parameters: Mapping[str, float],
    ) -> Iterator[tuple[Array, Array]]:
        """Yield the positions and scores of each query's best `depth` documents."""
        if parts_of(model)[1] == RM3:
            self._meet_rm3()
        with lucene("index.DirectoryReader").open(_directory(folder)) as reader:
            ranker = Ranker(reader, self._analyzer, model, parameters, self._is_english)
            for query in queries:
                yield ranker.hits(query, depth)
        self._heap.tidy()

    def terms(self, text: str) -> list[str]:
        """Analyse a text into the terms that would be indexed."""
        terms = anserini("analysis.AnalyzerUtils").analyze(self._analyzer, text)
        if not terms.size():
            return []
        joined = JClass("java.lang.String").join("\n", terms)  # one call, instead of one a term
        return str(joined).split("\n")


def _directory(folder: str) -> Any:
    return lucene("store.FSDirectory").open(JClass("java.io.File")(folder).toPath())


def _weights_analyzer() -> Any:
    builder = lucene("analysis.custom.CustomAnalyzer").builder()
    builder.withTokenizer("whitespace", ["maxTokenLen", str(LONGEST_POSTING)])
    return builder.addTokenFilter("delimitedTermFrequency", []).build()


def _english_analyzer(stemmer: str, stopwords: Sequence[str] | None) -> Any:
    stop_set = lucene("analysis.en.EnglishAnalyzer").ENGLISH_STOP_WORDS_SET
    if stopwords is not None:
        stop_set = lucene("analysis.CharArraySet")(JClass("java.util.ArrayList")(stopwords), True)
    analyzer = anserini("analysis.DefaultEnglishAnalyzer")
    if stemmer == "none":
        return analyzer.newNonStemmingInstance(stop_set)
    return analyzer.newStemmingInstance(stemmer, stop_set)


def _language_analyzer(language: str) -> Any:
    analyzers = anserini("analysis.AnalyzerMap")
    if not analyzers.analyzerMap.containsKey(language):
        raise unknown("language", language, sorted(map(str, analyzers.analyzerMap.keySet())))
    return analyzers.getLanguageSpecificAnalyzer(language)
