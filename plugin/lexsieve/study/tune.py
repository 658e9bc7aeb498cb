"""The public call that learns a variant's weights."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from lexsieve.core.atomic import DRAFT_PREFIX
from lexsieve.core.errors import LexsieveError
from lexsieve.core.inputs import FilePath
from lexsieve.core.progress import log
from lexsieve.core.scratch import claimed
from lexsieve.core.unused import refuse_unused, unless
from lexsieve.core.workers import Workers
from lexsieve.evaluation.comparison import Comparison
from lexsieve.study.definition import DEFAULT_OUT, Study, study_of
from lexsieve.study.engines import started
from lexsieve.study.setup import prepared
from lexsieve.study.tuner import FOLDS, MIN_TOPICS, Tuner, check_limits
from lexsieve.tuning.settings import expression

CHOSEN = {"variants", "baseline", "controls", "query_variant", "k1", "b", "descriptor_model"}


def tune(
    documents: FilePath | list[FilePath] | Study | None = None,
    *,
    max_size: float | None = None,
    documents_only: bool = False,
    out: FilePath = DEFAULT_OUT,
    workers: Workers = None,
    pdf: bool = False,
    **settings: Any,
) -> Comparison:
    """The runs `baseline` and `tuned`, in which each topic is ranked by settings chosen without it.

    `out/study.toml` gets the settings refitted on all topics. The other settings are those of `run`.
    """
    if max_size is not None and not 0.02 <= max_size <= 1:
        raise LexsieveError(
            f"--max-size is a share of FT's postings from 0.02 to 1, not {max_size:g}."
        )
    if fixed := sorted(settings.keys() & CHOSEN):
        raise LexsieveError(f"tune chooses {fixed[0]} itself. Leave that setting out.")
    study = replace(
        study_of(documents, settings),
        variants=("FT",),
        baseline=None,
        controls=False,
        query_variant=None,
        fitted=False,
    )
    engines, model = [name.lower() for name in study.engine], (study.model or "bm25").lower()
    if engines != ["lucene"] or model != "bm25":
        raise LexsieveError("tune fits Lucene's BM25. Leave out --engine and --model.")
    refuse_unused(settings, unless(max_size, "without --max-size", "tolerance", "min_saving"))
    if not (study.qrels or study.dataset):
        raise LexsieveError("tune needs judgements. Give --qrels.")
    with (
        started(study) as lucene,
        prepared(
            study, lucene, Path(out), workers, settings, MIN_TOPICS, check_limits, tunes=True
        ) as setup,
    ):
        setup.plan.has_verdict = max_size is not None  # without a budget, size is not the question
        tuner = Tuner(setup, study, max_size, documents_only)
        with claimed(Path(out), DRAFT_PREFIX) as scratch:
            scored, chosen, trial = tuner.cross_validate(scratch)
        fitted = replace(
            study,
            variants=(str(trial.variant),),
            query_variant=expression(chosen.query),
            k1=chosen.k1,
            b=chosen.b,
            fitted=True,
        )
        log.info(
            "Refitted on all topics: %s, queries %s, k1 %g, b %g.",
            trial.variant,
            fitted.query_variant,
            chosen.k1,
            chosen.b,
        )
        note = f"Cross-validated over {FOLDS} folds of topics. The baseline is FT with k1 and b tuned in the same way."
        return replace(setup, trials=[trial]).report(scored, fitted, pdf, note)
