"""An experiment from its checks to its saved study: what `run` and `tune` share."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from lexsieve.core.errors import LexsieveError
from lexsieve.core.inputs import paths_in
from lexsieve.core.locks import locked
from lexsieve.core.manifest import fingerprint
from lexsieve.core.settings import Given
from lexsieve.core.unused import refuse_unused
from lexsieve.core.workers import Workers
from lexsieve.corpus.corpus import Corpus
from lexsieve.data.readers.datasets import Dataset
from lexsieve.engines.base import Engine
from lexsieve.evaluation.comparison import Comparison
from lexsieve.evaluation.decision import USUAL_DEPTH, Decision, Unjudged
from lexsieve.evaluation.evaluator import TOP, Evaluator, Scored
from lexsieve.evaluation.gate import check_gate_has_rival
from lexsieve.evaluation.grades import check_grades
from lexsieve.experiment.agreement import agreements
from lexsieve.experiment.costs import score_with_costs
from lexsieve.experiment.cross_validation import MIN_TOPICS
from lexsieve.experiment.documents import check_corpus, open_corpus
from lexsieve.experiment.fitted import fitted_note
from lexsieve.experiment.grid import Cell, cells_of, setups_of, variants_of
from lexsieve.experiment.output import Output
from lexsieve.experiment.placement import check_apart
from lexsieve.experiment.rewriters import REWRITERS, save_rewriters
from lexsieve.experiment.runner import Runner
from lexsieve.experiment.saved_study import check_keeps_fitted, save_study
from lexsieve.experiment.shipping import (
    as_shipped,
    causes,
    ship_files,
    with_setups,
    write_shipments,
)
from lexsieve.experiment.stale import remove_stale
from lexsieve.experiment.study import Study
from lexsieve.experiment.team import ROWS, default_text_fields, live_index, row_log
from lexsieve.experiment.topic_set import TopicSet
from lexsieve.experiment.unused import unused_in_study
from lexsieve.rewriting.expression import Variant
from lexsieve.rewriting.operators.category import FULL_TEXT
from lexsieve.rewriting.resource import Cache
from lexsieve.rewriting.rewriter import Rewriter

Limits = Callable[[Corpus, TopicSet], None]  # raises for input that is too small or too large


@dataclass(frozen=True)
class Result:
    """A finished experiment, with all that its report needs."""

    comparison: Comparison
    study: Study  # as it was saved
    cells: list[Cell]
    corpus: Corpus
    output: Output


@dataclass(frozen=True)
class Experiment:
    """A study whose input has passed every check, whose documents are tagged, and whose cells are fitted."""

    study: Study
    decision: Decision
    corpus: Corpus
    topics: TopicSet
    engines: list[Engine]
    cells: list[Cell]
    output: Output
    runner: Runner
    cache: Cache
    not_run: dict[str, str]  # the cells that cannot run, each with the reason

    def cell(self, variant: Variant, **changes: Any) -> Cell:
        """Make one more fitted cell on the first engine, with any changes to the study."""
        cell = Cell.of(replace(self.study, **changes), self.engines[0], variant)
        cell.rewriter.fit(self.corpus, cache=self.cache)
        return cell

    def queries_under(self, query_variant: str, queries: Iterable[str]) -> list[str]:
        """Rewrite some of the topics' queries by this expression."""
        rewriter = Rewriter(
            FULL_TEXT,
            query_variant=query_variant,
            tagger=self.corpus.tagger,
            keep_spelling=self.study.keep_spelling,
        )
        return rewriter.transform_queries(queries, are_clean=True)

    def finish(self, scored: dict[str, Scored], fitted: str = "") -> Result:
        """Compare the runs, and save the study and its Rewriters. `fitted` is any note on optimism."""
        queries, qrels = self.topics.queries, self.topics.qrels
        controlled = self.cells if self.study.controls else []
        comparison = Comparison(
            scored,
            list(queries),
            self.decision,
            queries,
            only_relevant_judged=qrels is not None and qrels.are_all_relevant,
            controls={cell.name: own for cell in controlled if (own := cell.controls())},
            control_runs=frozenset(cell.name for cell in self.cells if cell.is_control),
            note=" ".join(filter(None, [fitted, *causes(self.cells)])),
            weights=self.topics.weights,
            agreements=agreements(self.cells, self.output.folder, list(queries)),
            not_run=self.not_run,
            is_fitted=bool(fitted),
        )
        rewriting = [cell for cell in self.cells if not cell.is_live]
        save_rewriters(rewriting, self.output)
        write_shipments(rewriting, self.output)
        saved = save_study(self.study, self.corpus, self.topics, self.output)
        return Result(comparison, saved, rewriting, self.corpus, self.output)


@contextmanager
def run_study(
    study: Study, given: Given, engines: list[Engine], out: Path, workers: Workers, name: str = ""
) -> Iterator[Result]:
    """Score every cell of a study. Its folder is held until the block ends.

    `name` is that of its collection, where there are others.
    """
    setups = len(engines) * max(len(study.mapping), 1) * max(len(study.query_template), 1)
    check_gate_has_rival(study, setups * len(variants_of(study)))
    check_keeps_fitted(study, out)
    with prepared(study, given, engines, out, workers) as experiment:
        runner, cells, topics = experiment.runner, experiment.cells, experiment.topics
        runner.collection = name
        scored = (
            score_with_costs(runner, cells, topics) if study.latency else runner.score_all(cells)
        )
        yield experiment.finish(scored, fitted_note(study, cells, topics))


