import json
import sys
from typing import Annotated, Any

import typer

import lexsieve
from lexsieve.cli import options as o

SHIPPING = {
    "format": o.option(
        str, "contents (default): id and text. jsonl: whole rows. bulk: for OpenSearch."
    ),
    "keep_original": o.option(
        bool, "Keep each rewritten field as FIELD_original.", "--keep-original"
    ),
}


@o.with_options(SHIPPING, o.REWRITING, o.TAGGING, o.LAYOUT)
def rewrite(
    documents: o.Documents,
    variant: Annotated[str, typer.Option(help="An expression such as NP or FT-VB.")],
    **options: Any,
) -> None:
    """Print documents under a variant, as JSON Lines."""
    sys.stdout.writelines(
        json.dumps(row, default=str) + "\n"
        for row in lexsieve.rewrite(documents, variant, **options)
    )


@o.with_options(
    {"rewrite_fields": o.listed("Default: title,text."), "mapping": o.ENGINE["mapping"]}
)
def mapping(**options: Any) -> None:
    """Print the OpenSearch mapping for the rows of rewrite --keep-original."""
    print(json.dumps(lexsieve.mapping_for(**options), indent=2))
