"""What can be asked of Lucene."""

from dataclasses import dataclass
from typing import Annotated

from lexsieve.core.settings import ENGINE, Between, Mark
from lexsieve.engines.toolkit_settings import ToolkitSettings


@dataclass(frozen=True, kw_only=True)
class LuceneSettings(ToolkitSettings):
    mu: Annotated[
        float | None, ENGINE("Query likelihood's mu.", "X"), Between(0), Mark.SEARCH_ONLY
    ] = None
