"""An Excel sheet as CSV, so that its titles, header and marks are read as those of text are."""

import csv
import datetime as dt
import io
from typing import Any

from fastml._errors import Option
from fastml.io._streams import opened
from fastml.io._text import Location
from fastml.io.tables._source import TableError


def sheet_as_csv(path: Location, name: str | None) -> bytes:
    """The named sheet, or else the only one with cells. Lines are numbered as its rows are."""
    try:
        from python_calamine import CalamineError, CalamineWorkbook
    except ImportError as error:
        advice = "In fastml's checkout, run: pip install '.[excel]'"
        raise ImportError(f"Reading .xlsx needs python-calamine. {advice}") from error
    try:
        with opened(path) as file:
            book = CalamineWorkbook.from_filelike(io.BytesIO(file.read()))
        names = book.sheet_names
        sheets = [
            book.get_sheet_by_name(each, load_merged_cells=False)
            for each in names
            if name in (None, each)
        ]
    except CalamineError as error:
        raise TableError(f"it cannot be read as a workbook ({error})") from None
    filled = [sheet for sheet in sheets if sheet.start is not None]
    if len(filled) > 1 or not sheets:
        listed = ", ".join(map(repr, names))
        raise TableError(f"its sheets are {listed}: pass ", Option("sheet"), " with one of them")
    text = io.StringIO()
    for sheet in filled:
        text.write("\n" * (sheet.start or (0,))[0])
        csv.writer(text, lineterminator="\n").writerows(
            map(_cell, row) for row in sheet.to_python()
        )
    return text.getvalue().encode()


def _cell(value: Any) -> Any:
    """Excel keeps every number as a float."""
    if isinstance(value, float) and value.is_integer() and abs(value) <= 2**53:
        return int(value)
    if isinstance(value, str):
        return value.replace("\r\n", "\n").replace("\r", "\n")
    return value.isoformat() if isinstance(value, dt.date) else value
