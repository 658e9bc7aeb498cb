from typing import Annotated, Any

import typer

import lexsieve
from lexsieve.cli.options import LAYOUT, TAGGING, Documents, with_options


@with_options(TAGGING, LAYOUT)
def tag(
    documents: Documents,
    out: Annotated[str, typer.Option(help="The store's folder.", metavar="DIR")],
    **options: Any,
) -> None:
    """Tag documents into a store that the other commands read."""
    print(f"{len(lexsieve.tag(documents, out, **options)):,} documents are tagged in {out}")
