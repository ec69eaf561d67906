"""The files of a course that students get, in the form in which they get them.

`lab`, `release`, `export` and marking all take them from here, so none of them sees an answer.
"""

import io
import os
import re
import zipfile
from codecs import BOM_UTF8
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from teachflow.core.errors import UsageError
from teachflow.course import answers, notebooks, translating
from teachflow.course.lessons import Course
from teachflow.files.reading import DATA, read_file
from teachflow.languages import catalogs

# What teachflow writes says so, and is thus never taken for a part of the course.
COPY_RECORD, RELEASE_RECORD = ".teachflow-copies.json", ".teachflow-release.json"
EXPORT_RECORD = ".teachflow-export.json"
MARKS_HEADING = b"notebook,lesson,passed,total"
SIGNATURE = '<meta name="generator" content="teachflow {}">'

_NOT_THE_COURSE = (COPY_RECORD, RELEASE_RECORD, EXPORT_RECORD, "pyvenv.cfg")
_LITTER = re.compile(r"(?i)\..*|__pycache__|__MACOSX|Thumbs\.db|desktop\.ini|.*\.py[co]")
_BACKUP = re.compile(
    r"(?i).*~|~.*|#.*#|.*\.(bak\d*|backup|old|orig|rej|save|swp|tmp)(\.\w+)?|backups?"
    r"|.*(-Copy\d+| copy( \d+)?|副本|_edited_\d+|[-_](bak|backup))( \(\d+\))?(\.\w+)?"
)
_TEXT_KINDS = {".py": "code", ".md": "markdown", ".txt": "markdown"}
_PRINTOUTS = (".html", ".pdf", ".tex", ".py", ".md")
_MOST_FILES = 20_000


@dataclass(frozen=True)
class Handout:
    files: dict[str, bytes]  # by path, with / on every system
    withheld: dict[str, str]  # why not, by path

    @property
    def notebooks(self) -> list[str]:
        """Those at the top of the folder, in order."""
        return [name for name in self.files if name.endswith(".ipynb") and "/" not in name]


def handout(course: Course) -> Handout:
    files, size = {}, 0
    withheld: dict[str, str] = {}
    for name in sorted(_walk(course, course.folder, withheld), key=_in_order):
        path = course.folder / name
        with blaming(path):
            if name.endswith(".ipynb"):
                content = notebooks.as_bytes(answers.for_students(notebooks.load(path)))
            else:
                content = _without_answers(read_file(path, DATA), path.suffix)
        if reason := None if course.is_bundled else _what_it_gives_away(name, content):
            withheld[name] = reason
            continue
        files[name] = content
        if (size := size + len(content)) > DATA.size or len(files) > _MOST_FILES:
            raise UsageError(
                f"{course.folder} has over {DATA} or {_MOST_FILES:,} files.",
                "Move out what the notebooks do not need.",
            )
    if not course.is_bundled:
        files |= translating.for_students(course, files)
    if not (given := Handout(files, withheld)).notebooks:
        raise UsageError(f"The only notebooks in {course.folder} are hidden files or backups.")
    return given


def _in_order(name: str) -> list[str]:
    """Lesson 10 comes after lesson 9, with a leading zero or without."""
    return [part.zfill(9) if part.isdecimal() else part for part in re.split(r"(\d+)", name)]


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        raise UsageError(f"{path}: {error.problem}", error.fix) from None


def _walk(course: Course, folder: Path, withheld: dict[str, str]) -> Iterator[str]:
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        raise UsageError(f"Cannot read {folder}: {error.strerror}.") from None
    for path in paths:
        name = path.relative_to(course.folder).as_posix()
        if _LITTER.fullmatch(path.name):
            continue
        if name == catalogs.LOCALE and (found := list(path.glob("*/*.po"))):
            strays = {one.parent.name for one in found} - set(catalogs.languages(course.folder))
            withheld |= {f"{name}/{stray}": "not a language's code" for stray in strays}
            continue  # its catalogs are made afresh, from what is handed out
        if reason := _why_withheld(course, path):
            withheld[name] = reason
        elif path.is_dir():
            yield from _walk(course, path, withheld)
        else:
            yield name


def _why_withheld(course: Course, path: Path) -> str | None:
    if course.is_bundled:
        is_script = path.suffix == ".py" and path.parent != course.folder
        wanted = is_script or path.suffix in (".ipynb", ".md") or path.is_dir()
        return None if wanted else "a tool of the lessons' authors"
    real = Path(os.path.realpath(path))
    if path.is_symlink() and any(parent.resolve().is_relative_to(real) for parent in path.parents):
        return "a link to a folder above it"
    for seen_as in (path, real) if course.holds(real) else (path,):
        parts = seen_as.relative_to(course.folder).as_posix().lower().split("/")
        if "private" in parts or (parts[0] == "checks" and "private" in "/".join(parts)):
            return "private"
        if "solutions" in parts:
            return "answers"
        if any(_BACKUP.fullmatch(part) or _LITTER.fullmatch(part) for part in parts):
            return "a backup"
    if path.suffix in _PRINTOUTS and path.with_suffix(".ipynb").exists():
        return "made from a notebook"
    if any(os.path.exists(path / name) for name in _NOT_THE_COURSE):
        return "not a part of the course"
    return None


def _without_answers(content: bytes, suffix: str) -> bytes:
    if suffix not in _TEXT_KINDS:
        return content
    text = content.decode(errors="surrogateescape")  # so that GBK comes through unchanged
    return answers.without_answers(text, _TEXT_KINDS[suffix]).encode(errors="surrogateescape")


def _what_it_gives_away(name: str, content: bytes) -> str | None:
    if name.endswith(".ipynb"):
        if "/" not in name:
            return None
        notebook = notebooks.summary(name, notebooks.parse(content))
        return "exercises, but not a lesson" if notebook.checks or notebook.test_ids else None
    if content.removeprefix(BOM_UTF8).startswith(MARKS_HEADING) or is_signed(content, "check"):
        return "marks"
    for region in (answers.SOLUTION, answers.HIDDEN_TESTS, answers.MARK_SCHEME):
        if any(f"BEGIN {region}".encode(code) in content for code in ("ascii", "utf-16-le")):
            return "answers"
    with suppress(zipfile.BadZipFile, ValueError), zipfile.ZipFile(io.BytesIO(content)) as archive:
        if any(re.search(r"\.(ipynb|zip)$|private/", member) for member in archive.namelist()):
            return "an archive of notebooks or checks"
    return None


def is_signed(page: bytes, command: str) -> bool:
    return SIGNATURE.format(command).encode() in page[:1000]


@contextmanager
def scratch_copy(files: Mapping[str, bytes]) -> Iterator[Path]:
    """A folder with these files, for one run of a notebook."""
    # Windows cannot delete a file that a process, left behind by the notebook, still has open.
    with TemporaryDirectory(prefix="teachflow-", ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch, "course")
        folder.mkdir()
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        yield folder


def portable(name: str) -> str:
    """A relative path that stays in its folder, and that Windows accepts too."""
    parts = []
    for part in PurePosixPath(name).parts:
        part = re.sub(r'[<>:"/\\|?*\x00-\x1f\ud800-\udfff]|[. ]$', "_", part)
        is_device = re.match(r"(?i)(con|prn|aux|nul|(com|lpt)[\d¹²³]) *(\.|$)", part)
        parts.append(f"_{part}" if is_device else part)
    return "/".join(parts)
