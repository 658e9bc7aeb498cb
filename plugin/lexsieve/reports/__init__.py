"""Renderers of a Comparison, each imported only when it is chosen."""

from collections.abc import Sequence
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from lexsieve.core.errors import LexsieveError, unknown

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
WITH_COLUMNS = ("table", "markdown", "latex")


def render(
    comparison: "Comparison",
    format: str = "table",
    by_topic: bool = False,
    columns: str | Sequence[str] = (),
) -> str:
    """Write a comparison as text.

    Args:
        comparison: The result of a study, or of `compare`.
        format: One of table, sizes, json, csv, markdown and latex.
        by_topic: Give a row for each run and topic, instead of the means.
        columns: The columns of the main table, such as `["bytes%", "AP", "p"]`.
    """
    from lexsieve.reports.columns import chosen_columns

    check_format(format, by_topic, columns)
    chosen = [chosen_columns(comparison, columns)] if format in WITH_COLUMNS else []
    text: str = resolve_name(RENDERERS[format])(comparison, by_topic, *chosen)
    return text


def check_format(format: str, by_topic: bool, columns: str | Sequence[str]) -> None:
    """Refuse a format or a column that no comparison has, which can be known before a study runs."""
    if format not in RENDERERS:
        raise unknown("format", format, RENDERERS)
    if columns and (by_topic or format not in WITH_COLUMNS):
        raise LexsieveError(
            f"--columns is for the means in the formats {', '.join(WITH_COLUMNS)}. Leave it out."
        )
    if columns:
        from lexsieve.reports.columns import parse_columns

        parse_columns(columns)
