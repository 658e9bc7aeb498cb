"""The half of the Lucene engine that runs inside the JVM process."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from jpype import JClass, JFloat

from lexsieve.core.arrays import Array
from lexsieve.core.errors import unknown
from lexsieve.core.scratch import scratch_folder
from lexsieve.core.timing import seconds_after_first
from lexsieve.engines.jvm.bridge import (
    HeapKeeper,
    field_reader,
    for_each_row,
    method,
    start_java,
    strings,
)
from lexsieve.engines.lucene.engine import Lucene
from lexsieve.engines.weights import LONGEST_POSTING

CONTENTS, ID = "contents", "id"  # Anserini's names
DESCRIPTORS = "descriptors"
BUFFER_MB = 96
SIMILARITIES = {
    "bm25": "BM25Similarity",
    "qld": "LMDirichletSimilarity",
    "tfidf": "ClassicSimilarity",
}
LUCENE = "org.apache.lucene."


def lucene(name: str) -> Any:
    """Look up a Java class by its name under `org.apache.lucene`."""
    return JClass(LUCENE + name)


class LuceneHost:
    """Builds and searches Lucene indexes with one analyser, using the classes in Anserini's `jar`."""

    def __init__(
        self, jar: str, stemmer: str, stopwords: Sequence[str] | None, language: str | None
    ) -> None:
        start_java([jar])
        self._analyzer = (
            _language_analyzer(language) if language else _english_analyzer(stemmer, stopwords)
        )
        self._heap = HeapKeeper()
        self._weights_analyzer = _weights_analyzer()
        self._writers: dict[str, tuple[Any, bool]] = {}
        self._documents, self._scores = (
            field_reader(LUCENE + "search.ScoreDoc", name) for name in ("doc", "score")
        )
        lucene("search.IndexSearcher").setMaxClauseCount(1 << 30)
        self._warm_up()

    def _warm_up(self) -> None:
        """Build and search a tiny index, so that one thread loads every class.

        JPype can crash if two threads first meet a class at once.
        """
        with scratch_folder() as scratch:
            folder = str(scratch)
            self.create(folder, False)
            for descriptors in ([], ["a"]):
                self.add(folder, ["1"], ["lexsieve"], descriptors)
            self.finish(folder)
            for model, parameters in Lucene.models.items():
                self.search(folder, ["", *self.terms("lexsieve")], 1, model, parameters)
            self.terms("")

    def create(self, folder: str, is_weighted: bool) -> None:
        """Open a new index in `folder`, for `add` and then `finish`.

        The contents of a weighted one are terms that have been analysed, each with its weight.
        """
        whitespace = lucene("analysis.core.WhitespaceAnalyzer")()
        by_field = JClass("java.util.Map").of(DESCRIPTORS, whitespace)
        per_field_analyzer = lucene("analysis.miscellaneous.PerFieldAnalyzerWrapper")
        of_contents = self._weights_analyzer if is_weighted else self._analyzer
        analyzer = per_field_analyzer(of_contents, by_field)
        config = lucene("index.IndexWriterConfig")(analyzer)
        config.setRAMBufferSizeMB(BUFFER_MB).setUseCompoundFile(False)
        # This policy merges only neighbours, so a document's number stays its position.
        policy = lucene("index.LogByteSizeMergePolicy")()
        policy.setNoCFSRatio(0.0)
        config.setMergePolicy(policy).setMergeScheduler(lucene("index.SerialMergeScheduler")())
        self._writers[folder] = lucene("index.IndexWriter")(_directory(folder), config), is_weighted

    def add(
        self, folder: str, ids: Sequence[str], contents: Sequence[str], descriptors: Sequence[str]
    ) -> None:
        """Add a batch of documents, with the fields that Anserini gives them."""
        writer, is_weighted = self._writers[folder]
        # One Document is refilled for each row.
        unstored = lucene("document.FieldType")()
        unstored.setIndexOptions(lucene("index.IndexOptions").DOCS_AND_FREQS)
        unstored.setOmitNorms(is_weighted)  # weights allow for length already
        stored_id = lucene("document.StringField")(ID, "", lucene("document.Field$Store").YES)
        sortable_id = lucene("document.BinaryDocValuesField")(ID, lucene("util.BytesRef")())
        text = lucene("document.Field")(CONTENTS, "", unstored)
        document = JClass("java.util.ArrayList")([stored_id, sortable_id, text])

        set_string = method(LUCENE + "document.Field", "setStringValue", "java.lang.String")
        to_bytes = method(LUCENE + "util.BytesRef", "new", "java.lang.CharSequence")
        set_bytes = method(LUCENE + "document.Field", "setBytesValue", LUCENE + "util.BytesRef")
        handles = JClass("java.lang.invoke.MethodHandles")
        set_sortable_id = handles.filterReturnValue(to_bytes, set_bytes.bindTo(sortable_id))
        add_document = method(LUCENE + "index.IndexWriter", "addDocument", "java.lang.Iterable")
        names = strings(ids)
        steps = [
            (set_string.bindTo(stored_id), names),
            (set_sortable_id, names),
            (set_string.bindTo(text), strings(contents)),
        ]
        if descriptors:
            field = lucene("document.Field")(DESCRIPTORS, "", unstored)
            document.add(field)
            steps.append((set_string.bindTo(field), strings(descriptors)))
        for_each_row(steps, then=add_document.bindTo(writer).bindTo(document))
        self._heap.tidy()

    def finish(self, folder: str) -> int:
        """Merge to one segment, and return the number of postings."""
        writer, _ = self._writers.pop(folder)
        with writer:
            writer.forceMerge(1)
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
        generator = JClass("io.anserini.search.query.BagOfWordsQueryGenerator")()
        with lucene("index.DirectoryReader").open(_directory(folder)) as reader:
            searcher = lucene("search.IndexSearcher")(reader)
            similarity = lucene(f"search.similarities.{SIMILARITIES[model]}")
            searcher.setSimilarity(similarity(*map(JFloat, parameters.values())))
            for query in queries:
                bag_of_words = generator.buildQuery(CONTENTS, self._analyzer, query)
                hits = searcher.search(bag_of_words, depth).scoreDocs
                documents, scores = self._documents(hits), self._scores(hits)
                yield documents.astype(np.int32), scores.astype(np.float32)
        self._heap.tidy()

    def terms(self, text: str) -> list[str]:
        """Analyse a text into the terms that would be indexed."""
        terms = JClass("io.anserini.analysis.AnalyzerUtils").analyze(self._analyzer, text)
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
    analyzer = JClass("io.anserini.analysis.DefaultEnglishAnalyzer")
    if stemmer == "none":
        return analyzer.newNonStemmingInstance(stop_set)
    return analyzer.newStemmingInstance(stemmer, stop_set)


def _language_analyzer(language: str) -> Any:
    analyzers = JClass("io.anserini.analysis.AnalyzerMap")
    if not analyzers.analyzerMap.containsKey(language):
        raise unknown("language", language, sorted(map(str, analyzers.analyzerMap.keySet())))
    return analyzers.getLanguageSpecificAnalyzer(language)
