import json
import sys
from typing import Annotated, Any

import typer

import lexsieve
from lexsieve.cli.options import LAYOUT, REWRITING, TAGGING, Documents, with_options


@with_options(REWRITING, TAGGING, LAYOUT)
def rewrite(
    documents: Documents,
    variant: Annotated[str, typer.Option(help="An expression such as NP or FT-VB.")],
    **options: Any,
) -> None:
    """Print documents under a variant, as JSON Lines."""
    sys.stdout.writelines(
        json.dumps(row) + "\n" for row in lexsieve.rewrite(documents, variant, **options)
    )
