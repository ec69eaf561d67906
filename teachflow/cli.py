"""The `teachflow` command: `lab` and `run`, and for teachers `course`, `check` and `export`."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from teachflow.core.errors import TeachflowError, UsageError
from teachflow.course import lab
from teachflow.course.lessons import course_at
from teachflow.dialects import script
from teachflow.files.writing import check_writable, saving, write_file

_ABOUT_CHECK = """Run students' notebooks, each in its own kernel, and print which exercises pass.
The course's own checks decide, whatever a notebook has made of its own. This RUNS THEIR
CODE, with your access to files and the network: for notebooks that you do not trust, use a
container or a spare account."""
_ABOUT_EXPORT = """Write the course as HTML pages. They need no network, server or Python, and their
steppers work. The bundled course shows its stored outputs. A teacher's course is run as students
get it, so that no output gives an answer away. Open index.html to begin."""
_ABOUT_RELEASE = """Run the course, check that its own answers pass, and write the students' copy,
which has no answers, outputs or private checks."""
_ABOUT_TRANSLATE = """Bring the catalogs in DIR/locale/CODE up to date with the course's English,
and list each message that is not translated, or whose English has changed."""


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name or a poem may have characters that this output lacks, as cp1252 lacks Chinese.
        sys.stdout.reconfigure(errors="backslashreplace")
    parser = _parser()
    options, others = parser.parse_known_args(arguments)
    try:
        if options.command == "lab":
            return lab.main(options, others)
        if others:
            parser.error(f"unrecognized arguments: {' '.join(others)}")
        commands = {"run": script.main, "course": _course, "check": _check, "export": _export}
        return commands[options.command](options)
    except KeyboardInterrupt:
        return 130
    except TeachflowError as error:
        print(f"teachflow: {error.problem} {error.fix}".strip(), file=sys.stderr)
        return 2


def positive(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 10**9:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def _path(text: str) -> Path:
    return Path(os.path.expanduser(text)).absolute()  # Windows's shells leave `~` alone


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="teachflow", description="Watch a deep-learning framework work."
    )
    add = parser.add_subparsers(dest="command", required=True).add_parser
    # Without abbreviations, so that none of JupyterLab's own flags is taken for one of ours.
    lab.add_arguments(add("lab", help="open the lessons in JupyterLab", allow_abbrev=False))
    script.add_arguments(add("run", help="run a script written for one of the frameworks"))

    course = add("course", help="start a course of your own, translate it or release it")
    add_step = course.add_subparsers(dest="step", required=True).add_parser
    new = add_step("new", help="make a small working course to start from")
    new.add_argument("folder", type=_path, metavar="DIR")
    release = add_step("release", help="write the students' copy", description=_ABOUT_RELEASE)
    release.add_argument("course", type=Path, metavar="DIR", help="the course, with its answers")
    release.add_argument("folder", type=_path, metavar="OUT", help="where the students' copy goes")
    translate = add_step(
        "translate",
        help="update a language's catalogs, and list what is stale",
        description=_ABOUT_TRANSLATE,
    )
    translate.add_argument("course", type=Path, metavar="DIR", help="the course")
    translate.add_argument("--language", required=True, metavar="CODE", help="such as zh or fr")
    translate.add_argument(
        "--check", action="store_true", help="change no file, and exit with 1 if anything is stale"
    )

    check = add(
        "check",
        help="run the code in students' notebooks, and mark their exercises",
        description=_ABOUT_CHECK,
        epilog="The exit status is 0 if every notebook ends and passes everything, and else 1.",
    )
    check.add_argument(
        "notebooks",
        nargs="+",
        type=Path,
        metavar="NOTEBOOK",
        help="a notebook, or a folder or zip of them",
    )
    check.add_argument("--json", action="store_true", help="print JSON, with each check's message")
    check.add_argument("--csv", type=_path, metavar="FILE", help="write the marks for Excel")
    check.add_argument(
        "--feedback", type=_path, metavar="DIR", help="write a page of feedback for each notebook"
    )
    check.add_argument(
        "--lesson", help="mark them all as this lesson, by number or name (default: each as itself)"
    )

    export = add("export", help="write the course as offline web pages", description=_ABOUT_EXPORT)
    export.add_argument("folder", type=_path, metavar="OUT", help="where the pages go")
    export.add_argument(
        "--language", default="en", metavar="CODE", help="zh for Chinese (default: %(default)s)"
    )

    for command in (check, export):
        command.add_argument(
            "--course", type=Path, metavar="DIR", help="your own course (default: the bundled one)"
        )
    for command in (release, check, export):
        command.add_argument(
            "--timeout",
            type=positive,
            default=300,
            metavar="SECONDS",
            help="the time limit for each notebook (default: %(default)s)",
        )
        command.add_argument(
            "--jobs", type=positive, default=2, metavar="N", help="how many at once (default: 2)"
        )
    return parser


def _course(options: argparse.Namespace) -> int:
    from teachflow.course import releasing  # slow to import, and `run` has no use for it

    if options.step == "translate":
        return _translate(options)
    if options.step == "new":
        lines = releasing.new(options.folder)
    else:
        course = course_at(options.course)
        lines = releasing.release(course, options.folder, options.timeout, options.jobs)
    print(*lines, sep="\n")
    return 0


def _translate(options: argparse.Namespace) -> int:
    from teachflow.course import handouts, translating

    course = course_at(options.course)
    files = handouts.handout(course).files
    stale = translating.translate(course, files, options.language, write=not options.check)
    print(*stale, f"{len(stale)} to translate." if stale else "Nothing is stale.", sep="\n")
    return 1 if stale and options.check else 0


def _check(options: argparse.Namespace) -> int:
    from teachflow.course import feedback, marking, table

    course = course_at(options.course)
    if options.csv:
        if options.csv.suffix.lower() in (".ipynb", ".zip"):
            raise UsageError(f"--csv would replace {options.csv}.", "Write --csv marks.csv.")
        check_writable(options.csv)
        if options.csv.is_file():  # Excel may have it open, and Windows then refuses
            with saving(options.csv), options.csv.open("ab"):
                pass
    if options.feedback:
        check_writable(options.feedback / "page.html")
    reports, passed_over = marking.mark_all(
        course, options.notebooks, options.lesson, options.timeout, options.jobs
    )
    print(table.as_json(reports) if options.json else table.as_tables(reports), flush=True)
    if passed_over:
        note = f"Passed over {passed_over} in solutions/ or with no exercises, like the start page."
        print(note, file=sys.stderr)
    if options.csv:
        write_file(options.csv, table.as_csv(reports))
    if options.feedback:
        feedback.write(reports, options.feedback, course)
    return 0 if all(report.is_perfect for report in reports) else 1


def _export(options: argparse.Namespace) -> int:
    from teachflow.course import website

    course = course_at(options.course)
    pages = website.export(course, options.folder, options.timeout, options.jobs, options.language)
    print(f"Wrote {pages} pages. Open {options.folder / website.HOME} in a browser.")
    return 0
