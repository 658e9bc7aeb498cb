"""What can be asked of OpenSearch."""

from dataclasses import dataclass
from typing import Annotated

from lexsieve.core.settings import ENGINE, Files, Mark
from lexsieve.engines.settings import Bm25Settings

Url = Annotated[str | None, ENGINE("The address of the OpenSearch cluster.", "URL")]


@dataclass(frozen=True, kw_only=True)
class OpenSearchSettings(Bm25Settings):
    url: Url = None
    from_index: Annotated[
        str | None,
        ENGINE("Read the documents and the mapping from this OpenSearch index.", "NAME"),
        Mark.NOT_ANALYSIS,
    ] = None
    mapping: Annotated[
        Files,
        ENGINE(
            "Your OpenSearch settings and mappings as a JSON file. Repeat the option to compare several.",
            "FILE",
        ),
        Mark.NOT_ANALYSIS,
    ] = ()
    query_template: Annotated[
        Files,
        ENGINE(
            'Your OpenSearch query as a JSON file, with "{{query}}" for the text. Repeatable.',
            "FILE",
        ),
        Mark.NOT_ANALYSIS,
    ] = ()
