from typing import Any

import lexsieve
from lexsieve.cli import options as o
from lexsieve.cli.results import print_results

TUNING = {
    "max_size": o.share("Find the best index with at most this share of FT's postings."),
    "documents_only": o.option(
        bool, "Keep to settings that need no code at query time.", "--documents-only"
    ),
    **{name: o.ENGINE[name] for name in ("stemmer", "stopwords", "language", "depth")},
    **{name: kind for name, kind in o.DECISION.items() if name != "baseline"},
}


@o.with_options(o.COLLECTION, TUNING, o.RESULTS, o.TOPIC_FIELDS, o.REWRITING, o.TAGGING, o.LAYOUT)
def tune(documents: o.StudyDocuments = None, **options: Any) -> None:
    """Learn category weights and BM25's parameters, by cross-validation over topics."""
    print_results(lexsieve.tune, documents, **options)
