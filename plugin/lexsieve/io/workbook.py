"""Rows from Excel workbooks."""

from lexsieve.core.errors import some
from lexsieve.io.delimited import ROWS_ABOVE_HEADER, below_header
from lexsieve.io.source import Source
from lexsieve.io.values import IsHeader, Rows, text_of

Sheet = list[tuple[int, list[str]]]


def workbook_rows(source: Source, is_header: IsHeader) -> Rows:
    """Yield the rows of the one sheet that has a header, with each cell as text.

    If none has, the first sheet's top row serves, so that the caller can say what it lacks.
    """
    sheets = _sheets(source)
    fitting = [
        name
        for name, sheet in sheets.items()
        if any(is_header([cell.strip() for cell in row]) for _, row in sheet[:ROWS_ABOVE_HEADER])
    ]
    if len(fitting) > 1:
        problem = f"several sheets could hold the rows ({some(fitting)})."
        raise source.error(None, f"{problem} Save the sheet that you mean as a file of its own.")
    if fitting:
        yield from below_header(source, iter(sheets[fitting[0]]), is_header)
    elif first := next(filter(None, sheets.values()), None):
        yield from below_header(source, iter(first), lambda _: True)


def _sheets(source: Source) -> dict[str, Sheet]:
    """Read each sheet's rows that are not empty, with their numbers."""
    from python_calamine import CalamineError, load_workbook

    sheets = {}
    try:
        with source.on_disk.open("rb") as file, load_workbook(file) as workbook:
            for name in workbook.sheet_names:
                sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
                values = sheet.to_python(skip_empty_area=False)
                texts = enumerate((list(map(text_of, row)) for row in values), 1)
                sheets[name] = [(line, row) for line, row in texts if any(map(str.strip, row))]
    except CalamineError as error:
        raise source.error(
            None, f"not readable as xlsx ({error}). Save the workbook again."
        ) from None
    return sheets
