"""Turns a table's cells into arrays: numbers as they are, and words as categories."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from teachflow.core.arguments import brief, one_of, strings
from teachflow.core.errors import UsageError
from teachflow.data.sheets import MOST_CELLS, Sheet, tidy
from teachflow.files.reading import FileError, in_memory, quoted
from teachflow_kernels.arrays import Array

_GAPS = {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "?", "-", "--", "—", "."}
_WITH_UNIT = re.compile(r"[^\w\s]{0,3} ?\d(?!\d*(st|nd|rd|th)\b)")  # $5, 45%, 3 kg, 2024-01-31
_FEW_WORDS = 20

Value = float | str | None  # a number, a category, or neither


class Column(NamedTuple):
    name: str
    categories: list[str] | None  # None for numbers
    mean: float | str  # or the commonest category


class Layout(NamedTuple):
    """What the columns of a table became. A test file is read with that of the training file."""

    features: list[Column]
    targets: list[Column]

    @property
    def classes(self) -> list[str] | None:
        return self.targets[0].categories if self.targets else None

    @property
    def feature_names(self) -> list[str]:
        return [
            f"{name}={category}" if categories else name
            for name, categories, _ in self.features
            for category in categories or [""]
        ]


@dataclass
class Choices:
    """The arguments of `Dataset.from_csv` that say what to do with each column."""

    targets: Any
    columns: Any
    drop: Any
    categories: Any
    missing: Any
    task: str | None
    like: Layout | None

    def __post_init__(self) -> None:
        self.targets, self.columns = _names("target", self.targets), _names("columns", self.columns)
        self.drop, self.categories = (
            _names("drop", self.drop),
            _names("categories", self.categories),
        )
        if isinstance(self.missing, Mapping):
            self.missing = dict(zip(_names("missing", list(self.missing)), self.missing.values()))
            self.missing = self.missing or None
        if self.task is not None:
            one_of("task", self.task, ["classification", "regression"])
        if len(self.targets) > 1 and self.task == "classification":
            raise UsageError("Only one column can hold the class.", "Name one target.")
        if self.like:
            known = [column.name for column in self.like.targets]
            chosen = self.columns or self.drop or self.categories or self.task
            if chosen or self.targets not in ([], known):
                raise UsageError(
                    "like decides which columns are read, and how.",
                    f"Leave out columns, drop, categories and task. Make target {known} or None.",
                )
            self.columns = [column.name for column in self.like.features]

    @property
    def by_column(self) -> dict[str, Any]:
        return self.missing if isinstance(self.missing, dict) else {}


def read_table(
    path: Path, choices: Choices, encoding: str, decimal: str | None, header: Any
) -> tuple[list[Array], Layout]:
    """x and, if there is a target, y."""
    with in_memory(path):
        wanted = choices.targets + choices.columns
        sheet = Sheet(path, encoding, wanted, _names("header", header) or None)
        for name in [*wanted, *choices.drop, *choices.categories, *choices.by_column]:
            if name not in sheet.names:
                sheet.cells(name)  # which refuses it
        left_out = {*choices.drop, *choices.targets}
        features = [name for name in choices.columns or sheet.names if name not in left_out]
        if not features:
            raise FileError(
                f"{quoted(path)} has no column left for x.",
                "Separate its columns with commas, semicolons or tabs, and check columns and drop.",
            )
        number = sheet.number_reader(features + choices.targets, decimal)
        readers = [_Reader(sheet, name, choices, number) for name in features + choices.targets]
        kept = np.logical_and.reduce([reader.kept_rows() for reader in readers])
        if not kept.any():
            raise FileError(
                f"Every row of {quoted(path)} has a missing value.",
                "Drop the columns that are mostly empty, or fill them.",
            )
        columns, arrays = zip(*(reader.encoded(kept) for reader in readers))
        layout = Layout(list(columns[: len(features)]), list(columns[len(features) :]))
        x = _side_by_side(path, layout.features, arrays)
        if not layout.targets:
            return [x], layout
        return [x, arrays[-1] if layout.classes else np.stack(arrays[len(features) :], 1)], layout


def _side_by_side(path: Path, columns: list[Column], arrays: Sequence[Array]) -> Array:
    widths, rows = [len(column.categories or [""]) for column in columns], len(arrays[0])
    if sum(widths) * rows > MOST_CELLS:
        raise FileError(
            f"With a number for each category, {quoted(path)} has over {MOST_CELLS:,} numbers.",
            f"Leave out the widest column: drop=[{columns[np.argmax(widths)].name!r}].",
        )
    x = np.zeros((rows, sum(widths)), np.float32)
    for column, array, start in zip(columns, arrays, np.cumsum([0, *widths])):
        if column.categories:
            x[np.arange(rows), start + array] = 1
        else:
            x[:, start] = array
    return x


class _Reader:
    """Reads one column. `values` has what each different cell in it stands for."""

    def __init__(
        self, sheet: Sheet, name: str, choices: Choices, number: Callable[[str], float | None]
    ) -> None:
        self.sheet, self.name, self.number, self.cells = sheet, name, number, sheet.cells(name)
        self.is_target, self.is_named = name in choices.targets, name in choices.by_column
        self.remedy = choices.by_column.get(name) if choices.by_column else choices.missing
        if self.is_target and not self.is_named and self.remedy != "drop":
            self.remedy = None  # a target is never made up unless the user asks for it by name
        known = choices.like.features + choices.like.targets if choices.like else []
        self.known = next((column for column in known if column.name == name), None)
        self.words = {cell: tidy(cell) for cell in dict.fromkeys(self.cells)}
        self.values: dict[str, Value] = {cell: number(word) for cell, word in self.words.items()}
        self.say_so = "task='classification'" if self.is_target else f"categories=[{name!r}]"
        is_declared = name in choices.categories
        if self.known:
            self.has_categories = is_declared = self.known.categories is not None
        elif is_declared or (self.is_target and choices.task == "classification"):
            self.has_categories = is_declared = True
        elif self.is_target and (choices.task or len(choices.targets) > 1):
            self.has_categories = False
        else:
            self.has_categories = self._seems_categories()
        if self.has_categories:
            self._to_categories(is_declared)

    def _seems_categories(self) -> bool:
        """Words are, and so is a target that has exactly the numbers 0, 1, ... k - 1."""
        numbers = set(self.values.values()) - {None}
        if numbers:
            is_counting = self.is_target and numbers == set(range(len(numbers)))
            if is_counting:
                self.known = Column(self.name, [str(n) for n in range(len(numbers))], "0")
            return is_counting
        words = {word for word in self.words.values() if word.lower() not in _GAPS}
        if words and all(map(_WITH_UNIT.match, words)):
            problem = "a number with a unit, or a date. Save the column as plain numbers"
        elif len(words) > max(_FEW_WORDS, len(self.cells) / 2):
            problem = f"one of {len(words):,} different words, as in a column of names"
        elif len(spellings := Counter(map(str.lower, words))) < len(words):
            words = {word for word in words if spellings[word.lower()] > 1}
            problem = "also spelt with other capitals. Spell it one way"
        else:
            return bool(words)
        row = next(row for row, cell in enumerate(self.cells) if self.words[cell] in words)
        fix = f"If these are categories, pass {self.say_so}.{self._or_leave_out}"
        raise self.sheet.refusal(row, self.name, f"{brief(self.cells[row])} is {problem}.", fix)

    def _to_categories(self, is_declared: bool) -> None:
        """Among declared categories, "NA" may be North America, so only an empty cell is a gap."""
        known = set(self.known.categories or ()) if self.known else None
        for cell, word in self.words.items():
            category = word if self.values[cell] is None else f"{self.values[cell]:.15g}"
            if known is None:
                is_category = bool(word) if is_declared else word.lower() not in _GAPS
            else:
                is_category = category in known
            self.values[cell] = category if is_category else None

    @property
    def _or_leave_out(self) -> str:
        return "" if self.is_target else f" To leave the column out, pass drop=[{self.name!r}]."

    def kept_rows(self) -> Array:
        """True for each row that stays. A cell that has neither a value nor a remedy is refused."""
        bad = {cell for cell, value in self.values.items() if value is None}
        # A stray word may be a sign that the column is misread, so its remedy must name the column.
        strays = {cell for cell in bad if self.words[cell].lower() not in _GAPS}
        if refused := bad if self.remedy is None else set() if self.is_named else strays:
            raise self._refusal(refused, strays)
        if self.remedy != "drop":
            return np.ones(len(self.cells), bool)
        return np.array([cell not in bad for cell in self.cells])

    def _refusal(self, refused: set[str], strays: set[str]) -> FileError:
        numbers = [row for row, cell in enumerate(self.cells) if self.values[cell] is not None]
        if not self.has_categories and 0 < len(numbers) < sum(c in strays for c in self.cells):
            problem = f"{brief(self.cells[numbers[0]])} is a number among words."
            fix = f"If all are categories, pass {self.say_so}.{self._or_leave_out}"
            return self.sheet.refusal(numbers[0], self.name, problem, fix)
        row, *others = (row for row, cell in enumerate(self.cells) if cell in refused)
        word = self.words[self.cells[row]]
        fix = f"Pass missing={{{self.name!r}: 'drop'}} to drop such rows"
        fix += "." if self.is_target else ", or 'mean' or a value in place of 'drop' to fill them."
        if word.lower() in _GAPS:
            problem = f"the value is missing{f' ({word})' if word else ''}."
        elif self.has_categories:
            problem = f"{brief(word)} is none of {brief(self.known and self.known.categories)}."
        else:
            problem = f"{brief(word)} is not a number."
            fix += "" if self.known else f" If the column has categories, pass {self.say_so}."
        if others:
            problem += f" {len(others):,} more of its rows cannot be read either."
        return self.sheet.refusal(
            row, self.name, problem, fix + self._or_leave_out * (not self.known)
        )

    def encoded(self, kept: Array) -> tuple[Column, Array]:
        """For the kept rows: float32 numbers, or the int64 number of each one's category."""
        values = list(map(self.values.__getitem__, compress(self.cells, kept.tolist())))
        column = self.known or self._summary([value for value in values if value is not None])
        if None in values:
            filler = column.mean if self.remedy == "mean" else self._filler()
            values = [filler if value is None else value for value in values]
            column = self.known or self._summary(values)._replace(mean=column.mean)
        if column.categories is None:
            return column, np.array(values, np.float32)
        labels: dict[Value, int] = {category: n for n, category in enumerate(column.categories)}
        return column, np.array(list(map(labels.__getitem__, values)), np.int64)

    def _summary(self, values: list[Any]) -> Column:
        if not values and self.remedy == "mean":
            raise self.sheet.refusal(
                0, self.name, "no row has a value.", self._or_leave_out.strip()
            )
        if not self.has_categories:
            return Column(self.name, None, float(np.mean(values or [self._filler()])))
        counts = Counter(values or [self._filler()])
        numbers = {value: self.number(self.words[cell]) for cell, value in self.values.items()}
        categories = sorted(counts, key=lambda c: (numbers.get(c) is None, numbers.get(c) or 0, c))
        return Column(self.name, categories, max(categories, key=counts.__getitem__))

    def _filler(self) -> Value:
        remedy: Any = self.remedy
        is_number = isinstance(remedy, Real) and abs(float(remedy)) < np.finfo("float32").max
        if not self.has_categories and is_number:
            return float(remedy)
        if self.has_categories and (is_number or isinstance(remedy, str)):
            category = f"{remedy:.15g}" if is_number else tidy(remedy)
            if not self.known or category in (self.known.categories or ()):
                return category
        raise UsageError(
            f"{brief(remedy)} cannot fill the gaps in the column {self.name!r}.",
            "Make missing 'drop', 'mean' or one of the column's values, or a dict by column.",
        )


def _names(argument: str, given: Any) -> list[str]:
    names = [] if given is None else [given] if isinstance(given, str) else given
    fix = "Give a column's name, or a list of names. If the file has none, pass header=[...]."
    return [tidy(name) for name in strings(argument, names, fix)]
