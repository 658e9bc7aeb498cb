"""The cells of an experiment: each variant on each set-up of each engine."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

from lexsieve.core.errors import LexsieveError
from lexsieve.core.settings import Mark, declared
from lexsieve.engines.base import Engine, RewrittenQuery
from lexsieve.engines.settings import Analysis
from lexsieve.evaluation.comparison import Control
from lexsieve.experiment.study import DEFAULT_VARIANTS, Study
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
    mapping: str = ""
    template: str = ""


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
        return f"{self.group}/{variant}".lstrip("/")

    @property
    def place(self) -> str:
        """Its path inside each of the output's folders."""
        return Path(self.group, self.rewriter.expression.file_name).as_posix()

    @property
    def index(self) -> str:
        """Its index's path. Full text has the same index under every template."""
        variant = self.rewriter.expression
        labels = self.labels._replace(template="") if variant == ALL_TEXT else self.labels
        return Path("indexes", *labels, variant.file_name).as_posix()

    @property
    def run_file(self) -> str:
        return f"runs/{self.place}.run"

    def controls(self) -> list[Control]:
        return [
            Control(operator.name, operator.control_meaning, list(map(self.name_of, variants)))
            for operator, variants in _controls_of(self.rewriter.expression).items()
        ]


def cells_of(study: Study, setups: Setups, judged: bool) -> list[Cell]:
    """List a study's cells, group by group. Each group's baseline comes first, and controls last.

    An engine's later set-ups are compared with its first: each one's baseline, or without
    judgements all of its runs, as their scores are then shares of one run's top tens.
    """
    cells: list[Cell] = []
    firsts: dict[str, str] = {}
    for labels, engine in setups.items():
        # Another mapping cannot change the live index, so that is searched once for each template.
        has_live = any(cell.is_live and cell.labels.template == labels.template for cell in cells)
        variants = _variants_on(engine, study, has_live)
        group = [
            replace(Cell.of(study, engine, variant), labels=labels, is_control=is_control)
            for variant, is_control in variants.items()
        ]
        for cell in group:
            first = firsts.setdefault(engine.name, cell.name)
            is_across = cell is group[0] or not judged
            cells.append(replace(cell, baseline=first if is_across else group[0].name))
    asked = (variant for variant in variants_of(study) if variant.is_live)
    if (live := next(asked, None)) and not study.from_index:
        raise LexsieveError(f"{live} is a team's own index. Name it with --from-index.")
    return cells


def _variants_on(engine: Engine, study: Study, has_live: bool) -> dict[Variant, bool]:
    """List an engine's variants, each with whether it is only a control.

    The default study leaves out the weighted variants where an engine cannot take them.
    """
    asked, controls = variants_of(study), []
    for variant in asked if study.controls else ():
        controls += [each for variants in _controls_of(variant).values() for each in variants]
    return {
        variant: variant not in asked
        for variant in asked + controls
        if engine.weights_model or not variant.is_weighted or study.variants != DEFAULT_VARIANTS
        if not variant.is_live or (engine.wants_rows and not has_live)
    }


def setups_of(engines: Sequence[Engine]) -> Setups:
    """Give each set-up of each engine under its labels. An engine's name is one only among several."""
    return {
        Labels(engine.name if len(engines) > 1 else "", *labels): setup
        for engine in engines
        for labels, setup in engine.setups().items()
    }


def variants_of(study: Study) -> list[Variant]:
    """List the variants that a study asks for, baseline first."""
    first = [parse_variant(study.baseline)] if study.baseline else []
    return list(dict.fromkeys(first + parse_variants(study.variants)))


def _controls_of(variant: Variant) -> dict[type[Operator], list[Variant]]:
    """Give the other ways to a variant's size. One that is not a reduction has none."""
    operators = named_operators().values() if variant.is_reduced() else ()
    return {each: parse_variants(texts) for each in operators if (texts := each.controls(variant))}
