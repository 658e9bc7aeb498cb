from typing import Any

import lexsieve
from lexsieve.cli import options as o
from lexsieve.cli.results import print_results

VARIANTS = {
    "variants": o.option(list[str], "Default: FT,FT+NP,NP,N,JJ,RB,VB.", metavar="A,B"),
    "controls": o.option(
        bool, "Add RAND and PRUNE of the same size for each reduced variant.", "--controls"
    ),
    "query_variant": o.option(str, "An expression that weights the words of queries."),
}


@o.with_options(
    o.COLLECTION,
    VARIANTS,
    o.DECISION,
    o.RESULTS,
    o.ENGINE,
    o.TOPIC_FIELDS,
    o.REWRITING,
    o.TAGGING,
    o.LAYOUT,
)
def run(documents: o.StudyDocuments = None, **options: Any) -> None:
    """Index each variant of a collection, run the topics, and compare."""
    print_results(lexsieve.run, documents, **options)
