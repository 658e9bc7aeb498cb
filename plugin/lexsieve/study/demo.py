"""The study of the sample collection that comes with lexsieve."""

from pathlib import Path
from typing import Any

from lexsieve.core.progress import log
from lexsieve.evaluation.comparison import Comparison
from lexsieve.study.run import run


def sample_study() -> Path:
    """A wheel carries the sample inside the package; a checkout has it at the top."""
    package = Path(__file__).parents[1]
    root = package / "sample" if (package / "sample").is_dir() else package.parents[1]
    return root / "indexes" / "sample.toml"


def demo(**settings: Any) -> Comparison:
    """Takes the settings of `run`."""
    log.warning("The sample is model-written and model-labelled: it only shows how the tool works.")
    return run(sample_study(), **settings)
