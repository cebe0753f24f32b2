"""A writer of the least that makes an Excel workbook, for tests."""

import io
import zipfile
from string import ascii_uppercase
from xml.sax.saxutils import escape

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
PACKAGE = "http://schemas.openxmlformats.org/package/2006/relationships"


def workbook(sheets, hidden=(), extent="A1"):
    """The bytes of an .xlsx file, from each sheet's name and rows. None is an empty cell."""
    content, entries, links = io.BytesIO(), "", ""
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for at, (name, rows) in enumerate(sheets.items(), 1):
            state, path = "hidden" if name in hidden else "visible", f"worksheets/sheet{at}.xml"
            entries += f'<sheet name="{name}" sheetId="{at}" state="{state}" r:id="r{at}"/>'
            links += f'<Relationship Id="r{at}" Type="{LINKS}/worksheet" Target="{path}"/>'
            data = "".join(_row(number, row) for number, row in enumerate(rows, 1))
            sheet = f'<dimension ref="{extent}"/><sheetData>{data}</sheetData>'
            archive.writestr(f"xl/{path}", f'<worksheet xmlns="{MAIN}">{sheet}</worksheet>')
        book = f'<workbook xmlns="{MAIN}" xmlns:r="{LINKS}"><sheets>{entries}</sheets></workbook>'
        archive.writestr("xl/workbook.xml", book)
        root = f'<Relationship Id="r" Type="{LINKS}/officeDocument" Target="xl/workbook.xml"/>'
        for path, inner in (("_rels/.rels", root), ("xl/_rels/workbook.xml.rels", links)):
            archive.writestr(path, f'<Relationships xmlns="{PACKAGE}">{inner}</Relationships>')
    return content.getvalue()


def _row(number, values):
    cells = ""
    for letter, value in zip(ascii_uppercase, values, strict=False):
        if value == "#N/A":
            cells += f'<c r="{letter}{number}" t="e"><v>{value}</v></c>'
        elif isinstance(value, str):
            cells += f'<c r="{letter}{number}" t="inlineStr"><is><t>{escape(value)}</t></is></c>'
        elif value is not None:
            cells += f'<c r="{letter}{number}"><v>{value!r}</v></c>'
    return f'<row r="{number}">{cells}</row>'
