"""Inside the JVM process: writes an index with the fields that Anserini gives a document."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from jpype import JClass

from lexsieve.engines.jvm.bridge import for_each_row, method, strings
from lexsieve.engines.lucene.classes import CONTENTS, DESCRIPTORS, ID, LUCENE, RAW_JSON, lucene
from lexsieve.engines.models import PLACEHOLDER, POSITIONS, VECTORS

BUFFER_MB = 96
FIELD, TOKEN_STREAM, STRING = (
    LUCENE + "document.Field",
    LUCENE + "analysis.TokenStream",
    "java.lang.String",
)


class Writer:
    """Writes one new index, in which a document's number is its position."""

    def __init__(
        self, directory: Any, analyzer: Any, is_weighted: bool, structures: Collection[str]
    ) -> None:
        self._analyzer, self._is_weighted, self._structures = analyzer, is_weighted, structures
        whitespace = lucene("analysis.core.WhitespaceAnalyzer")()
        by_field = JClass("java.util.Map").of(DESCRIPTORS, whitespace)
        per_field = lucene("analysis.miscellaneous.PerFieldAnalyzerWrapper")(analyzer, by_field)
        config = lucene("index.IndexWriterConfig")(per_field)
        config.setRAMBufferSizeMB(BUFFER_MB).setUseCompoundFile(False)
        policy = lucene("index.LogByteSizeMergePolicy")()  # which merges only neighbours
        policy.setNoCFSRatio(0.0)
        config.setMergePolicy(policy).setMergeScheduler(lucene("index.SerialMergeScheduler")())
        self._writer = lucene("index.IndexWriter")(directory, config)

    def add(self, columns: Mapping[str, Sequence[str]]) -> None:
        """Add a batch of documents, given as a column for each field. One Document is refilled."""
        fields = {name: self._field(name) for name in columns}
        set_string = method(FIELD, "setStringValue", STRING)
        setters = {name: set_string.bindTo(field) for name, field in fields.items()}
        if POSITIONS in self._structures:
            setters[CONTENTS] = self._set_tokens_with_gaps(fields[CONTENTS])
        texts = {name: strings(column) for name, column in columns.items()}
        steps = [(setters[name], texts[name]) for name in columns]

        sortable_id = lucene("document.BinaryDocValuesField")(ID, lucene("util.BytesRef")())
        to_bytes = method(LUCENE + "util.BytesRef", "new", "java.lang.CharSequence")
        set_bytes = method(FIELD, "setBytesValue", LUCENE + "util.BytesRef")
        steps.append((_chain(to_bytes, set_bytes.bindTo(sortable_id)), texts[ID]))

        document = JClass("java.util.ArrayList")([sortable_id, *fields.values()])
        add_document = method(LUCENE + "index.IndexWriter", "addDocument", "java.lang.Iterable")
        for_each_row(steps, then=add_document.bindTo(self._writer).bindTo(document))

    def finish(self) -> None:
        """Merge the index to one segment, and close it."""
        with self._writer as writer:
            writer.forceMerge(1)

    def _field(self, name: str) -> Any:
        if name == ID:
            return lucene("document.StringField")(ID, "", lucene("document.Field$Store").YES)
        if name == RAW_JSON:
            return lucene("document.StoredField")(RAW_JSON, "")
        kind, options = lucene("document.FieldType")(), lucene("index.IndexOptions")
        kind.setIndexOptions(options.DOCS_AND_FREQS)
        kind.setOmitNorms(self._is_weighted)  # weights allow for length already
        kind.setStoreTermVectors(name == CONTENTS and VECTORS in self._structures)
        if name == CONTENTS and POSITIONS in self._structures:
            kind.setIndexOptions(options.DOCS_AND_FREQS_AND_POSITIONS)
            no_tokens = lucene("analysis.core.KeywordTokenizer")()
            return lucene("document.Field")(name, no_tokens, kind)
        return lucene("document.Field")(name, "", kind)

    def _set_tokens_with_gaps(self, field: Any) -> Any:
        """Make the handle that analyses a text into `field`, and leaves a gap for each placeholder."""
        analyse = method(LUCENE + "analysis.Analyzer", "tokenStream", STRING, STRING)
        new_filter = method(
            LUCENE + "analysis.StopFilter", "new", TOKEN_STREAM, LUCENE + "analysis.CharArraySet"
        )
        placeholders = lucene("analysis.StopFilter").makeStopSet(PLACEHOLDER)
        return _chain(
            analyse.bindTo(self._analyzer).bindTo(CONTENTS),
            JClass("java.lang.invoke.MethodHandles").insertArguments(new_filter, 1, placeholders),
            method(FIELD, "setTokenStream", TOKEN_STREAM).bindTo(field),
        )


def _chain(first: Any, *others: Any) -> Any:
    """Make the handle that gives each handle's result to the next."""
    for following in others:
        wanted = first.type().changeReturnType(following.type().parameterType(0))
        first = JClass("java.lang.invoke.MethodHandles").filterReturnValue(
            first.asType(wanted), following
        )
    return first
