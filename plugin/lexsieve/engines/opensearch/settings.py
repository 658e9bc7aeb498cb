"""What can be asked of OpenSearch."""

from dataclasses import dataclass
from typing import Annotated

from lexsieve.core.settings import ENGINE, File, Mark
from lexsieve.engines.settings import Bm25Settings

MappingFile = Annotated[File, ENGINE("A team's own OpenSearch settings and mappings.", "FILE")]


@dataclass(frozen=True, kw_only=True)
class OpenSearchSettings(Bm25Settings):
    url: Annotated[str | None, ENGINE("The OpenSearch cluster.", "URL")] = None
    mapping: MappingFile = None
    query_template: Annotated[
        File,
        ENGINE('The team\'s own query, with "{{query}}" for the text.', "FILE"),
        Mark.SEARCH_ONLY,
    ] = None
