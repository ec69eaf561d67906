"""Quotes teachflow's source in a lesson, from the installed file.

>>> shown = excerpt("teachflow_kernels/updates.py", "def sgd", "return")
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.resources import files
from textwrap import dedent

from teachflow_widgets.translation import tr


@dataclass(frozen=True, repr=False)
class Excerpt:
    path: str
    code: str

    def __repr__(self) -> str:
        return f"# {self.path}\n{self.code}"

    def _repr_markdown_(self) -> str:
        return f"```python\n{self!r}\n```"


class Moved(Excerpt):
    """A student's copy of a lesson may be older than the source, and must still run."""

    def __repr__(self) -> str:
        return tr(
            "This passage has moved since your copy of the lesson was made: `{path}` no "
            "longer has it. The rest of the lesson still works. For the current lesson, run "
            "`teachflow lab --restore` with its number. Your version is kept beside it.",
            path=self.path,
        )

    def _repr_markdown_(self) -> str:
        return f"> {self!r}"


def excerpt(path: str, first: str, last: str = "", fold: Sequence[str] = ()) -> Excerpt:
    """The first line that contains `first` and, if given, on to the next that contains `last`.

    A line that starts with one of `fold` has the block below it shown as `...`. If the lines
    are not there, the result says so.
    """
    package, _, inside = path.partition("/")
    try:
        lines = files(package).joinpath(inside).read_text(encoding="utf-8").splitlines()
        start = next(i for i, line in enumerate(lines) if first in line)
        end = next(i for i in range(start, len(lines)) if last in lines[i])
    except (ImportError, OSError, StopIteration):
        return Moved(path, "")
    return Excerpt(path, dedent("\n".join(_folded(lines[start : end + 1], tuple(fold)))))


def _folded(lines: list[str], headings: tuple[str, ...]) -> Iterator[str]:
    hidden = ""  # the indent of the block that is being left out
    for line in lines:
        if hidden and (line.startswith(hidden) or not line):
            continue
        if line.lstrip().startswith(headings):
            hidden = line.removesuffix(line.lstrip()) + "    "
            yield f"{line.rpartition(':')[0]}: ..."
        else:
            hidden = ""
            yield line
