"""What can be asked of Lucene."""

from dataclasses import dataclass
from typing import Annotated

from lexsieve.core.settings import ENGINE, Between, Mark
from lexsieve.engines.toolkit_settings import ToolkitSettings


@dataclass(frozen=True, kw_only=True)
class LuceneSettings(ToolkitSettings):
    mu: Annotated[
        float | None,
        ENGINE("The Dirichlet smoothing parameter of query likelihood (qld).", "X"),
        Between(0),
        Mark.SEARCH_ONLY,
    ] = None
