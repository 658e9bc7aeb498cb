"""The report of `compare`, which has run files and perhaps documents, but no study."""

import shlex
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from lexsieve.core.inputs import FilePath
from lexsieve.core.locks import locked
from lexsieve.corpus.store import documents_of
from lexsieve.data.layout import Layout
from lexsieve.evaluation.comparison import Comparison
from lexsieve.reports.cases import Case, Evidence
from lexsieve.study.evidence import evidence_from_documents
from lexsieve.study.output import Output
from lexsieve.study.placement import check_apart
from lexsieve.study.report import REPORT, UNJUDGED, write_report


def report_on_runs(
    comparison: Comparison,
    runs: Iterable[FilePath],
    options: Mapping[str, Any],
    documents: Sequence[FilePath],
    out: Path,
    pdf: bool,
) -> None:
    """`options` are those that the page must give to repeat the comparison."""

    def gather(cases: list[Case]) -> Evidence:
        texts = documents_of(documents, Layout(encoding=options["encoding"])) if documents else ()
        return evidence_from_documents(comparison, cases, texts)

    command = _command(runs, options)
    check_apart(out, documents)
    with locked(out):
        output = Output(out, [*options["qrels"], *options["topics"]])
        output.check_free([REPORT, output.free_name(UNJUDGED)])
        write_report(comparison, output, gather, command, {}, pdf)


def _command(runs: Iterable[FilePath], options: Mapping[str, Any]) -> str:
    words = ["lexsieve", "compare", *map(str, runs)]
    for name, value in options.items():
        option = "-m" if name == "measures" else "--" + name.replace("_", "-")
        for item in value if isinstance(value, tuple | list) else [value]:
            if item is True:
                words.append(option)
            elif item is not None and item is not False:
                words += [option, str(item)]
    return shlex.join(words)
