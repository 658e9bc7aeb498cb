from typing import Annotated, Any

import typer

import lexsieve
from lexsieve.cli import options as o
from lexsieve.cli.results import print_results

STUDY = {
    "topics": o.option(str, "The topics.", metavar="FILE"),
    "qrels": o.option(str, "The judgements.", metavar="FILE"),
    "dataset": o.option(str, "An ir_datasets id, instead of files."),
    "variants": o.option(list[str], "Default: FT,FT+NP,NP,N,JJ,RB,VB.", metavar="A,B"),
}


@o.with_options(
    STUDY, o.DECISION, o.RESULTS, o.ENGINE, o.TOPIC_FIELDS, o.REWRITING, o.TAGGING, o.LAYOUT
)
def run(
    documents: Annotated[
        list[str] | None,
        typer.Argument(metavar="DOCS...", help="Files, folders, a tagged store or a study file."),
    ] = None,
    **options: Any,
) -> None:
    """Index each variant of a collection, run the topics, and compare."""
    print_results(lexsieve.run, documents, **options)
