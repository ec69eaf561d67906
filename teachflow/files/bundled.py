"""Where the package and its lessons are."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
# A wheel has the lessons inside the package, and a checkout has them beside it.
LESSONS = PACKAGE / "lessons" if (PACKAGE / "lessons").is_dir() else PACKAGE.parent / "lessons"
