"""Which of a call's options would have no effect."""

from collections.abc import Sequence

from lexsieve.core.settings import declared
from lexsieve.core.unused import Unused, unless
from lexsieve.corpus.corpus import unused_for_stores
from lexsieve.data.layout import TopicLayout
from lexsieve.engines.registry import EngineChoice
from lexsieve.engines.settings import Analysis
from lexsieve.experiment.grid import Cell
from lexsieve.experiment.study import Study
from lexsieve.rewriting.terms import Analyser
from lexsieve.rewriting.unused import unused_without


def unused_in_study(study: Study, cells: Sequence[Cell], judged: bool) -> Unused:
    needed = {kind for cell in cells for kind in cell.rewriter.needs}
    unused = unused_for_stores(study.documents) | unused_without(needed)
    for name in (
        *declared(TopicLayout),
        *declared(EngineChoice),
    ):  # the topics and the index use these too
        unused.pop(name, None)
    has_reduced = any(cell.rewriter.expression.is_reduced() for cell in cells)
    has_text = not all(cell.engine.is_weighted or cell.is_live for cell in cells)
    has_feedback = any(cell.engine.extension for cell in cells)
    # A team's analysers stand in the place of ours, but for the variants that count or weigh terms.
    uses_our_analysis = Analyser in needed or not all(
        cell.engine.has_own_analysis for cell in cells
    )
    return {
        **unless(
            uses_our_analysis, "when the OpenSearch mapping sets the analysers", *declared(Analysis)
        ),
        **unless(not study.from_index, "with --from-index", "doc_format", "leave_out", "id_field"),
        **unused,
        **unless(not study.dataset, "with --dataset", "doc_format", "leave_out", "id_field"),
        **unless(study.topics or study.qrels or not study.dataset, "with --dataset", "encoding"),
        **unless(study.topics, "without --topics", "topic_columns"),
        **unless(study.qrels, "without --qrels", "qrels_columns"),
        **unless(
            judged, "without --qrels", "min_grade", "tolerance", "min_saving", "restrict_qrels"
        ),
        **unless(has_reduced, "unless a variant keeps only some categories", "controls"),
        **unless(has_text, "on stored weights or a live index", "k1", "b", "mu", "store_positions"),
        **unless(has_text or has_feedback, "on stored weights or a live index", "model"),
        **unless(not study.compare_topic_fields, "with --compare-topic-fields", "topic_fields"),
    }
