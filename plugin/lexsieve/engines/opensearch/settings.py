"""What can be asked of OpenSearch."""

from dataclasses import dataclass
from typing import Annotated

from lexsieve.core.settings import ENGINE, Files, Mark
from lexsieve.engines.settings import Bm25Settings

Url = Annotated[str | None, ENGINE("The OpenSearch cluster.", "URL")]


@dataclass(frozen=True, kw_only=True)
class OpenSearchSettings(Bm25Settings):
    url: Url = None
    from_index: Annotated[
        str | None,
        ENGINE("Read the documents and the mapping from this index.", "NAME"),
        Mark.NOT_ANALYSIS,
    ] = None
    mapping: Annotated[
        Files,
        ENGINE("A team's own settings and mappings. Repeat it to compare several.", "FILE"),
        Mark.NOT_ANALYSIS,
    ] = ()
    query_template: Annotated[
        Files,
        ENGINE('The team\'s own query, with "{{query}}" for the text. Repeat it for more.', "FILE"),
        Mark.NOT_ANALYSIS,
    ] = ()