@contextmanager
def prepared(
    study: Study,
    given: Given,
    engines: list[Engine],
    out: Path,
    workers: Workers,
    also_writes: Sequence[str] = (),
    check_limits: Limits = lambda corpus, topics: None,
    also_reads: Sequence[str] = (),
) -> Iterator[Experiment]:
    """Check a study, quickest checks first, then tag it and fit its cells.

    `given` has the settings that the caller gave, as opposed to a study file. The folder is held
    until the block ends.
    """
    if sum(map(bool, (study.documents, study.dataset, study.from_index))) != 1:
        raise LexsieveError(
            "give either documents, with --topics and --qrels, or --dataset, or --from-index."
        )
    setups = setups_of(engines, study.topic_forms)
    set_up = list(setups.values())
    as_read = replace(
        study, text_fields=study.text_fields or default_text_fields(set_up, study.rewrite_fields)
    )
    dataset = Dataset(study.dataset) if study.dataset else None
    topics = TopicSet.of(study, dataset)
    decision = _decision(study, topics)
    cells, not_run = cells_of(as_read, setups, decision.judged)
    _check_folds(cells, topics)
    refuse_unused(given, unused_in_study(study, cells, decision.judged))
    live = live_index(set_up)
    wants_rows = any(engine.wants_rows for engine in set_up)
    # Whole rows need no text. Any field that they lack is named when the template is checked.
    may_lack_text = wants_rows and not study.text_fields
    corpus = open_corpus(as_read, dataset or (live and live.rows()), cells, workers, may_lack_text)
    if corpus.store is None:
        check_apart(out, paths_in(study.documents))

    with locked(out):
        output = Output(out, [*paths_in(study.topics), *paths_in(study.qrels), *also_reads])
        own = [*also_writes, *(path for cell in cells for path in _files_of(cell))]
        own += [ROWS] if wants_rows else []
        output.check_free([*own, *(f"{REWRITERS}/{cell.place}" for cell in cells)])
        with row_log(out) as rows:
            with (rows.watching(corpus) if wants_rows else corpus).storing(out / "store") as corpus:
                check_corpus(study, cells, corpus)
                topics = topics.matched_to(corpus.stored(), study)
                check_limits(corpus, topics)
                cells = with_setups(cells, corpus.stored().manifest.fields, rows.examples)
            rows_key = rows.save(output) if wants_rows else ""
        output.setting = _setting(study, decision, set_up, corpus, topics, rows_key)
        remove_stale(output, corpus.stored().key, own, engines)
        cache = Cache(out / REWRITERS)
        for cell in cells:
            cell.rewriter.fit(corpus, cache=cache)
        cells = [
            as_shipped(cell, corpus.stored().manifest.fields, output, rows_key) for cell in cells
        ]
        runner = Runner(corpus, topics, decision, output)
        yield Experiment(
            study, decision, corpus, topics, engines, cells, output, runner, cache, not_run
        )


def _files_of(cell: Cell) -> list[str]:
    folds = [cell.folds_file] if cell.is_cross_validated else []
    return [cell.index, cell.run_file, *folds, *ship_files(cell)]


def _check_folds(cells: Sequence[Cell], topics: TopicSet) -> None:
    judged = len(topics.queries) if topics.qrels else 0
    if judged < MIN_TOPICS and any(cell.is_cross_validated for cell in cells):
        raise LexsieveError(
            f"cross-validation needs {MIN_TOPICS} judged topics, and there are {judged}. "
            "Judge more topics, or choose another --model."
        )


def _decision(study: Study, topics: TopicSet) -> Decision:
    """Without judgements only the top ten is compared, so no more is fetched by default."""
    if not topics.qrels:
        decision: Decision = study.part(Unjudged, depth=study.depth or TOP)
        decision.check()
        return decision
    decision = study.part(Decision, depth=study.depth or USUAL_DEPTH)
    decision.check()
    check_grades(topics.qrels, decision.computed, decision.min_grade)
    # Making an Evaluator refuses any measure that cannot be computed.
    Evaluator(topics.qrels, list(topics.queries), decision.computed, decision.min_grade)
    return decision


def _setting(
    study: Study,
    decision: Decision,
    engines: list[Engine],
    corpus: Corpus,
    topics: TopicSet,
    rows_key: str,
) -> str:
    """Give a key for all that the runs of one study have in common."""
    shared = (
        corpus.stored().key,
        topics.queries,
        topics.forms,
        decision.depth,
        study.rewrite_fields,
        study.keep_spelling,
    )
    if study.fitted:  # the runs of its cross-validation belong to it, whatever their parameters
        return fingerprint(shared)
    searching = [(each.name, each.index_settings(), each.search_settings()) for each in engines]
    return fingerprint(shared, searching, study.query_variant, rows_key)
