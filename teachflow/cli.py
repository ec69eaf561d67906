"""The `teachflow` command: `lab` and `run` for everyone, and `check` and `export` for teachers."""

import argparse
import io
import sys
from collections.abc import Sequence
from pathlib import Path

from teachflow.core.errors import TeachflowError
from teachflow.course import lab
from teachflow.dialects import script

_ABOUT_CHECK = """Run students' notebooks, each in its own kernel, and print which exercises pass.
The checks that came with teachflow decide, whatever a notebook has made of its own. This RUNS THEIR
CODE, with your access to files and the network: for notebooks that you do not trust, use a
container or a spare account."""
_ABOUT_EXPORT = """Write the lessons and solutions, with their stored outputs, as HTML pages. They
need no network, server or Python, and their steppers work. Open index.html to begin."""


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
        return {"run": script.main, "check": _check, "export": _export}[options.command](options)
    except TeachflowError as error:
        print(f"teachflow: {error.problem} {error.fix}".strip(), file=sys.stderr)
        return 2


def positive(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 10**9:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="teachflow", description="Watch a deep-learning framework work."
    )
    add = parser.add_subparsers(dest="command", required=True).add_parser
    # Without abbreviations, so that none of JupyterLab's own flags is taken for one of ours.
    lab.add_arguments(add("lab", help="open the lessons in JupyterLab", allow_abbrev=False))
    script.add_arguments(add("run", help="run a script written for one of the frameworks"))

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
        help="a notebook, or a folder of them",
    )
    check.add_argument("--json", action="store_true", help="print JSON, with each check's message")
    check.add_argument(
        "--lesson", help="mark them all as this lesson, by number or name (default: each as itself)"
    )
    check.add_argument(
        "--timeout",
        type=positive,
        default=300,
        metavar="SECONDS",
        help="the time limit for each notebook (default: %(default)s)",
    )
    check.add_argument(
        "--jobs", type=positive, default=2, metavar="N", help="how many run at once (default: 2)"
    )

    export = add("export", help="write the course as offline web pages", description=_ABOUT_EXPORT)
    export.add_argument("folder", type=Path, metavar="DIR", help="where the pages go")
    return parser


def _check(options: argparse.Namespace) -> int:
    from teachflow.course import marking, table  # slow to import, and `run` has no use for them

    try:
        reports = marking.mark_all(options.notebooks, options.lesson, options.timeout, options.jobs)
    except KeyboardInterrupt:
        return 130
    print(table.as_json(reports) if options.json else table.as_tables(reports))
    return 0 if all(report.is_perfect for report in reports) else 1


def _export(options: argparse.Namespace) -> int:
    from teachflow.course import website

    folder = options.folder.expanduser().absolute()
    print(f"Wrote {website.export(folder)} pages. Open {folder / website.HOME} in a browser.")
    return 0
