"""Finds the table in a CSV file: its delimiter, its header, its cells and its decimal mark."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, zip_longest
from pathlib import Path

from teachflow.core.arguments import brief, one_of
from teachflow.core.errors import suggestion
from teachflow.files.reading import FileError, Limit, quoted
from teachflow.text.decoding import read_text

TABLE = Limit(200 * 10**6, "a table")
MOST_CELLS = 100_000_000
_DELIMITERS = ",;\t|，"
_FIRST_ROWS = 100  # the header is among them
_TOTALS = {"total", "totals", "grand total", "sum", "average", "合计", "总计", "平均", "平均值"}
_LARGEST = 3.4e38  # in float32

# Perhaps with a mark between the thousands, as in 1,234.5 or 1.234,5 or 1 234,5.
_NUMBER = r"[+-]?(?:(?:\d+|[1-9]\d?\d?(?:[{1} '’]\d\d\d)+)(?:[{0}]\d*)?|[{0}]\d+)(?:[eE][+-]?\d+)?"
_NUMBERS = {mark: re.compile(_NUMBER.format(mark, other)) for mark, other in (".,", ",.")}

Row = tuple[int, list[str]]  # the line on which it starts, and its cells


def tidy(cell: str) -> str:
    """Without differences that nobody can see, and with plain digits, letters and minus signs."""
    if not cell.isascii():
        cell = unicodedata.normalize("NFC", re.sub("[\u200b-\u200f\ufeff]", "", cell))
        cell = re.sub(
            "[－．０-９Ａ-Ｚａ-ｚ]", lambda wide: unicodedata.normalize("NFKC", wide[0]), cell
        )
    return " ".join(cell.replace("−", "-").split())


class Sheet:
    """The cells of a table, as text. `wanted` are names by which its header can be recognized."""

    def __init__(
        self, path: Path, encoding: str, wanted: Sequence[str], header: Sequence[str] | None
    ) -> None:
        self.path = path
        if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers", ".et"):
            raise FileError(f"{quoted(path)} is a workbook.", "Save its sheet as 'CSV UTF-8'.")
        # The strict reader would refuse a space after a closing quote.
        text = re.sub(r'" +(?=[,;\t|\n]|\Z)', '"', read_text(path, encoding, TABLE).rstrip("\x1a"))
        delimiters = _DELIMITERS
        if declared := re.match(r'"?sep=(.)\W*?\n', text, re.IGNORECASE):  # a line for Excel
            delimiters, text = declared[1], "\n" + text[declared.end() :]
        found = {mark: _find_header(text, mark, wanted) for mark in delimiters}
        self.delimiter = max(found, key=lambda mark: found[mark][0])
        titles = found[self.delimiter][1] if header is None else 0
        rows = list(self._rows(text, titles))
        names = [tidy(name) for name in header or (rows.pop(0)[1] if rows else [])]
        if not rows:
            raise FileError(
                f"{quoted(path)} has no rows of data.", "Check that it is the right file."
            )
        self.lines = [line for line, _ in rows]
        self._columns = self._by_name(names, rows)
        self.names = list(self._columns)
        if tidy(next(cell for cell in rows[-1][1] if cell.strip())).lower().strip(":：") in _TOTALS:
            self._refuse_total(rows)

    def cells(self, name: str) -> Sequence[str]:
        if name not in self._columns:
            raise FileError(
                f"{quoted(self.path)} has no column {name!r}, only {brief(self.names)}.",
                suggestion(name, self.names)
                or suggestion(name.upper(), self.names)
                or "Name one of those. If the file has no header, pass one: header=['a', 'b'].",
            )
        first, *others = self._columns[name]
        if others or not name:
            what = f"several columns named {name!r}" if name else "a column that has no name"
            raise FileError(
                f"{quoted(self.path)} has {what}.",
                f"Give each column a name of its own, or pass drop=[{name!r}].",
            )
        return first

    def refusal(self, row: int, name: str, problem: str, fix: str) -> FileError:
        return FileError(
            f"Row {self.lines[row]} of {quoted(self.path)}, column {name!r}: {problem}", fix
        )

    def number_reader(
        self, names: Iterable[str], decimal: str | None
    ) -> Callable[[str], float | None]:
        """A function from a tidy cell to its number, or to None if it is not one."""
        mark = self._decimal_mark(names) if decimal is None else one_of("decimal", decimal, ".,")
        is_number = _NUMBERS[mark].fullmatch
        plain = str.maketrans(dict.fromkeys(".,'’ ") | {mark: "."})

        def number(cell: str) -> float | None:
            value = float(cell.translate(plain)) if is_number(cell) else _LARGEST
            return value if abs(value) < _LARGEST else None

        return number

    def _decimal_mark(self, names: Iterable[str]) -> str:
        """That of most cells which can be read only one way, such as 1,5 but not 1,500."""
        usual = "," if self.delimiter == ";" else "."
        votes: Counter[str] = Counter()
        doubts, has_mark = [], re.compile("[.,]").search
        for name in names:
            for cell in islice(filter(has_mark, dict.fromkeys(self.cells(name))), 1000):
                marks = [mark for mark, number in _NUMBERS.items() if number.fullmatch(tidy(cell))]
                if len(marks) == 1 or (marks and self.delimiter == "," and "." in cell):
                    votes[marks[0]] += 1
                elif marks and usual not in cell:
                    doubts.append((name, cell))
        if doubts and not votes:
            name, cell = doubts[0]
            raise self.refusal(
                self.cells(name).index(cell),
                name,
                f"in {tidy(cell)!r} the mark may stand before decimals, or between thousands.",
                "Say which mark stands before decimals: decimal='.' or decimal=','.",
            )
        return max(votes, key=votes.__getitem__, default=usual)

    def _rows(self, text: str, titles: int) -> Iterator[Row]:
        try:
            yield from _read(text, self.delimiter, titles, strict=True)
        except csv.Error as error:
            raise FileError(
                f"Row {error.args[0]} of {quoted(self.path)} has a quote that is not closed where "
                f"its cell ends, or a cell of over {csv.field_size_limit():,} characters.",
                'Put quotes around the whole cell, and write a quote inside it twice: "5"" disk".',
            ) from None

    def _by_name(self, names: list[str], rows: list[Row]) -> dict[str, list[Sequence[str]]]:
        while names and not names[-1]:
            names.pop()
        if len(names) * len(rows) > MOST_CELLS:
            raise FileError(
                f"{quoted(self.path)} has more than {MOST_CELLS:,} cells.", "Use a part of it."
            )
        for line, cells in rows:
            if "".join(cells[len(names) :]).strip():
                raise FileError(
                    f"Row {line} of {quoted(self.path)} has more cells than the header has names: "
                    f"{brief(names)}.",
                    f"Name every column, and put quotes around a cell that has {self.delimiter!r}.",
                )
        # The header goes along, so that there is a column for each name even if all rows are short.
        columns = zip_longest(names, *(cells[: len(names)] for _, cells in rows), fillvalue="")
        filled = [column for column in columns if any(map(str.strip, column))]
        if filled[0][0] in ("", "Unnamed: 0"):  # pandas and R number their rows there
            del filled[0]
        by_name: dict[str, list[Sequence[str]]] = {}
        for column in filled:
            by_name.setdefault(column[0], []).append(column[1:])
        return by_name

    def _refuse_total(self, rows: list[Row]) -> None:
        """Unless other rows have the same word, it would pass for a sample of a new category."""
        line, cells = rows[-1]
        word = next(cell for cell in cells if cell.strip())
        if not any(word in cells for _, cells in rows[:-1]):
            raise FileError(
                f"Row {line} of {quoted(self.path)} starts with {word!r}, so it is no sample.",
                "Delete that row.",
            )


def _read(text: str, delimiter: str, skip: int = 0, strict: bool = False) -> Iterator[Row]:
    """The rows that are not empty, after `skip` lines. An error holds the number of its line."""
    lines = islice(io.StringIO(text), skip, None)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = skip + 1
    seen: dict[str, str] = {}  # equal cells share one string, which saves memory and time
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield line, list(map(seen.setdefault, cells, cells))
            line = skip + reader.line_num + 1
    except csv.Error:
        raise csv.Error(line) from None


def _find_header(text: str, delimiter: str, wanted: Sequence[str]) -> tuple[tuple[int, ...], int]:
    """How much the text looks like a table with this delimiter, and the lines above its header."""
    rows: list[Row] = []
    with suppress(csv.Error):  # which the strict reader will report
        rows += islice(_read(text[: 10**6], delimiter), _FIRST_ROWS)

    def likeness(row: Row) -> tuple[bool, int]:
        """A title has few cells. The first is not counted, since an index has no name."""
        cells = list(map(tidy, row[1]))
        filled = sum(map(bool, cells[1:]))
        return filled > 0 and set(wanted) <= set(cells), filled

    line, names = header = max(rows, key=likeness, default=(1, []))
    has_names, filled = likeness(header)
    as_wide = sum(len(cells) == len(names) for _, cells in rows)
    return (has_names, filled > 0, as_wide), line - 1
