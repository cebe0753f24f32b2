"""Turning a spreadsheet's workbook into CSV, for the reader of tables."""

import csv
import io
import re
import zipfile
from functools import reduce

from python_calamine import CalamineWorkbook, CellError, SheetVisibleEnum

from neurotour.engine.errors import InputError
from neurotour.engine.files.text import MAX_CELLS, MAX_MEGABYTES
from neurotour.engine.phrases import clean

# Cells that are only formatted count here, so it is generous. Calamine takes 32 bytes for each.
MAX_DECLARED_CELLS = 30_000_000
_LAST_CELL = re.compile(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"')


def first_sheet(content: bytes, where: str) -> tuple[str, str]:
    """The name and CSV of the first visible sheet that holds anything, with a line for each row."""
    try:
        if content.startswith(b"PK"):
            _check_archive(zipfile.ZipFile(io.BytesIO(content)), where)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = (
            workbook.get_sheet_by_name(each.name, load_merged_cells=False)
            for each in workbook.sheets_metadata
            if each.visible == SheetVisibleEnum.Visible
        )
        sheet = next((sheet for sheet in sheets if sheet.start), None)
    except InputError:
        raise
    except Exception as error:  # Between them, zipfile and calamine raise many kinds.
        cause = f"this archive or Office file cannot be read as a workbook ({clean(str(error))})"
        raise InputError(f"{where}: {cause}. Save the table as CSV.") from error
    if sheet is None or sheet.start is None:
        raise InputError(f"{where}: the workbook is empty.")
    _check_area(sheet.height, sheet.width, MAX_CELLS, where)
    text = io.StringIO()
    text.write("\n" * sheet.start[0])
    rows = sheet.to_python(preserve_errors=True)
    csv.writer(text, lineterminator="\n").writerows(map(_as_text, row) for row in rows)
    return sheet.name, text.getvalue()


def _check_archive(archive: zipfile.ZipFile, where: str) -> None:
    """Refuse, from its index and headings alone, a workbook that would not fit in memory."""
    members = [each for each in archive.infolist() if "/media/" not in each.filename]
    if sum(each.file_size for each in members) > MAX_MEGABYTES * 2**20:
        cause = f"unpacked, the file is larger than the limit of {MAX_MEGABYTES} MB"
        raise InputError(f"{where}: {cause}. Save the sheet as CSV.")
    for member in (each for each in members if each.filename.startswith("xl/worksheets/")):
        if corner := _LAST_CELL.search(archive.open(member).read(2000)):
            width = reduce(lambda total, letter: 26 * total + letter - ord("@"), corner[1], 0)
            _check_area(int(corner[2]), width, MAX_DECLARED_CELLS, where)


def _check_area(height: int, width: int, limit: int, where: str) -> None:
    if height * width > limit:
        size = f"a sheet spans {height:,} rows and {width:,} columns"
        raise InputError(f"{where}: {size}, and a table holds at most {MAX_CELLS:,} cells.")


def _as_text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return cell.value if isinstance(cell, CellError) else " ".join(str(cell).splitlines())
