from typing import Annotated, Any

import typer

import lexsieve
from lexsieve.cli.options import ENCODING, TOPIC_FIELDS, with_options


@with_options(TOPIC_FIELDS, ENCODING)
def topics(file: Annotated[str, typer.Argument(metavar="TOPICS")], **options: Any) -> None:
    """Print each topic's id and its query, as it will be sent."""
    for name, query in lexsieve.read_topics(file, **options).queries.items():
        print(f"{name}\t{query}")
