"""What has been decided about a table: which rows count, and what each column means."""

from dataclasses import dataclass, field

from neurotour.engine.errors import InputError
from neurotour.engine.files.tables.rows import Row
from neurotour.engine.files.text import Document
from neurotour.engine.maps.read_options import SKIP

Columns = dict[str, int]
"""The place of each column that is used, by its word in --columns."""


@dataclass(frozen=True)
class Table:
    document: Document
    header: Row | None
    body: list[Row]
    """A row for each city, or for each pair of cities."""
    columns: Columns = field(default_factory=dict)
    name_rows: list[Row] = field(default_factory=list)
    """A list of names beside a matrix."""

    def cells(self, column: int) -> list[str]:
        return [row.cell(column) for row in self.body]

    def title(self, column: int) -> str:
        return self.header.cell(column) if self.header else ""

    def ambiguous(self, cause: str, readings: dict[str, Columns]) -> InputError:
        """The refusal of a table that has several readings, with the option for each."""
        choices = ", or ".join(f"{spell(each)} for {what}" for what, each in readings.items())
        advice = f"Give {choices}."
        if self.document.code_page and self.header and not "".join(self.header.cells).isascii():
            advice += " If the letters look wrong, give the file's --encoding, such as gbk."
        return self.document.error(f"{cause}. {advice}", (self.header or self.body[0]).line)


def spell(columns: Columns) -> str:
    words = {place: word for word, place in columns.items()}
    return "--columns " + ",".join(words.get(place, SKIP) for place in range(max(words) + 1))
