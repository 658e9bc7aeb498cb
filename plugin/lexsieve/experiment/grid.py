"""The cells of an experiment: each variant on each engine."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from lexsieve.core.settings import Mark, declared
from lexsieve.engines.base import Engine
from lexsieve.engines.settings import Analysis
from lexsieve.evaluation.comparison import Control
from lexsieve.experiment.study import DEFAULT_VARIANTS, Study
from lexsieve.rewriting.expression import Variant
from lexsieve.rewriting.operator import Operator
from lexsieve.rewriting.operators import named_operators
from lexsieve.rewriting.parser import parse_variant, parse_variants
from lexsieve.rewriting.rewriter import Rewriter
from lexsieve.rewriting.terms import Analyser
from lexsieve.rewriting.unused import without_unused_files


@dataclass(frozen=True)
class Cell:
    """One run of the grid."""

    engine: Engine
    rewriter: Rewriter
    group: str  # the runs of a group share a baseline
    is_control: bool = False  # and nothing more

    @classmethod
    def of(
        cls,
        study: Study,
        engine: Engine,
        variant: Variant,
        group: str = "",
        is_control: bool = False,
    ) -> Self:
        """Make a cell whose Rewriter counts by this engine's analysis. It is not yet fitted."""
        analysis = engine.settings.values(without=Mark.SEARCH_ONLY)
        rewriter = study.part(
            Rewriter,
            variant=str(variant),
            engine=engine.name,
            engine_options={
                name: value
                for name, value in analysis.items()
                if name not in declared(Analysis) and value is not None
            },
            keep_spelling=study.keep_spelling or engine.wants_text_as_written,
            query_variant=study.query_variant_for(variant.is_weighted),
            **without_unused_files(variant),
        )
        rewriter.share([Analyser(engine)])
        own_engine = engine.for_weights() if variant.is_weighted else engine
        return cls(own_engine, rewriter, group, is_control)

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
        return f"indexes/{self.place}"

    @property
    def run_file(self) -> str:
        return f"runs/{self.place}.run"

    def controls(self) -> list[Control]:
        return [
            Control(operator.name, operator.control_meaning, list(map(self.name_of, variants)))
            for operator, variants in _controls_of(self.rewriter.expression).items()
        ]


def cells_of(study: Study, engines: Sequence[Engine]) -> list[Cell]:
    """List a study's cells, engine by engine. Each engine's baseline comes first, and controls last.

    The default study leaves out the weighted variants where an engine cannot take them.
    """
    asked, controls = variants_of(study), []
    for variant in asked if study.controls else ():
        controls += [each for variants in _controls_of(variant).values() for each in variants]
    return [
        Cell.of(
            study, engine, variant, engine.name if len(engines) > 1 else "", variant not in asked
        )
        for engine in engines
        for variant in dict.fromkeys(asked + controls)
        if engine.weights_model or not variant.is_weighted or study.variants != DEFAULT_VARIANTS
    ]


def variants_of(study: Study) -> list[Variant]:
    """List the variants that a study asks for, baseline first."""
    first = [parse_variant(study.baseline)] if study.baseline else []
    return list(dict.fromkeys(first + parse_variants(study.variants)))


def _controls_of(variant: Variant) -> dict[type[Operator], list[Variant]]:
    """Give the other ways to a variant's size. One that is not a reduction has none."""
    operators = named_operators().values() if variant.is_reduced() else ()
    return {each: parse_variants(texts) for each in operators if (texts := each.controls(variant))}
