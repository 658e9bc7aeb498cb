"""RAND and PRUNE: some of a document's terms, up to a number of postings."""

import numpy as np
import polars as pl

from lexsieve.core.arrays import Array
from lexsieve.core.spelling import key_of
from lexsieve.corpus.shard import TaggedShard
from lexsieve.rewriting.context import Context
from lexsieve.rewriting.expression import Sample
from lexsieve.tagging.features import scramble


def budgets(share: float, least: int, postings: Array, luck: Array) -> Array:
    """By document. Rounding goes by `luck`, from 0 to 1, so that the total comes out right."""
    return np.maximum(np.floor(share * postings + luck), least)


def merit_of(
    tf: Array, idf: Array, burstiness: Array, place: Array, powers: tuple[float, float, float]
) -> Array:
    """PRUNE's order. With powers of 1, 0 and 0 it is tf·idf."""
    return tf * idf ** powers[0] * burstiness ** powers[1] / (5.0 + place) ** powers[2]


def sampled(
    sample: Sample,
    shard: TaggedShard,
    terms: pl.DataFrame,
    weights: Array,
    model: Array,
    context: Context,
) -> Array:
    """The mask of the words to keep.

    `weights` says how often each token is on offer, and `model` masks the tokens whose postings are
    to be matched, or taken a share of. A chosen term keeps all its occurrences.
    """
    words = np.flatnonzero(shard.is_word)
    token = words[terms["word"].to_numpy()]
    seeds = np.array([key_of(name) for name in shard.catalogue.ids], np.uint64)
    postings = np.bincount(
        terms.filter(model[token]).unique(["document", "term"])["document"], minlength=len(seeds)
    )
    share = sample.size if isinstance(sample.size, float) else 1
    allowed = budgets(share, sample.least, postings, (seeds >> np.uint64(11)) / 2**53)

    offered = terms.with_columns(token=token, tf=weights[token]).filter(pl.col("tf") > 0)
    groups = offered.group_by("document", "group", "term").agg(
        pl.col("tf").sum(), pl.col("place").min()
    )
    document, group, term, tf, place = (column.to_numpy() for column in groups)
    if sample.kind == "RAND":
        merit = (
            scramble(seeds[document], group, np.full(len(group), sample.seed, np.uint64)) / 2**64
        )
    else:
        merit = merit_of(
            tf, *context.statistics().of_terms(term), place, (sample.idf, sample.burst, sample.lead)
        )
    ranked = (
        groups.with_columns(merit=merit, allowed=allowed[document])
        .with_columns(pl.col("merit").mean().over("document", "group").round(9))
        .sort("document", "merit", "group", "term", descending=[False, True, False, False])
        .with_columns(spent=pl.struct("document", "term").is_first_distinct().cum_sum())
        .with_columns(pl.col("spent") - pl.col("spent").min().over("document") + 1)
    )
    # A word whose two terms straddle the line is taken half of the time.
    chosen = ranked.group_by("document", "group").agg(
        pl.col("spent").mean(), pl.col("allowed").first()
    )
    chosen = chosen.filter(pl.col("spent") <= pl.col("allowed") + 0.5 * (pl.col("group") // 2 % 2))
    kept = np.zeros(len(weights), bool)
    kept[offered.join(chosen, ["document", "group"], "semi")["token"].to_numpy()] = True
    return kept
