"""The descriptor models: one a file or folder, behind the base class `Scorer`.

To add a model, write a subclass of `Scorer` and name it in SCORERS.
"""

from lexsieve.descriptors.models.base import Scorer
from lexsieve.descriptors.models.ensemble.model import Ensemble
from lexsieve.descriptors.models.single_term import SingleTerm
from lexsieve.descriptors.models.term_weighting import TermWeighting

SCORERS: dict[str, type[Scorer]] = {
    "best": Ensemble,
    "single-term": SingleTerm,
    "term-weighting": TermWeighting,
}
