"""Says where a study's scores are optimistic, because its settings were learnt from its topics."""

from collections.abc import Sequence

from lexsieve.experiment.grid import Cell
from lexsieve.experiment.study import Study
from lexsieve.experiment.topic_set import TopicSet
from lexsieve.rewriting.key_model import Weigher
from lexsieve.rewriting.rewriter import Rewriter


def fitted_note(study: Study, cells: Sequence[Cell], topics: TopicSet) -> str:
    """Give the sentence that says so, or nothing if no topic was seen."""
    if study.fitted and not study.key_model:  # its k1, b and queries hold for every run
        return (
            f"Tuned: {', '.join(cell.name for cell in cells)} ran with the k1, b and query weights that tune chose. "
            "On the topics that it chose them by, the scores are optimistic."
        )
    weighted = [cell for cell in cells if Weigher in cell.rewriter.needs]
    names = list(dict.fromkeys(str(cell.rewriter.expression) for cell in weighted))
    return seen_note(weighted[0].rewriter, names, topics) if weighted and topics.qrels else ""


def seen_note(rewriter: Rewriter, runs: Sequence[str], topics: TopicSet) -> str:
    """Say so if a Rewriter's model, on which these runs rest, has learnt from some of the topics."""
    seen = rewriter.resource(Weigher).model.count_seen(topics.queries.values())
    return (
        f"Fitted: the weights of {', '.join(runs)} were learnt from {seen:,} of these "
        f"{len(topics.queries):,} topics, so their scores are optimistic."
        if seen
        else ""
    )
