"""The `teachflow` command: `lab` opens the lessons, and `run` runs a script."""

import argparse
import sys
from collections.abc import Sequence

from teachflow import lab, script
from teachflow.core.errors import TeachflowError


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="teachflow", description="Watch a deep-learning framework work."
    )
    commands = parser.add_subparsers(dest="command", required=True)
    # Without abbreviations, so that none of JupyterLab's own flags is taken for one of ours.
    lab.add_arguments(
        commands.add_parser("lab", help="open the lessons in JupyterLab", allow_abbrev=False)
    )
    script.add_arguments(
        commands.add_parser("run", help="run a script written for one of the frameworks")
    )
    options, others = parser.parse_known_args(arguments)
    try:
        if options.command == "lab":
            return lab.main(options, others)
        if others:
            parser.error(f"unrecognized arguments: {' '.join(others)}")
        return script.main(options)
    except TeachflowError as error:
        print(f"teachflow: {error.problem} {error.fix}".strip(), file=sys.stderr)
        return 2
