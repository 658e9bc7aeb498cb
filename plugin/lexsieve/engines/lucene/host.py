"""The half of the Lucene engine that runs inside the JVM process."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from jpype import JClass, JFloat

from lexsieve.core.arrays import Array
from lexsieve.core.errors import unknown
from lexsieve.core.scratch import scratch_folder
from lexsieve.engines.jvm.bridge import (
    HeapKeeper,
    field_reader,
    for_each_row,
    method,
    start_java,
    strings,
)
from lexsieve.engines.lucene.engine import Lucene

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
    return JClass(LUCENE + name)


class LuceneHost:
    def __init__(
        self, jar: str, stemmer: str, stopwords: Sequence[str] | None, language: str | None
    ) -> None:
        start_java([jar])
        self._analyzer = (
            _language_analyzer(language) if language else _english_analyzer(stemmer, stopwords)
        )
        self._heap = HeapKeeper()
        self._writers: dict[str, Any] = {}
        self._documents, self._scores = (
            field_reader(LUCENE + "search.ScoreDoc", name) for name in ("doc", "score")
        )
        lucene("search.IndexSearcher").setMaxClauseCount(1 << 30)
        self._warm_up()

    def _warm_up(self) -> None:
        """JPype can crash if two threads first meet a class at once, so one thread meets them all."""
        with scratch_folder() as scratch:
            folder = str(scratch)
            self.create(folder)
            for descriptors in ([], ["a"]):
                self.add(folder, ["1"], ["lexsieve"], descriptors)
            self.finish(folder)
            for model, parameters in Lucene.models.items():
                self.search(folder, ["", *self.terms("lexsieve")], 1, model, parameters)
            self.terms("")

    def create(self, folder: str) -> None:
        as_written = JClass("java.util.Map").of(
            DESCRIPTORS, lucene("analysis.core.WhitespaceAnalyzer")()
        )
        analyzer = lucene("analysis.miscellaneous.PerFieldAnalyzerWrapper")(
            self._analyzer, as_written
        )
        config = lucene("index.IndexWriterConfig")(analyzer)
        config.setRAMBufferSizeMB(BUFFER_MB).setUseCompoundFile(False)
        # This policy merges only neighbours, so a document's number stays its position.
        policy = lucene("index.LogByteSizeMergePolicy")()
        policy.setNoCFSRatio(0.0)
        config.setMergePolicy(policy).setMergeScheduler(lucene("index.SerialMergeScheduler")())
        self._writers[folder] = lucene("index.IndexWriter")(_directory(folder), config)

    def add(
        self, folder: str, ids: Sequence[str], contents: Sequence[str], descriptors: Sequence[str]
    ) -> None:
        """One Document is filled again and again, with the fields that Anserini gives it."""
        unstored = lucene("document.FieldType")()
        unstored.setIndexOptions(lucene("index.IndexOptions").DOCS_AND_FREQS)
        stored_id = lucene("document.StringField")(ID, "", lucene("document.Field$Store").YES)
        sortable_id = lucene("document.BinaryDocValuesField")(ID, lucene("util.BytesRef")())
        text = lucene("document.Field")(CONTENTS, "", unstored)
        document = JClass("java.util.ArrayList")([stored_id, sortable_id, text])

        set_string = method(LUCENE + "document.Field", "setStringValue", "java.lang.String")
        set_bytes = JClass("java.lang.invoke.MethodHandles").filterReturnValue(
            method(LUCENE + "util.BytesRef", "new", "java.lang.CharSequence"),
            method(LUCENE + "document.Field", "setBytesValue", LUCENE + "util.BytesRef").bindTo(
                sortable_id
            ),
        )
        add_document = method(LUCENE + "index.IndexWriter", "addDocument", "java.lang.Iterable")
        names = strings(ids)
        steps = [
            (set_string.bindTo(stored_id), names),
            (set_bytes, names),
            (set_string.bindTo(text), strings(contents)),
        ]
        if descriptors:
            document.add(field := lucene("document.Field")(DESCRIPTORS, "", unstored))
            steps.append((set_string.bindTo(field), strings(descriptors)))
        for_each_row(steps, then=add_document.bindTo(self._writers[folder]).bindTo(document))
        self._heap.tidy()

    def finish(self, folder: str) -> int:
        """Merge to one segment, and return the number of postings."""
        with self._writers.pop(folder) as writer:
            writer.forceMerge(1)
        with lucene("index.DirectoryReader").open(_directory(folder)) as reader:
            return int(reader.getSumDocFreq(CONTENTS))

    def search(
        self,
        folder: str,
        queries: Sequence[str],
        depth: int,
        model: str,
        parameters: Mapping[str, float],
    ) -> list[tuple[Array, Array]]:
        generator = JClass("io.anserini.search.query.BagOfWordsQueryGenerator")()
        results = []
        with lucene("index.DirectoryReader").open(_directory(folder)) as reader:
            searcher = lucene("search.IndexSearcher")(reader)
            similarity = lucene(f"search.similarities.{SIMILARITIES[model]}")
            searcher.setSimilarity(similarity(*map(JFloat, parameters.values())))
            for query in queries:
                hits = searcher.search(
                    generator.buildQuery(CONTENTS, self._analyzer, query), depth
                ).scoreDocs
                results.append(
                    (self._documents(hits).astype(np.int32), self._scores(hits).astype(np.float32))
                )
        self._heap.tidy()
        return results

    def terms(self, text: str) -> list[str]:
        terms = JClass("io.anserini.analysis.AnalyzerUtils").analyze(self._analyzer, text)
        return str(JClass("java.lang.String").join("\n", terms)).split("\n") if terms.size() else []


def _directory(folder: str) -> Any:
    return lucene("store.FSDirectory").open(JClass("java.io.File")(folder).toPath())


def _english_analyzer(stemmer: str, stopwords: Sequence[str] | None) -> Any:
    stop_set = lucene("analysis.en.EnglishAnalyzer").ENGLISH_STOP_WORDS_SET
    if stopwords is not None:
        stop_set = lucene("analysis.CharArraySet")(JClass("java.util.ArrayList")(stopwords), True)
    analyzer = JClass("io.anserini.analysis.DefaultEnglishAnalyzer")
    return (
        analyzer.newNonStemmingInstance(stop_set)
        if stemmer == "none"
        else analyzer.newStemmingInstance(stemmer, stop_set)
    )


def _language_analyzer(language: str) -> Any:
    analyzers = JClass("io.anserini.analysis.AnalyzerMap")
    if not analyzers.analyzerMap.containsKey(language):
        raise unknown("language", language, sorted(map(str, analyzers.analyzerMap.keySet())))
    return analyzers.getLanguageSpecificAnalyzer(language)
