"""A whole study: tag once, then index, search and score each variant."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from lexsieve.core.inputs import FilePath
from lexsieve.core.workers import Workers
from lexsieve.study.definition import DEFAULT_OUT, Study, study_of
from lexsieve.study.engines import started

if TYPE_CHECKING:
    from lexsieve.evaluation.comparison import Comparison

FITTED = "Fitted: these settings were chosen on these very topics, so the score is optimistic."


def run(
    documents: FilePath | list[FilePath] | Study | None = None,
    *,
    out: FilePath = DEFAULT_OUT,
    workers: Workers = None,
    pdf: bool = False,
    **settings: Any,
) -> "Comparison":
    """Run a study, and write its runs, indexes and report to `out`.

    `documents` are files, folders or a tagged store, or else a Study or a `.toml` study file, which
    `settings` then override. The settings are the fields of Study.
    """
    study = study_of(documents, settings)
    with started(study) as engines:
        from lexsieve.study.setup import prepared  # slow to import, so Java starts meanwhile

        with prepared(study, engines, Path(out), workers, settings) as setup:
            scored = setup.bench.score_all(setup.trials)
            return setup.report(scored, study, pdf, FITTED if study.fitted else "")
