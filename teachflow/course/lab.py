"""`teachflow lab`, which copies a course to a folder and opens JupyterLab there."""

import errno
import json
import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

from teachflow.core.errors import UsageError
from teachflow.course.copies import Copy
from teachflow.course.lessons import BUNDLED, Course, course_at
from teachflow.files.writing import SaveError, write_file
from teachflow.languages import writing_in
from teachflow_widgets.translation import tr

KERNEL_FLAGS = ["--IPKernelApp.extra_extensions=teachflow.notebook.restarts"]
_DEFAULT_FLAGS = {
    # Left alone, each of these three would use the network.
    "--LabApp.news_url": "None",
    "--LabApp.check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager": "readonly",
}
_DEFAULT_SETTINGS = {
    # Otherwise a question about Jupyter's news covers a corner of the first page.
    "@jupyterlab/apputils-extension:notification": {"fetchNews": "false"},
    # Otherwise a link to the glossary opens its source in the editor.
    "@jupyterlab/docmanager-extension:plugin": {"defaultViewers": {"markdown": "Markdown Preview"}},
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "Other flags, such as --port and --no-browser, go to JupyterLab."
    parser.add_argument(
        "--course", type=Path, metavar="DIR", help="a teacher's course (default: the bundled one)"
    )
    parser.add_argument(
        "--dir",
        help="the folder for your copy (default: ./teachflow-lessons, or ./COURSE-lessons)",
    )
    parser.add_argument(
        "--language",
        metavar="CODE",
        help="zh for Chinese, or en. The folder keeps it, and changing it keeps your work",
    )
    parser.add_argument(
        "--restore",
        metavar="LESSON",
        help="bring back one lesson, by number or name, keep your version beside it, and exit",
    )


def main(options: Namespace, jupyter_args: Sequence[str]) -> int:
    course = course_at(options.course)
    folder = Path(os.path.expanduser(options.dir or f"{course.name}-lessons")).absolute()
    if options.restore is not None:
        with _writing_to(folder, course):
            lesson = options.restore.replace("\\", "/").removeprefix("./")
            copy = Copy(course, folder, options.language)
            with writing_in(copy.language, course.folder):
                print(*copy.restore(lesson), sep="\n")
        return 0
    names = {flag.partition("=")[0] for flag in jupyter_args}
    if names & {"--notebook-dir", "--ServerApp.root_dir"}:
        raise UsageError("JupyterLab has to start where the lessons are.", "Use --dir FOLDER.")
    with _writing_to(folder, course):
        copy = Copy(course, folder, options.language)
    with _writing_to(folder, course), writing_in(copy.language, course.folder):
        for line in copy.refresh():
            print(line)
        where = tr(
            "Your lessons are in {folder}. Press Ctrl-C here to stop JupyterLab.", folder=folder
        )
    print(where, flush=True)
    ours = _DEFAULT_FLAGS | {
        "--LabApp.default_url": f"/lab/tree/{quote(copy.first_page)}",
        "--ServerApp.root_dir": str(folder),
    }
    # JupyterLab refuses a flag that comes twice, so the user's replace ours.
    flags = [f"{name}={value}" for name, value in ours.items() if name not in names]
    _serve([*flags, *jupyter_args])
    return 0


@contextmanager
def _writing_to(folder: Path, course: Course) -> Iterator[None]:
    fix = "Give --dir another folder, one that you may write to."
    if BUNDLED.holds(folder) or Path(os.path.realpath(folder)) == course.folder:
        raise UsageError(f"{folder} holds the original lessons.", fix)
    try:
        yield
    except OSError as error:
        in_the_way = error.errno in (errno.EEXIST, errno.ENOTDIR)
        if isinstance(error, SaveError) and not in_the_way:
            raise UsageError(error.problem, fix) from None
        reason = "a file is in the way" if in_the_way else error.strerror
        raise UsageError(f"Cannot put the lessons in {folder}: {reason}.", fix) from None


def _serve(flags: list[str]) -> None:
    from ipykernel.kernelspec import write_kernel_spec
    from jupyterlab.labapp import LabApp

    # Jupyter takes the first of each file that it finds, so this folder goes first on its paths.
    with TemporaryDirectory(prefix="teachflow-", ignore_cleanup_errors=True) as folder:
        # The user may have a kernel called python3 that runs another Python, without teachflow.
        write_kernel_spec(Path(folder, "kernels", "python3"), extra_arguments=KERNEL_FLAGS)
        overrides = Path(folder, "labconfig", "default_setting_overrides.json")
        write_file(overrides, json.dumps(_DEFAULT_SETTINGS).encode())
        for name in ("JUPYTER_PATH", "JUPYTER_CONFIG_PATH"):
            os.environ[name] = os.pathsep.join(filter(None, [folder, os.environ.get(name)]))
        LabApp.launch_instance(flags)  # type: ignore[no-untyped-call]
