"""Says where a study's scores are optimistic, because its settings were learnt from its topics."""

from collections.abc import Sequence

from lexsieve.experiment.grid import Cell
from lexsieve.experiment.study import Study
from lexsieve.experiment.topic_set import TopicSet
from lexsieve.rewriting.key_model import Weigher


def fitted_note(study: Study, cells: Sequence[Cell], topics: TopicSet) -> str:
    """Give the sentence that says so, or nothing if no topic was seen."""
    if study.fitted and not study.key_model:  # its k1, b and queries hold for every run
        names = ", ".join(cell.name for cell in cells)
        return (
            f"Tuned: {names} ran with the k1, b and query weights that tune chose. "
            "On the topics that it chose them by, the scores are optimistic."
        )
    weighted = [cell for cell in cells if Weigher in cell.rewriter.needs]
    if not weighted or not topics.qrels:
        return ""
    seen = weighted[0].rewriter.resource(Weigher).model.count_seen(topics.queries.values())
    return (
        f"Fitted: the weights of {', '.join(cell.name for cell in weighted)} were learnt from "
        f"{seen:,} of these {len(topics.queries):,} topics, so their scores are optimistic."
        if seen
        else ""
    )
