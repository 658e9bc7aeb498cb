"""A study's topics and judgements, lined up with each other and with the documents."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import polars as pl

from lexsieve.core.arrays import Array
from lexsieve.core.errors import LexsieveError, some
from lexsieve.core.progress import log
from lexsieve.corpus.store import Store
from lexsieve.data.ids import trec_id, trec_ids
from lexsieve.data.layout import TopicLayout
from lexsieve.data.qrels import Qrels
from lexsieve.data.readers.datasets import Dataset
from lexsieve.data.readers.pairs.qrels import read_qrels
from lexsieve.data.readers.topics.reader import read_topics
from lexsieve.data.topics import Topics
from lexsieve.evaluation.matching import aligned_ids, judged_queries, possibly_judged
from lexsieve.evaluation.statistics import traffic
from lexsieve.experiment.study import Study


@dataclass(frozen=True)
class TopicSet:
    queries: dict[str, str]  # by topic
    qrels: Qrels | None
    own_ids: tuple[str, ...] = ()  # the topics that are documents, and must not find themselves
    counts: dict[str, float] = field(default_factory=dict)  # how often each was asked
    forms: dict[str, dict[str, str]] = field(
        default_factory=dict
    )  # queries, by their fields' label

    @classmethod
    def of(cls, study: Study, dataset: Dataset | None) -> Self:
        """Read the topics, keeping those that have judgements if any do."""
        forms = {
            label: _read(study, dataset, fields) for label, fields in study.topic_forms.items()
        }
        topics, *others = forms.values()
        if any(list(other.queries) != list(topics.queries) for other in others):
            raise LexsieveError(
                "--compare-topic-fields needs the same topics under each field. Give each topic an id."
            )
        qrels = None
        if study.qrels:
            qrels = read_qrels(study.qrels, study.encoding, study.qrels_columns)
        elif dataset and dataset.has_qrels:
            qrels = dataset.qrels()
        if qrels:
            needs_all = study.max_no_hits is not None
            judged = {
                label: judged_queries(each, qrels, needs_all) for label, each in forms.items()
            }
            forms = {label: own for label, (own, _) in judged.items()}
            topics, qrels = next(iter(judged.values()))
        else:
            log.warning(
                "Without --qrels, variants are only compared with the baseline's top ten hits."
            )
        by_label = {label: each.queries for label, each in forms.items()}
        return cls(topics.queries, qrels, counts=topics.counts, forms=by_label)

    def under(self, label: str) -> Self:
        """Give the same topics with the queries of other fields."""
        return replace(self, queries={topic: self.forms[label][topic] for topic in self.queries})

    @property
    def weights(self) -> Array | None:
        return traffic(self.queries, self.counts)

    def matched_to(self, store: Store, study: Study) -> Self:
        """Spell the judged ids as the documents do, and find the queries that are documents."""
        matched = self
        if self.qrels:
            qrels = _against_collection(self.qrels, store, study)
            judged = set(qrels.topics)
            queries = {topic: query for topic, query in self.queries.items() if topic in judged}
            if not queries:
                raise LexsieveError(
                    "--restrict-qrels leaves no topic. Check that the judgements are this collection's."
                )
            matched = replace(self, queries=queries, qrels=qrels)
        return replace(matched, own_ids=tuple(matched._queries_that_are_documents(store)))

    def _queries_that_are_documents(self, store: Store) -> list[str]:
        """Find the topics that have the id and the text of a document, unless that is judged relevant."""
        wanted = set(self.queries)
        if self.qrels:
            is_own_answer = (pl.col("topic") == pl.col("doc")) & (pl.col("grade") > 0)
            wanted -= set(self.qrels.table.filter(is_own_answer)["topic"])
        found = []
        for entry in store.manifest.shards:
            if wanted.isdisjoint(trec_ids(pl.Series(store.catalogue(entry).ids))):
                continue
            for document in store.shard(entry).documents():
                if (name := trec_id(document.id)) in wanted:
                    *_, body = document.fields.values()
                    if self.queries[name].split() in (document.text.split(), body.split()):
                        found.append(name)
        if found:
            log.warning(
                "%d queries are documents of the collection, and are excluded from their own results.",
                len(found),
            )
        return found


def _read(study: Study, dataset: Dataset | None, fields: Sequence[str]) -> Topics:
    if study.topics:
        return read_topics(study.topics, **study.part(TopicLayout, topic_fields=fields).values())
    if dataset:
        return dataset.topics(fields, study.clean_topics)
    raise LexsieveError("a study needs topics. Give --topics.")


def _against_collection(qrels: Qrels, store: Store, study: Study) -> Qrels:
    shards = (trec_ids(pl.Series(store.catalogue(entry).ids)) for entry in store.manifest.shards)
    present = {name for ids in shards for name in possibly_judged(ids, qrels)}
    qrels = aligned_ids(qrels, present)
    judged = qrels.table["doc"].unique(maintain_order=True).to_list()
    absent = [name for name in judged if name not in present]
    if len(absent) == len(judged):
        raise LexsieveError(
            f"no document that {qrels.source} judges is in the collection: the judgements have {some(judged)}, and the "
            f"collection {some(store.catalogue(store.manifest.shards[0]).ids)}. Check that the files belong together."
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
            "%d of %d judged documents are not in the collection (%s). Missing relevant documents count as missed.",
            len(absent),
            len(judged),
            some(absent),
        )
    return qrels
