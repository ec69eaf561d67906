"""The bundled lessons: where they are, which files a student gets, and what a name refers to."""

from collections.abc import Sequence
from pathlib import Path

from teachflow.core.errors import UsageError, suggestion

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel has the lessons inside the package, and a checkout has them beside it.
LESSONS = _PACKAGE / "lessons" if (_PACKAGE / "lessons").is_dir() else _PACKAGE.parent / "lessons"
START_PAGE, GLOSSARY = "start.ipynb", "glossary.md"


def notebook_names() -> list[str]:
    return _names([*LESSONS.glob("*.ipynb"), *LESSONS.glob("solutions/*.ipynb")])


def file_names() -> list[str]:
    """Those, the glossary, and each project: a folder of scripts with a README."""
    readmes = list(LESSONS.glob("[!.]*/README.md"))
    scripts = [script for readme in readmes for script in readme.parent.glob("*.py")]
    return [*notebook_names(), GLOSSARY, *_names(readmes + scripts)]


def _names(paths: list[Path]) -> list[str]:
    return sorted(path.relative_to(LESSONS).as_posix() for path in paths)


def stem_called(name: str, stems: Sequence[str]) -> str:
    """`3`, `03`, `03_fitting_a_line` and that file's name all mean the same lesson."""
    wanted = name.removesuffix(".ipynb")
    for stem in stems:
        if wanted == stem or stem.startswith(f"{wanted:0>2}_"):
            return stem
    lessons = [stem for stem in stems if "/" not in stem]
    raise UsageError(
        f"There is no lesson {name!r}.",
        suggestion(wanted, lessons) or f"Give a lesson's number, or one of: {', '.join(lessons)}.",
    )
