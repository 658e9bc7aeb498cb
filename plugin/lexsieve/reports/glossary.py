"""What each measure and column means, for a reader who has met none of them."""

from collections.abc import Sequence

from ir_measures import Measure

from lexsieve.evaluation.measures import direction

# In these, {top} stands for the results that the measure looks at.
MEASURES = {
    "AP": "Average precision, from 0 to 1: how near to the top all the relevant documents come.",
    "P": "Precision: the share of {top} that is relevant.",
    "R": "Recall: the share of the relevant documents that are among {top}.",
    "nDCG": "Normalised discounted gain, from 0 to 1: how near the order of {top} is to the best one.",
    "RR": "Reciprocal rank: 1 if the first result is relevant, ½ if the second is the first to be, and so on.",
    "Success": "The share of the queries that have a relevant document among {top}.",
    "Rprec": "Precision among as many results as there are relevant documents.",
    "Bpref": "How often a relevant document comes before one that was judged not relevant.",
    "Judged": "The share of {top} that anyone has judged.",
    "DFI": "Distance From Ideal: how many times further down than necessary the relevant documents come. 1 is ideal.",
    "LevelP": "Precision averaged over ten levels of recall. Finding less can raise it, so it picks no winner.",
    "LevelR": "The recall that is reached at the ten levels of LevelP.",
    "Kept": "The share of the baseline's top ten that is still in the top ten.",
}
BRIEFLY = {
    "AP": "average precision",
    "P": "precision",
    "R": "recall",
    "nDCG": "ranking quality",
    "DFI": "distance from ideal",
}
POSTING = "A posting is an index's entry for one term in one document."
COLUMNS = {
    "words": "The words that were given to the search engine.",
    "% words": "The words as a share of the full text's, or else of the baseline's.",
    "bytes": "The size of the index.",
    "% bytes": "The size of the index as a share of the full text's, or else of the baseline's.",
    "postings": POSTING,
    "postings B": f"The bytes of the index that postings take. {POSTING}",
    "stored B": "The bytes of the index that stored text takes.",
    "hits": "The mean number of documents that a query retrieved.",
    "no hits": "The share of the searches that found nothing.",
    "lost": "The queries that have hits in the baseline, and none in this run.",
    "index s": "The seconds that indexing took.",
    "p50 ms": "The median time of a query, in milliseconds.",
    "p95 ms": "The time within which 95% of the queries were answered.",
    "DFI median": "The DFI of the middle query, which a few bad queries cannot move.",
    "best alone": "The queries on which this run has a better DFI than all the others.",
    "best shared": "The queries on which this run shares the best DFI with another.",
    "change": "The run's mean minus the baseline's.",
    "95% interval": "The plausible changes, for this run alone. The p and the verdict are stricter, "
    "as they allow for how many runs were tried.",
    "wins": "The queries on which the run is better than the baseline.",
    "ties": "The queries on which the run equals the baseline.",
    "losses": "The queries on which the run is worse than the baseline.",
    "wins–losses": "The collections on which the run is better than the baseline, and worse.",
    "p": "How often chance alone would give a change this large. Below 0.05, the change counts as real.",
    "verdict": "Whether the run is shown to lose at most what is tolerated (as good, or better), to lose more (worse), "
    "or neither (can't tell). A loss can be real, and yet too near the limit to tell.",
    "mean": "The mean over the collections, each of which weighs the same.",
    "unjudged in the top ten": "The share of the top ten that nobody judged. These count as not relevant. "
    "A high share is usual, and matters most where it is higher than the baseline's.",
    "new in the top ten": "The share of the top ten that the baseline's top ten lacks.",
    "empty documents": "The documents of which the variant kept no word.",
}


def measure_meaning(measure: Measure) -> str:
    cutoff = measure.params.get("cutoff")
    top = f"the first {cutoff:,} results" if cutoff else "the results"
    meaning = MEASURES.get(str(measure.NAME), "A measure of trec_eval or ir_measures.").format(
        top=top
    )
    return f"{meaning} {'Higher' if direction(measure) > 0 else 'Lower'} is better."


def meanings(measures: Sequence[Measure]) -> dict[str, str]:
    """Give the meaning of each heading that a table with these measures can have."""
    return COLUMNS | {str(measure): measure_meaning(measure) for measure in measures}


def key_line(measures: Sequence[Measure]) -> str:
    """Spell out, in one line, those of the measures that have a short name."""
    names = dict.fromkeys(measure.NAME for measure in measures if measure.NAME in BRIEFLY)
    return "; ".join(f"{name}: {BRIEFLY[name]}" for name in names)
