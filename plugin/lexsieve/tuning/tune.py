"""Learns a variant's weights, and saves the study that they make."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from lexsieve.core.atomic import DRAFT_PREFIX
from lexsieve.core.errors import LexsieveError
from lexsieve.core.progress import log
from lexsieve.core.scratch import claimed
from lexsieve.core.settings import Given
from lexsieve.core.unused import refuse_unused, unless
from lexsieve.core.workers import Workers
from lexsieve.engines.base import Engine
from lexsieve.experiment.experiment import Result, prepared
from lexsieve.experiment.study import Study
from lexsieve.rewriting.operators.category import FULL_TEXT
from lexsieve.tuning.settings import Tuning
from lexsieve.tuning.space import expression
from lexsieve.tuning.tuner import FOLDS, RUN_FILES, Tuner, check_limits

NOTE = f"Cross-validated over {FOLDS} folds of topics. The baseline is FT with k1 and b tuned in the same way."


@contextmanager
def tune_study(
    study: Study, tuning: Tuning, given: Given, engines: list[Engine], out: Path, workers: Workers
) -> Iterator[Result]:
    """Cross-validate the tuning of a study. Its folder is held until the block ends."""
    _check(study, tuning, given)
    study = replace(
        study, variants=FULL_TEXT, baseline=None, controls=False, query_variant=None, fitted=True
    )
    with prepared(
        study, given, engines, out, workers, [*RUN_FILES.values()], check_limits
    ) as experiment:
        with claimed(out, DRAFT_PREFIX) as scratch:
            scored, chosen, variant = Tuner(experiment, tuning).cross_validate(scratch)
        queries = expression(chosen.query)
        log.info(
            "Refitted on all topics: %s, queries %s, k1 %g, b %g.",
            variant,
            queries,
            chosen.k1,
            chosen.b,
        )
        fitted = replace(
            study, variants=str(variant), query_variant=queries, k1=chosen.k1, b=chosen.b
        )
        experiment = replace(experiment, study=fitted)
        result = replace(experiment, cells=[experiment.cell(variant)]).finish(scored, NOTE)
        # Without a budget, size is not the question.
        comparison = replace(result.comparison, has_verdict=tuning.max_size is not None)
        yield replace(result, comparison=comparison)


def _check(study: Study, tuning: Tuning, given: Given) -> None:
    engines, model = [name.lower() for name in study.engine], (study.model or "bm25").lower()
    if engines != ["lucene"] or model != "bm25":
        raise LexsieveError("tune fits Lucene's BM25. Take engine and model out of the study file.")
    unused = {
        **unless(tuning.max_size, "without --max-size", "tolerance", "min_saving"),
        **dict.fromkeys(
            ["baseline", "descriptor_model"], "in tune, which chooses its own variants"
        ),
    }
    refuse_unused(given, unused)
