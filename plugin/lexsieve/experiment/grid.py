"""The cells of an experiment: each variant under each model and set-up of each engine."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple, Self

from lexsieve.core.errors import LexsieveError, unknown
from lexsieve.core.settings import Mark, declared
from lexsieve.data.ids import trec_id
from lexsieve.engines.base import Engine, RewrittenQuery
from lexsieve.engines.models import CROSS_VALIDATED
from lexsieve.engines.settings import Analysis
from lexsieve.evaluation.comparison import Control
from lexsieve.experiment.study import Study
from lexsieve.rewriting.expression import ALL_TEXT, Variant
from lexsieve.rewriting.operator import Operator
from lexsieve.rewriting.operators import named_operators
from lexsieve.rewriting.operators.category import FULL_TEXT
from lexsieve.rewriting.operators.key import Key
from lexsieve.rewriting.parser import parse_variant, parse_variants
from lexsieve.rewriting.rewriter import Rewriter
from lexsieve.rewriting.terms import Analyser
from lexsieve.rewriting.unused import without_unused_files


class Labels(NamedTuple):
    """The dimensions of a group of runs. Each is empty unless it varies within the study."""

    engine: str = ""
    model: str = ""
    mapping: str = ""
    template: str = ""
    topic_fields: str = ""


Setups = dict[Labels, Engine]
NO_LABELS = Labels()


@dataclass(frozen=True)
class Cell:
    """One run of the grid.

    Attributes:
        labels: What its run's name says of it, beside the variant.
        baseline: The name of the run that it is compared with, which may be its own.
        is_control: Whether it is there only as a control.
    """

    engine: Engine
    rewriter: Rewriter
    labels: Labels = NO_LABELS
    baseline: str = ""
    is_control: bool = False

    @classmethod
    def of(cls, study: Study, engine: Engine, variant: Variant) -> Self:
        """Make a cell whose Rewriter counts by this engine's analysis. It is not yet fitted."""
        analysis = engine.settings.values(Mark.SEARCH_ONLY, Mark.NOT_ANALYSIS)
        rewriter = study.part(
            Rewriter,
            variant=str(variant),
            engine=engine.name,
            engine_options={
                name: value
                for name, value in analysis.items()
                if name not in declared(Analysis) and value is not None
            },
            keep_spelling=study.keep_spelling or engine.has_own_analysis,
            query_variant=None if variant.is_live else study.query_variant_for(variant.is_weighted),
            **without_unused_files(variant),
        )
        rewriter.share([Analyser(engine)])
        return cls(engine.for_weights() if variant.is_weighted else engine, rewriter)

    def with_rewriter(self, **changes: Any) -> Self:
        """Change the settings of a Rewriter that is not yet fitted."""
        rewriter = replace(self.rewriter, **changes).share(self.rewriter.fitted.resources.values())
        return replace(self, rewriter=rewriter)

    @property
    def is_live(self) -> bool:
        return self.rewriter.expression.is_live

    @property
    def drops_words(self) -> bool:
        """Whether its variant may leave out words, as all do but a sum that has the whole text."""
        terms = self.rewriter.expression.terms
        return any(term.removes for term in terms) or not any(
            str(term.operand) in (FULL_TEXT, Key.name) for term in terms
        )

    def queries(self, asked: Collection[str]) -> list[str]:
        """Turn topics' queries into what its index expects."""
        texts = self.rewriter.transform_queries(asked, are_clean=True)
        return list(map(RewrittenQuery, texts, asked)) if self.engine.wants_rows else texts

    @property
    def group(self) -> str:
        return "/".join(filter(None, self.labels))

    @property
    def name(self) -> str:
        return self.name_of(self.rewriter.expression)

    def name_of(self, variant: Variant) -> str:
        """Give the name of a variant's run in this cell's group."""
        return _run_name(self.labels, variant)

    @property
    def place(self) -> str:
        """The path of what it would ship, which is the same under every model and topic field."""
        labels = self.labels._replace(model="", topic_fields="")
        return Path(*labels, self.rewriter.expression.file_name).as_posix()

    @property
    def index(self) -> str:
        """Its index's path. Full text also has the same index under every template."""
        variant = self.rewriter.expression
        labels = self.labels._replace(model=self.engine.index_label, topic_fields="")
        labels = labels._replace(template="") if variant == ALL_TEXT else labels
        return Path("indexes", *labels, variant.file_name).as_posix()

    @property
    def run_file(self) -> str:
        return Path("runs", self.group, f"{self.rewriter.expression.file_name}.run").as_posix()

    @property
    def folds_file(self) -> str:
        """Where a cross-validated run keeps the parameters of its folds."""
        return self.run_file.removesuffix(".run") + ".folds.json"

    @property
    def is_cross_validated(self) -> bool:
        return self.engine.extension == CROSS_VALIDATED

    def tag(self, collection: str) -> str:
        """Name it in its run file, with its engine and model whether or not those vary."""
        model = self.labels.model or self.engine.settings.model or self.engine.model
        labels = self.labels._replace(engine=self.engine.name, model=model)
        return trec_id("/".join(filter(None, [collection, *labels, str(self.rewriter.expression)])))

    def controls(self) -> list[Control]:
        return [
            Control(operator.name, operator.control_meaning, list(map(self.name_of, variants)))
            for operator, variants in _controls_of(self.rewriter.expression).items()
        ]


