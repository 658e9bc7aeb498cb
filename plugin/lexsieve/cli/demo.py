from typing import Any

import lexsieve
from lexsieve.cli.options import RESULTS, with_options
from lexsieve.cli.results import print_results


@with_options(RESULTS)
def demo(**options: Any) -> None:
    """Run the study on a small sample collection."""
    print_results(lexsieve.demo, **options)
