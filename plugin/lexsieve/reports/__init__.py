"""Renderers of a Comparison, each imported only when it is chosen."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from lexsieve.core.errors import unknown

if TYPE_CHECKING:
    from lexsieve.evaluation.comparison import Comparison

RENDERERS = {
    "table": "lexsieve.reports.terminal:to_text",
    "sizes": "lexsieve.reports.terminal:to_size_table",
    "json": "lexsieve.reports.data:to_json",
    "csv": "lexsieve.reports.data:to_csv",
    "markdown": "lexsieve.reports.markdown:to_markdown",
    "latex": "lexsieve.reports.latex:to_latex",
}


def render(comparison: "Comparison", format: str = "table", by_topic: bool = False) -> str:
    """Write a comparison as text.

    Args:
        comparison: The result of a study, or of `compare`.
        format: One of table, sizes, json, csv, markdown and latex.
        by_topic: Give a row for each run and topic, instead of the means.
    """
    if format not in RENDERERS:
        raise unknown("format", format, RENDERERS)
    text: str = resolve_name(RENDERERS[format])(comparison, by_topic)
    return text