def cells_of(study: Study, setups: Setups, judged: bool) -> tuple[list[Cell], dict[str, str]]:
    """List a study's cells, group by group, and say by name why any others cannot run.

    Each group's baseline comes first, and controls last. A team's later set-ups are compared with
    its first: each one's baseline, or without judgements all of its runs, as their scores are then
    shares of one run's top tens.
    """
    cells: list[Cell] = []
    not_run: dict[str, str] = {}
    firsts: dict[Labels, str] = {}
    for labels, engine in setups.items():
        # Another mapping cannot change the live index, so that is searched under the first only.
        elsewhere = {cell.labels._replace(mapping=labels.mapping) for cell in cells if cell.is_live}
        variants = _variants_on(engine, study, has_live=labels in elsewhere)
        obstacles = _obstacles(engine, list(variants))
        not_run |= {_run_name(labels, variant): why for variant, why in obstacles.items()}
        group = [
            replace(Cell.of(study, engine, variant), labels=labels, is_control=is_control)
            for variant, is_control in variants.items()
            if variant not in obstacles
        ]
        for cell in group:
            first = firsts.setdefault(labels._replace(mapping="", template=""), cell.name)
            is_across = cell is group[0] or not judged
            cells.append(replace(cell, baseline=first if is_across else group[0].name))
    asked = (variant for variant in variants_of(study) if variant.is_live)
    if (live := next(asked, None)) and not study.from_index:
        raise LexsieveError(
            f"{live} stands for an existing OpenSearch index. Name the index with --from-index."
        )
    if not_run and not cells:
        name, why = next(iter(not_run.items()))
        raise LexsieveError(f"{name} cannot run: {why}. Choose another variant, model or engine.")
    return _against_one_run(cells, study.baseline or ""), not_run


def _against_one_run(cells: list[Cell], baseline: str) -> list[Cell]:
    """Where the baseline is a whole run's name, such as bm25/FT, compare all cells with that run."""
    group, _, variant = baseline.rpartition("/")
    if not group:
        return cells
    name = f"{group}/{parse_variant(variant)}"
    if name not in (names := [cell.name for cell in cells]):
        raise unknown("baseline", baseline, names)
    own_group_first = sorted(cells, key=lambda cell: cell.group != group)
    return [replace(cell, baseline=name) for cell in own_group_first]


def _variants_on(engine: Engine, study: Study, has_live: bool) -> dict[Variant, bool]:
    """List an engine's variants, each with whether it is only a control."""
    asked, controls = variants_of(study), []
    for variant in asked if study.controls else ():
        controls += [each for variants in _controls_of(variant).values() for each in variants]
    return {
        variant: variant not in asked
        for variant in asked + controls
        if not variant.is_live or (engine.wants_rows and not has_live)
    }


def _obstacles(engine: Engine, variants: Sequence[Variant]) -> dict[Variant, str]:
    """Say why any of a group's variants cannot run. None can if the first, its baseline, cannot."""
    why = engine.against_weights()
    found = {variant: why for variant in variants if why and variant.is_weighted}
    if variants and variants[0] in found:
        return dict.fromkeys(variants, f"the baseline, {variants[0]}, cannot run there") | found
    return found


def _run_name(labels: Labels, variant: Variant) -> str:
    return "/".join(filter(None, [*labels, str(variant)]))


def setups_of(engines: Sequence[Engine], topic_forms: Iterable[str]) -> Setups:
    """Give the engine of each group of runs, under the labels of the dimensions that vary."""
    kinds = {engine.name for engine in engines}
    setups = {}
    for engine in engines:
        name = engine.name if len(kinds) > 1 else ""
        model = (engine.settings.model or engine.model) if len(engines) > len(kinds) else ""
        for (labels, setup), form in product(engine.setups().items(), topic_forms):
            setups[Labels(name, model, *labels)._replace(topic_fields=form)] = setup
    return setups


def variants_of(study: Study) -> list[Variant]:
    """List the variants that a study asks for, baseline first."""
    first = [parse_variant(study.baseline.rpartition("/")[2])] if study.baseline else []
    return list(dict.fromkeys(first + parse_variants(study.variants)))


def _controls_of(variant: Variant) -> dict[type[Operator], list[Variant]]:
    """Give the other ways to a variant's size. One that is not a reduction has none."""
    operators = named_operators().values() if variant.is_reduced() else ()
    return {each: parse_variants(texts) for each in operators if (texts := each.controls(variant))}
