"""audit.xlsx: reviews with the model's answers, for a person to confirm or correct."""

import io
import json
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import openpyxl
from openpyxl.cell.cell import Cell
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.workbook import Workbook
from openpyxl.worksheet.datavalidation import DataValidation

from sentiport.errors import SentiportError, first_line
from sentiport.formats import files
from sentiport.formats.workbooks import check_workbook
from sentiport.schema import SENTIMENTS

FORMAT = 1
SENTIMENT = "sentiment"
NO_STRATUM = "."  # For an empty row, which no model answers and no audit draws.
_SHEET, _DESIGN = "Audit", "sentiport"
_ROW, _REVIEW, _CHECKED, _SUGGESTED = "row", "review", "checked", "suggested"
_COMPLAINT = "complains of: "
_YES_NO = ("yes", "no")
_CELL_CHARACTERS = 32_000  # Excel holds 32,767.
_LISTING_BYTES = 2**20
# zipfile raises RuntimeError for a member that is encrypted, or packed in a way that it lacks.
_DAMAGED = (BadZipFile, zlib.error, EOFError, RuntimeError, LookupError, ValueError)
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_INSTRUCTIONS = (
    "Check the model's answers in the sheet Audit",
    "1. Work from the top, and skip no row. You may stop early, after 20 rows or more.",
    "2. Read the review. Correct its sentiment if it is wrong; neutral includes mixed.",
    "3. Correct each complaint, also where the model missed it. Blank a cell if you cannot tell.",
    "4. Set checked to yes. A row that is neither checked nor corrected does not count.",
    "5. Save, and run sentiport report on this folder. You may sort the rows.",
)


@dataclass(frozen=True)
class Design:
    """How the reviews were drawn, and what was asked about them."""

    input_id: str
    # A letter for each row of the input: "-" if it had no answer then, NO_STRATUM if it is empty.
    strata: str
    themes: dict[str, list[str]]  # The terms that each theme had.

    def strata_of(self, rows: Iterable[int]) -> list[str]:
        return [self.strata[row - 1] for row in rows]


@dataclass(frozen=True)
class Entry:
    row: int
    text: str
    answers: dict[str, str]  # By question: SENTIMENT or `question(theme)`. Empty if unchecked.


def question(theme: str) -> str:
    return _COMPLAINT + _storable(theme)


def is_audit(path: Path) -> bool:
    """False for a file that cannot be read, whose fault the next reader then names."""
    try:
        with ZipFile(path) as archive, archive.open("xl/workbook.xml") as listing:
            return f'name="{_DESIGN}"'.encode() in listing.read(_LISTING_BYTES)
    except (*_DAMAGED, OSError):
        return False


