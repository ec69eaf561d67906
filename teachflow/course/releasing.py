"""`teachflow course new`, which starts a course, and `release`, which writes the students' copy."""

import os
from collections.abc import Iterator
from pathlib import Path

from teachflow.core.errors import UsageError
from teachflow.course import answers, handouts, marking, notebooks, running, syllabus, translating
from teachflow.course.fingerprints import as_record, fingerprint, fingerprint_of, read_record
from teachflow.course.handouts import RELEASE_RECORD, Handout
from teachflow.course.lessons import Course
from teachflow.course.marking import Report
from teachflow.course.notebooks import PACKAGED_CHECKS
from teachflow.course.syllabus import Lesson
from teachflow.files.folders import write_files
from teachflow.files.writing import UNFINISHED
from teachflow.languages import catalogs

STARTER = Path(__file__).with_name("starter-course")
_LEFT_BY_PROGRAMS = {"__pycache__", ".ipynb_checkpoints", ".DS_Store"}


def new(folder: Path) -> list[str]:
    if os.path.lexists(folder) and (not folder.is_dir() or _files_in(folder)):
        raise UsageError(f"{folder} already exists, and is not an empty folder.", "Choose another.")
    names = [name for name in _files_in(STARTER) if _LEFT_BY_PROGRAMS.isdisjoint(name.split("/"))]
    write_files(folder, {name: (STARTER / name).read_bytes() for name in names})
    return [f"Made a course in {folder}:", *(f"  {name}" for name in names)]


def release(course: Course, folder: Path, seconds: float, jobs: int) -> list[str]:
    """Write nothing unless every notebook runs and its answers pass. Say what was done."""
    course.refuse_inside(folder)
    given = handouts.handout(course)
    _refuse_unportable_names(given)
    _replaceable_files(folder)
    lessons = syllabus.lessons_of(course, given)

    async def try_out(lesson: Lesson) -> tuple[Report, list[str], list[str]]:
        return await _try_out(course, given, lesson, seconds)

    results = running.several_at_once(try_out, lessons, jobs, progress=True)
    if faults := [fault for _, found, _ in results for fault in found]:
        raise UsageError("\n  ".join(["Nothing was released.", *faults]))

    record = {name: fingerprint_of(name, content) for name, content in given.files.items()}
    removed: dict[str, bytes | None] = dict.fromkeys(_replaceable_files(folder))
    write_files(folder, removed | given.files | {RELEASE_RECORD: as_record(record)})
    scores = {f"{report.lesson}.ipynb": _score(report) for report, _, _ in results}
    warnings = [warning for _, _, found in results for warning in found]
    warnings += _unused_private_checks(course, lessons)
    warnings += _stale_translations(course, given)
    return [
        f"Wrote the students' copy to {folder}:",
        *_abridged([f"  {name}{scores.get(name, '')}" for name in given.files]),
        *["Left out:"] * bool(given.withheld),
        *_abridged([f"  {name} ({reason})" for name, reason in sorted(given.withheld.items())]),
        *(f"Warning: {warning}" for warning in warnings),
    ]


async def _try_out(
    course: Course, given: Handout, lesson: Lesson, seconds: float
) -> tuple[Report, list[str], list[str]]:
    """The marks of the teacher's own answers, the faults, and the warnings."""
    path = course.folder / f"{lesson.name}.ipynb"
    answered = notebooks.read(path)
    report = await marking.mark(answered, lesson, given.files, course.folder, seconds)
    faults = list(_faults(report, lesson))
    if not faults and lesson.modules and _has_private_checks(course, given):
        public = await marking.mark(answered, lesson, given.files, None, seconds)
        faults = [f"with the students' checks, {fault}" for fault in _faults(public, lesson)]
    warnings = list(_unmarked_parts(path, lesson, report))
    if not faults and report.passed:
        blank = await marking.mark(lesson.notebook, lesson, given.files, course.folder, seconds)
        warnings += [
            f"{mark.name} passes as students get it. Is its answer outside BEGIN SOLUTION?"
            for mark in blank.exercises
            if mark.status == "pass"
        ]
    faults, warnings = ([f"{path.name}: {line}" for line in lines] for lines in (faults, warnings))
    return report, faults, warnings


def _score(report: Report) -> str:
    counts = {"exercise": len(report.exercises), "point": report.possible}
    words = ", ".join(f"{count:g} {noun}{'s' * (count != 1)}" for noun, count in counts.items())
    return f": {words}" if report.exercises else ""


