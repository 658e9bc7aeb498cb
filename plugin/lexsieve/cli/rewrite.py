import json
import sys
from typing import Any

import lexsieve
from lexsieve.cli import options as o

SHIPPING = {
    "variant": o.option(str, "An expression such as NP or FT-VB."),
    "study": o.option(
        str, "The --out of a run or tune: use its variant, tagger and statistics.", metavar="OUT"
    ),
    "engine": o.option(str, "Whose analysis RAND and PRUNE count by. Default: lucene."),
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
    **options: Any,
) -> None:
    """Print documents under a variant, as JSON Lines."""
    encode = json.JSONEncoder(default=str).encode
    sys.stdout.writelines(encode(row) + "\n" for row in lexsieve.rewrite(documents, **options))


@o.with_options(
    {"rewrite_fields": o.listed("Default: title,text."), "mapping": o.ENGINE["mapping"]}
)
def mapping(**options: Any) -> None:
    """Print the OpenSearch mapping for the rows of rewrite --keep-original."""
    print(json.dumps(lexsieve.mapping_for(**options), indent=2))
