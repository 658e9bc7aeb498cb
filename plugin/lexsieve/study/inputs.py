"""A study's topics, judgements and documents, read and checked against each other."""

from collections.abc import Callable, Iterator
from pathlib import Path

import polars as pl

from lexsieve.core.errors import LexsieveError, some
from lexsieve.core.progress import log
from lexsieve.core.workers import Workers
from lexsieve.corpus.building import build_store
from lexsieve.corpus.store import Store, documents_of, existing_store
from lexsieve.data.document import Document
from lexsieve.data.ids import trec_id, trec_ids
from lexsieve.data.layout import Layout
from lexsieve.data.qrels import Qrels
from lexsieve.data.readers.datasets import Dataset
from lexsieve.data.readers.pairs.qrels import read_qrels
from lexsieve.data.readers.topics.reader import read_topics
from lexsieve.evaluation.matching import aligned_ids, judged_queries, possibly_judged
from lexsieve.rewriting.expression import Variant
from lexsieve.rewriting.rewritten import check_fields
from lexsieve.study.definition import Study
from lexsieve.study.enrichment import Descriptors
from lexsieve.tagging.tagger import BUILT_IN


class Inputs:
    def __init__(
        self, study: Study, variants: list[Variant], workers: int, min_topics: int
    ) -> None:
        self._study, self._variants, self._min_topics = study, variants, min_topics
        self.descriptors = Descriptors(study.descriptor_model, study.vocabulary, workers)
        if bool(study.documents) == bool(study.dataset):
            raise LexsieveError("give either documents, with --topics and --qrels, or --dataset.")
        self._dataset = dataset = Dataset(study.dataset) if study.dataset else None
        if study.topics:
            topics = read_topics(
                study.topics,
                study.topic_fields,
                study.encoding,
                study.clean_topics,
                study.topic_columns,
            )
        elif dataset:
            topics = dataset.topics(study.topic_fields, study.clean_topics)
        else:
            raise LexsieveError("a study needs topics. Give --topics.")
        self.queries, self.qrels = topics.queries, None
        if study.qrels:
            self.queries, self.qrels = judged_queries(
                topics, read_qrels(study.qrels, study.encoding, study.qrels_columns)
            )
        elif dataset and dataset.has_qrels:
            self.queries, self.qrels = judged_queries(topics, dataset.qrels())
        else:
            log.warning("Without --qrels, variants are only compared with the baseline's top tens.")
        self.own_ids: list[str] = []
        self._check_topics()

    def _check_topics(self) -> None:
        if len(self.queries) < self._min_topics:
            raise LexsieveError(
                f"{len(self.queries)} judged topics are too few: this needs {self._min_topics} or more. Judge more."
            )

    def store(self, folder: Path, workers: Workers, check_size: Callable[[Store], None]) -> Store:
        """Tag the documents, once they have passed every check. Respells `qrels` to match them."""
        study = self._study
        given = existing_store(study.documents, study.tagger)

        def check(store: Store) -> None:
            check_size(store)
            # A store that was given has passed already, or its maker insisted.
            if not (given or study.tagger) and any(map(Variant.needs_tags, self._variants)):
                store.require_english()
            self._check(store)

        if given:
            check(given)
            return given
        return build_store(self._documents(), folder, study.tagger or BUILT_IN, workers, check)

    def _check(self, store: Store) -> None:
        check_fields(self._study.rewrite_fields, store.manifest.fields)
        self.descriptors.attach(store, self._variants)
        if self._study.expect_documents not in (None, len(store)):
            raise LexsieveError(
                f"found {len(store):,} documents, not {self._study.expect_documents:,}. Check the folders."
            )
        if self.qrels:
            self.qrels = _against_collection(self.qrels, store, self._study)
            judged = set(self.qrels.topics)
            self.queries = {
                topic: query for topic, query in self.queries.items() if topic in judged
            }
            self._check_topics()
        self.own_ids = _queries_that_are_documents(self.queries, self.qrels, store)

    def _documents(self) -> Iterator[Document]:
        layout = self._study.part(Layout)
        return (
            self._dataset.documents(layout)
            if self._dataset
            else documents_of(self._study.documents, layout)
        )


def _queries_that_are_documents(
    queries: dict[str, str], qrels: Qrels | None, store: Store
) -> list[str]:
    """The topics that have the id and the text of a document, unless that is judged relevant."""
    wanted = set(queries)
    if qrels:
        wanted -= set(
            qrels.table.filter(pl.col("topic") == pl.col("doc"), pl.col("grade") > 0)["topic"]
        )
    found = []
    for entry in store.manifest.shards:
        if wanted.isdisjoint(trec_ids(pl.Series(store.catalogue(entry).ids))):
            continue
        for document in store.shard(entry).documents():
            if (name := trec_id(document.id)) in wanted:
                *_, body = document.fields.values()
                if queries[name].split() in (document.text.split(), body.split()):
                    found.append(name)
    if found:
        log.warning(
            "%d queries are documents of the collection, and do not find themselves.", len(found)
        )
    return found


def _against_collection(qrels: Qrels, store: Store, study: Study) -> Qrels:
    shards = (trec_ids(pl.Series(store.catalogue(entry).ids)) for entry in store.manifest.shards)
    present = {name for ids in shards for name in possibly_judged(ids, qrels)}
    qrels = aligned_ids(qrels, present)
    judged = qrels.table["doc"].unique(maintain_order=True).to_list()
    absent = [name for name in judged if name not in present]
    if len(absent) == len(judged):
        raise LexsieveError(
            f"no document that {qrels.source} judges is in the collection: it has {some(judged)}, and the "
            f"collection {some(store.catalogue(store.manifest.shards[0]).ids)}. Check that they belong together."
        )
    if study.restrict_qrels:
        table = qrels.table.filter(pl.col("doc").is_in(list(present))).filter(
            pl.col("grade").max().over("topic") >= study.min_grade
        )
        log.warning(
            "%d of %d topics have a relevant document in the collection.",
            table["topic"].n_unique(),
            len(qrels.topics),
        )
        return Qrels(table, qrels.source)
    if absent:
        log.warning(
            "%d of %d judged documents are not in the collection (%s). Relevant ones count as missed.",
            len(absent),
            len(judged),
            some(absent),
        )
    return qrels
