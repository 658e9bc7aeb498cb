"""What can be asked of Lucene."""

from dataclasses import dataclass
from typing import Annotated

from lexsieve.core.settings import ENGINE, Between, Mark
from lexsieve.engines.settings import Bm25Settings


@dataclass(frozen=True, kw_only=True)
class LuceneSettings(Bm25Settings):
    mu: Annotated[
        float | None, ENGINE("Query likelihood's mu.", "X"), Between(0), Mark.SEARCH_ONLY
    ] = None
