"""Lines topics and documents up with the judgements, and says what it did."""

from collections.abc import Collection, Iterable

import polars as pl

from lexsieve.core.errors import LexsieveError, some
from lexsieve.core.progress import log
from lexsieve.formats.ids import match_ids
from lexsieve.formats.qrels import Qrels
from lexsieve.formats.topics import Topics, id_of_query


def judged_queries(topics: Topics, qrels: Qrels) -> tuple[dict[str, str], Qrels]:
    """The queries that have judgements, under the judgements' ids, and those judgements."""
    queries, judged = topics.queries, qrels.topics
    if topics.smart and _counts_by_position(queries, judged):
        log.warning("Numbered the %d topics by position, as %s does.", len(queries), qrels.source)
        queries = dict(zip(sorted(judged, key=int), queries.values(), strict=True))
    names = match_ids(queries, judged)
    if not names:  # a search team's judgements may name each query by its text
        by_text = {id_of_query(query): name for name, query in reversed(queries.items())}
        qrels = qrels.renamed("topic", {text: by_text[text] for text in judged if text in by_text})
        names = match_ids(queries, qrels.topics)
    if not names:
        raise LexsieveError(
            f"{topics.source} and {qrels.source} share no topic id: one has {some(queries)}, "
            f"the other {some(judged)}. Check that they belong together."
        )
    if len(names) < len(judged):
        log.warning(
            "Left out %d judged topic(s) that %s lacks.", len(judged) - len(names), topics.source
        )
    renamed = {names[name]: query for name, query in queries.items() if name in names}
    return renamed, qrels.of_topics(list(renamed))


def _counts_by_position(queries: Collection[str], judged: Collection[str]) -> bool:
    own, theirs = ({name.lstrip("0") for name in names} for names in (queries, judged))
    positions = {str(number + 1) for number in range(len(queries))}
    return len(queries) == len(judged) and theirs == positions and own != positions


def possibly_judged(ids: pl.Series, qrels: Qrels) -> pl.Series:
    """The ids that are a judged document's, give or take leading zeros."""
    judged = qrels.table["doc"].str.strip_chars_start("0")
    return ids.filter(ids.str.strip_chars_start("0").is_in(judged.implode())).unique()


def respelt(qrels: Qrels, ids: Iterable[str]) -> Qrels:
    """The judgements with each document's id spelt as in `ids`. Unchanged, they are the same object."""
    names = match_ids(qrels.table["doc"].unique(), ids)
    if changed := sum(old != new for old, new in names.items()):
        log.warning(
            "Matched %d document id(s) of %s by ignoring leading zeros.", changed, qrels.source
        )
    return qrels.renamed("doc", names)
