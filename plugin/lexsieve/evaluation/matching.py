"""Lines topics and documents up with the judgements, and says what it did."""

from collections.abc import Collection, Iterable
from dataclasses import replace

import polars as pl

from lexsieve.core.errors import LexsieveError, some
from lexsieve.core.progress import log
from lexsieve.data.ids import id_of_query, match_ids, match_topics
from lexsieve.data.qrels import Qrels
from lexsieve.data.topics import Topics


def judged_queries(topics: Topics, qrels: Qrels, needs_all: bool = False) -> tuple[Topics, Qrels]:
    """The topics that have judgements, under the judgements' ids, and those judgements.

    With `needs_all`, for a limit on the traffic with no hits, to leave out any is refused.
    """
    queries, judged = topics.queries, qrels.topics
    if topics.smart and _counts_by_position(queries, judged):
        log.warning("Numbered the %d topics by position, as %s does.", len(queries), qrels.source)
        queries = dict(zip(sorted(judged, key=int), queries.values(), strict=True))
    qrels = _with_ids_for_texts(qrels, queries)
    judged = qrels.topics
    names = match_topics(queries, judged)
    if not names:
        raise LexsieveError(
            f"{topics.source} and {qrels.source} share no topic id: the topics have "
            f"{some(queries)}, the judgements {some(judged)}. Check that the files belong together, or name the ids' "
            "columns with --topic-columns and --qrels-columns."
        )
    if len(names) < len(judged):
        log.warning(
            "Left out %d judged topic(s) that %s lacks.", len(judged) - len(names), topics.source
        )
    if len(names) < len(queries):
        _report_unjudged(topics, len(queries) - len(names), names, needs_all)
    renamed = {names[name]: query for name, query in queries.items() if name in names}
    counts = {names[name]: count for name, count in topics.counts.items() if name in names}
    return replace(topics, queries=renamed, counts=counts), qrels.of_topics(list(renamed))


def _report_unjudged(topics: Topics, count: int, judged: Collection[str], needs_all: bool) -> None:
    """A query with no hits has nothing to judge, so those are the likeliest to be left out."""
    if needs_all:
        raise LexsieveError(
            f"--max-no-hits would miss the {count:,} queries that have no judgements. "
            "Use --max-no-hits in a separate command, without --qrels."
        )
    if len(set(topics.counts.values())) > 1:
        left_out = sum(asked for name, asked in topics.counts.items() if name not in judged)
        message = "%d queries, with %.1f%% of the traffic, have no judgements and are left out."
        log.warning(message, count, 100 * left_out / sum(topics.counts.values()))


def _with_ids_for_texts(qrels: Qrels, queries: dict[str, str]) -> Qrels:
    """Give the topics' ids to judgements that name a query by its text, as a search team's do."""
    judged = qrels.topics
    texts = qrels.known_by_text if match_ids(queries, judged) else judged
    if not texts:
        return qrels
    by_text = {id_of_query(query): name for name, query in reversed(queries.items())}
    names = {text: by_text[text] for text in texts if text in by_text}
    return qrels.renamed("topic", names).without_repeats()


def _counts_by_position(queries: Collection[str], judged: Collection[str]) -> bool:
    own, theirs = ({name.lstrip("0") for name in names} for names in (queries, judged))
    positions = {str(number + 1) for number in range(len(queries))}
    return len(queries) == len(judged) and theirs == positions and own != positions


def possibly_judged(ids: pl.Series, qrels: Qrels) -> pl.Series:
    """The ids that are a judged document's, give or take leading zeros."""
    judged = qrels.table["doc"].str.strip_chars_start("0")
    return ids.filter(ids.str.strip_chars_start("0").is_in(judged.implode())).unique()


def aligned_ids(qrels: Qrels, ids: Iterable[str]) -> Qrels:
    """The judgements with each document's id spelt as in `ids`. Unchanged, they are the same object."""
    names = match_ids(qrels.table["doc"].unique(), ids)
    if changed := sum(old != new for old, new in names.items()):
        log.warning(
            "Matched %d document id(s) of %s by ignoring leading zeros.", changed, qrels.source
        )
    return qrels.renamed("doc", names)
