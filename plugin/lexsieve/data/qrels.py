"""Judgements: one grade for each judged pair of topic and document."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import polars as pl

from lexsieve.core.errors import InputError, excerpt

SCHEMA = {"topic": pl.String(), "doc": pl.String(), "grade": pl.Float64()}


@dataclass(frozen=True)
class Qrels:
    """Relevance judgements, with what messages call their source."""

    table: pl.DataFrame  # topic, doc, grade
    source: str = "the judgements"
    known_by_text: frozenset[str] = frozenset()  # the topics whose id was made from their query

    @property
    def topics(self) -> list[str]:
        return self.table["topic"].unique(maintain_order=True).to_list()

    @property
    def are_all_relevant(self) -> bool:
        return bool((self.table["grade"] > 0).all())

    def to_trec(self) -> str:
        """Write the judgements as `topic 0 doc grade`, which `read_qrels` reads back.

        A header is added where bare lines would be misread: for topics that are known by their
        text or look like a comment, and for a lone document 0, which looks like CACM's layout.
        """
        grade = pl.col("grade").cast(pl.String).str.strip_suffix(".0")
        table = self.table.select("topic", pl.lit(0).alias("iteration"), "doc", grade)
        are_queries = self.known_by_text.issuperset(self.topics)
        looks_like_other_text = table["topic"].str.contains(r'^[#"{\[]').any()
        if are_queries or looks_like_other_text or (table["doc"] == "0").all():
            return table.rename({"topic": "query"} if are_queries else {}).write_csv(separator="\t")
        return table.write_csv(separator=" ", include_header=False, quote_style="never")

    def renamed(self, column: str, names: Mapping[str, str]) -> Self:
        """Replace ids in the column `topic` or `doc`."""
        changed = {old: new for old, new in names.items() if old != new}
        if not changed:
            return self
        return replace(self, table=self.table.with_columns(pl.col(column).replace(changed)))

    def of_topics(self, topics: Sequence[str]) -> Self:
        """Keep the judgements of these topics."""
        return replace(self, table=self.table.filter(pl.col("topic").is_in(list(topics))))

    def without_repeats(self) -> Self:
        """Count a repeated judgement once, and refuse two grades for one pair."""
        table = self.table.unique(maintain_order=True)
        conflicts = table.filter(pl.struct("topic", "doc").is_duplicated())
        for topic, doc, _ in conflicts.head(1).iter_rows():
            pair = f"document {excerpt(doc)} and topic {excerpt(topic)}"
            raise InputError(self.source, None, f"two grades for {pair}. Keep one grade.")
        return replace(self, table=table)