class AuditBook:
    def __init__(self, book: Workbook, design: Design, path: Path) -> None:
        self._book, self.design, self._path = book, design, path
        self._sheet = book[_SHEET]
        self._choices = {SENTIMENT: SENTIMENTS} | {question(t): _YES_NO for t in design.themes}
        self._entries: list[Entry] = []

    @classmethod
    def new(cls, design: Design, path: Path) -> "AuditBook":
        book = Workbook()
        instructions = book.worksheets[0]
        instructions.title = "Instructions"
        for line in _INSTRUCTIONS:
            instructions.append([line])
        instructions["A1"].font = Font(bold=True, size=14)

        sheet = book.create_sheet(_SHEET)
        sheet.append(
            [_ROW, _REVIEW, SENTIMENT, *map(question, design.themes), _CHECKED, _SUGGESTED]
        )
        for cell in sheet[1]:
            cell.font, cell.fill = Font(bold=True), PatternFill("solid", fgColor="D8EAFA")
            cell.alignment = Alignment(wrap_text=True, vertical="top")
            column = sheet.column_dimensions[cell.column_letter]
            column.width = {_ROW: 7, _REVIEW: 70}.get(str(cell.value), 14)
            column.hidden = cell.value == _SUGGESTED
        sheet.freeze_panes = "C2"

        hidden = book.create_sheet(_DESIGN)
        hidden.sheet_state = "hidden"
        stored = json.dumps({"format": FORMAT, **vars(design)})
        for first in range(0, len(stored), _CELL_CHARACTERS):
            # Between bars, no program trims a piece or takes it for a formula.
            hidden.append([f"|{stored[first : first + _CELL_CHARACTERS]}|"])
        return cls(book, design, path)

    @classmethod
    def open(cls, path: Path) -> "AuditBook":
        try:
            check_workbook(content := files.read_bytes(path), path)
            book = openpyxl.load_workbook(io.BytesIO(content))
            pieces = (str(row[0].value)[1:-1] for row in book[_DESIGN].iter_rows() if row[0].value)
            stored = json.loads("".join(pieces))
            if stored.pop("format") > FORMAT:
                raise SentiportError(f"{path} is from a newer sentiport. Upgrade to open it.")
            opened = cls(book, Design(**stored), path)
        except (*_DAMAGED, TypeError, SyntaxError) as error:
            raise SentiportError(
                f"{path} is not a whole audit workbook ({first_line(error)}). Keep all its sheets."
            ) from error
        opened._entries = opened._read_entries()
        return opened

    def add(self, entries: Sequence[Entry]) -> None:
        """Append reviews, with the model's answers filled in."""
        places = self._places()
        last = max((cells[_ROW].row for cells in self._rows()), default=1)
        for number, entry in enumerate(entries, start=last + 1):
            values: dict[str, Any] = {
                _ROW: entry.row,
                _REVIEW: _storable(entry.text),
                **entry.answers,
            }
            for name, value in (values | {_SUGGESTED: json.dumps(entry.answers)}).items():
                cell = self._sheet.cell(number, places[name], value)
                cell.data_type = "n" if name == _ROW else "s"  # "=1+1" stays text.
                cell.alignment = Alignment(wrap_text=name == _REVIEW, vertical="top")

        last += len(entries)
        self._sheet.data_validations.dataValidation = []
        for name, choices in (self._choices | {_CHECKED: _YES_NO}).items():
            menu = DataValidation(
                "list", f'"{",".join(choices)}"', allow_blank=True, showErrorMessage=True
            )
            letter = get_column_letter(places[name])
            menu.add(f"{letter}2:{letter}{last}")
            self._sheet.add_data_validation(menu)
        # The hidden column is inside the filter, so that it is sorted with the rest.
        self._sheet.auto_filter.ref = f"A1:{get_column_letter(max(places.values()))}{last}"

    def entries(self) -> list[Entry]:
        """Those that the workbook had when it was opened."""
        return self._entries

    def _read_entries(self) -> list[Entry]:
        entries: dict[int, Entry] = {}
        marked = any(cells[_CHECKED].value for cells in self._rows())
        for cells in self._rows():
            row = cells[_ROW].value
            if not isinstance(row, int) or row in entries or not 0 < row <= len(self.design.strata):
                raise self._mistake(cells[_ROW], "the row number that it had")
            given = {name: self._answer(cells[name], own) for name, own in self._choices.items()}
            answers = {name: answer for name, answer in given.items() if answer}
            try:
                suggested = dict(json.loads(str(cells[_SUGGESTED].value)))
            except (ValueError, TypeError) as error:
                raise self._mistake(cells[_SUGGESTED], "what sentiport wrote there") from error
            corrected = any(answer != suggested.get(name) for name, answer in answers.items())
            if corrected and not marked:
                # Counting the corrections alone would make a sample of nothing but errors.
                raise self._mistake(cells[_CHECKED], "yes, as in every row that you have read")
            checked = self._answer(cells[_CHECKED], _YES_NO) or ("yes" if corrected else "no")
            entries[row] = Entry(
                row, str(cells[_REVIEW].value), answers if checked == "yes" else {}
            )
        return list(entries.values())

    def content(self) -> bytes:
        stream = io.BytesIO()
        self._book.save(stream)
        return stream.getvalue()

    def _places(self) -> dict[str, int]:
        places = {str(cell.value): cell.column for cell in self._sheet[1] if cell.value}
        for name in (_ROW, _REVIEW, *self._choices, _CHECKED, _SUGGESTED):
            if name not in places:
                raise SentiportError(f"{self._path} has lost its column {name!r}. Put it back.")
        return places

    def _rows(self) -> Iterator[dict[str, Any]]:
        places = self._places()
        for row in self._sheet.iter_rows(min_row=2):
            if any(cell.value is not None for cell in row):
                yield {name: row[place - 1] for name, place in places.items()}

    def _answer(self, cell: Cell, choices: Sequence[str]) -> str:
        typed = "" if cell.value is None else str(cell.value).strip().lower()
        if typed and typed not in choices:
            raise self._mistake(cell, " or ".join(choices))
        return typed

    def _mistake(self, cell: Cell, wanted: str) -> SentiportError:
        return SentiportError(
            f"{self._path}, cell {cell.coordinate} holds {cell.value!r:.40}. It must be {wanted}."
        )


def _storable(text: str) -> str:
    text = _NOT_XML.sub(" ", text)
    # Excel counts UTF-16 units, of which a character may take two.
    return text if len(text) <= _CELL_CHARACTERS // 2 else text[: _CELL_CHARACTERS // 2] + " [cut]"
