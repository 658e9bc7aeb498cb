"""Times each feature through each interface, and its peer in the same run, as whole processes.

usage: speed.py [NAME...]      (default: all; set LEXSIEVE_OPENSEARCH_URL to include OpenSearch)
"""

import sys
import tempfile
from pathlib import Path

from harness import table
from timings.comparing import compare
from timings.descriptors import descriptors
from timings.studies import engines, grid, indexing, key, study, tune
from timings.tagging import tagging

BENCHMARKS = {
    function.__name__: function
    for function in (tagging, study, indexing, engines, grid, key, tune, compare, descriptors)
}
HEADERS = ["task", "lexsieve", "peer", "times as fast", "memory", "peer's memory"]


def row(label, ours, theirs):
    times = [f"{each.seconds:.2f} s" for each in (ours, theirs)]
    memory = [f"{each.megabytes:,.0f} MB" for each in (ours, theirs)]
    return [label, *times, f"{theirs.seconds / ours.seconds:.3g}", *memory]


if __name__ == "__main__":
    for name in sys.argv[1:] or BENCHMARKS:
        with tempfile.TemporaryDirectory() as scratch:
            table(HEADERS, [row(*timing) for timing in BENCHMARKS[name](Path(scratch))])
