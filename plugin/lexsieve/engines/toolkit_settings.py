"""What can be asked of both Lucene and Terrier."""

from dataclasses import dataclass
from typing import Annotated

from lexsieve.core.settings import ENGINE, Between, Mark
from lexsieve.engines.settings import Bm25Settings


@dataclass(frozen=True, kw_only=True)
class ToolkitSettings(Bm25Settings):
    fb_docs: Annotated[
        int | None,
        ENGINE.whole("The number of feedback documents for RM3 or Bo1."),
        Between(1, 1000),
        Mark.SEARCH_ONLY,
    ] = None
    fb_terms: Annotated[
        int | None,
        ENGINE.whole("The number of expansion terms for RM3 or Bo1."),
        Between(1, 1000),
        Mark.SEARCH_ONLY,
    ] = None
    fb_weight: Annotated[
        float | None,
        ENGINE("The weight of the original query in RM3.", "X"),
        Between(0, 1),
        Mark.SEARCH_ONLY,
    ] = None
    store_positions: Annotated[
        bool, ENGINE("Store term positions, even if no model needs them."), Mark.NOT_ANALYSIS
    ] = False
    store_docvectors: Annotated[
        bool, ENGINE("Store document vectors, even if no model needs them."), Mark.NOT_ANALYSIS
    ] = False
    store_raw: Annotated[
        bool, ENGINE("Store each document's original text in the index."), Mark.NOT_ANALYSIS
    ] = False
