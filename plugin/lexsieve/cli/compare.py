from typing import Annotated, Any

import typer

import lexsieve
from lexsieve.cli import options as o
from lexsieve.cli.results import print_results

CONTEXT = {
    **o.QRELS_COLUMNS,
    "run_columns": o.listed("The runs' columns, where they are not recognised: topic,doc,score."),
    "passage_separator": o.option(
        str, "Keep each document's best passage. With #, d1#0 is a passage of d1.", metavar="TEXT"
    ),
    "topics": o.option(list[str], "Average over these topics only.", metavar="FILE"),
    "documents": o.option(list[str], "Documents for the report to show.", "--docs", metavar="PATH"),
}


@o.with_options(o.DECISION, o.RESULTS, CONTEXT, o.TOPIC_FIELDS, o.ENCODING)
def compare(
    runs: Annotated[list[str], typer.Argument(metavar="RUN...", help="TREC run files.")],
    qrels: Annotated[
        list[str], typer.Option(help="The judgements. Repeat it for more files.", metavar="FILE")
    ],
    **options: Any,
) -> None:
    """Score run files from any system, and test their differences."""
    print_results(lexsieve.compare, runs, qrels, **options)