def _has_private_checks(course: Course, given: Handout) -> bool:
    paths = (course.folder / "checks").rglob("*.py")
    names = {path: path.relative_to(course.folder).as_posix() for path in paths}
    return any(given.files.get(name) != path.read_bytes() for path, name in names.items())


def _faults(report: Report, lesson: Lesson) -> Iterator[str]:
    if report.problem:
        yield report.problem
        return
    yield from (f"code cell {number} raised {error}" for number, error in report.errors.items())
    for mark in report.exercises:
        if mark.status == "wrong":
            yield f"your answer to {mark.name} does not pass. {mark.message}"
        elif mark.status == "missing":
            yield mark.message
        # An exercise borrowed from a bundled lesson needs no answer: it has one in teachflow.
        elif mark.status == "blank" and not lesson.modules[mark.name].startswith(PACKAGED_CHECKS):
            yield f"{mark.name} has no answer. Write one between BEGIN SOLUTION and END SOLUTION."


def _stale_translations(course: Course, given: Handout) -> Iterator[str]:
    for language in catalogs.languages(course.folder):
        if stale := translating.translate(course, given.files, language, write=False):
            yield (
                f"{len(stale)} of the messages stay in English in {language!r}. "
                f"`teachflow course translate DIR --language {language}` lists them."
            )


def _unused_private_checks(course: Course, lessons: list[Lesson]) -> Iterator[str]:
    used = {module.rpartition(".")[2] for lesson in lessons for module in lesson.modules.values()}
    for path in sorted(course.folder.glob("checks/private/*.py")):
        if path.stem not in used and b"@exercise" in path.read_bytes():
            yield f"checks/private/{path.name} is not used: no lesson has checks of that name."


def _unmarked_parts(path: Path, lesson: Lesson, report: Report) -> Iterator[str]:
    for name in lesson.notebook.exercises:
        if name not in lesson.modules:
            yield f"check.{name} is not marked. Put `from checks import NAME as check` above it."
    for name in report.unknown:
        yield f"the call of the check {name} is hidden from students, so it is not marked."
    for number, cell in enumerate(notebooks.load(path)["cells"], 1):
        noted = notebooks.nbgrader(cell)
        if noted.get("task") or (noted.get("grade") and noted.get("solution")):
            yield f"cell {number} is for marking by hand, which `teachflow check` leaves to you."
        elif answers.has_region(cell["source"], answers.HIDDEN_TESTS) and not noted.get("grade"):
            yield (
                f"the hidden tests of cell {number} are not marked, as it is no nbgrader test "
                "cell. Move them to checks/private/."
            )


def _refuse_unportable_names(given: Handout) -> None:
    seen: dict[str, str] = {}
    for name in given.files:
        if handouts.portable(name) != name:
            fix = f"Rename it, to {handouts.portable(name)!r} for example."
            raise UsageError(f"Windows does not allow the name {name!r}.", fix)
        if (other := seen.setdefault(name.casefold(), name)) != name:
            problem = f"On Windows and macOS, {other!r} and {name!r} are one file."
            raise UsageError(problem, "Rename one.")


def _replaceable_files(folder: Path) -> list[str]:
    """Those of an earlier release. Any other might be someone's work, or hold an answer."""
    if os.path.lexists(folder) and not folder.is_dir():
        raise UsageError(f"{folder} is a file.", "Release to a folder.")
    record = read_record(folder / RELEASE_RECORD)
    names = [name for name in _files_in(folder) if name != RELEASE_RECORD]
    for name in names:
        is_litter = bool(record) and not _LEFT_BY_PROGRAMS.isdisjoint(name.split("/"))
        if not is_litter and record.get(name) != fingerprint(folder / name):
            raise UsageError(
                f"{folder / name} is in the way: no earlier release wrote it, or it was edited.",
                "Move it, or release to another folder.",
            )
    return names


def _files_in(folder: Path) -> list[str]:
    """Less those of git, so that a release can be a repository."""
    paths = [path.relative_to(folder) for path in sorted(folder.rglob("*")) if not path.is_dir()]
    return [path.as_posix() for path in paths if path.parts[0] not in (".git", UNFINISHED)]


def _abridged(lines: list[str], most: int = 60) -> list[str]:
    return lines if len(lines) <= most else [*lines[:most], f"  and {len(lines) - most} more"]
