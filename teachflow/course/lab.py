"""`teachflow lab`, which copies the lessons to a folder and opens JupyterLab there."""

import errno
import json
import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from teachflow.core.errors import UsageError
from teachflow.course import copies, lessons
from teachflow.files.writing import SaveError, write_file

_DEFAULT_FLAGS = {
    "--LabApp.default_url": f"/lab/tree/{lessons.START_PAGE}",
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
        "--dir",
        default="teachflow-lessons",
        help="the folder for your copy of the lessons (default: ./%(default)s)",
    )
    parser.add_argument(
        "--restore",
        metavar="LESSON",
        help="bring back one lesson, by number or name, keep your version beside it, and exit",
    )


def main(options: Namespace, jupyter_args: Sequence[str]) -> int:
    folder = Path(os.path.expanduser(options.dir)).absolute()
    if options.restore is not None:
        stems = [name.removesuffix(".ipynb") for name in lessons.notebook_names()]
        stem = lessons.stem_called(options.restore and Path(options.restore).as_posix(), stems)
        with _writing_to(folder):
            print(*copies.restore(f"{stem}.ipynb", folder), sep="\n")
        return 0
    flags = _jupyter_flags(folder, jupyter_args)
    with _writing_to(folder):
        for line in copies.refresh(folder):
            print(line)
    print(f"Your lessons are in {folder}. Press Ctrl-C here to stop JupyterLab.", flush=True)
    _serve(flags)
    return 0


@contextmanager
def _writing_to(folder: Path) -> Iterator[None]:
    fix = "Give --dir another folder, one that you may write to."
    if Path(os.path.realpath(folder)).is_relative_to(lessons.LESSONS):
        raise UsageError(f"{folder} is where teachflow keeps the original lessons.", fix)
    try:
        yield
    except OSError as error:
        in_the_way = error.errno in (errno.EEXIST, errno.ENOTDIR)
        if isinstance(error, SaveError) and not in_the_way:
            raise UsageError(error.problem, fix) from None
        reason = "a file is in the way" if in_the_way else error.strerror
        raise UsageError(f"Cannot put the lessons in {folder}: {reason}.", fix) from None


def _jupyter_flags(folder: Path, given: Sequence[str]) -> list[str]:
    """JupyterLab refuses a flag that comes twice, so the user's replace ours."""
    names = {flag.partition("=")[0] for flag in given}
    if names & {"--notebook-dir", "--ServerApp.root_dir"}:
        raise UsageError("JupyterLab has to start where the lessons are.", "Use --dir FOLDER.")
    ours = {**_DEFAULT_FLAGS, "--ServerApp.root_dir": str(folder)}
    return [*(f"{name}={value}" for name, value in ours.items() if name not in names), *given]


def _serve(flags: list[str]) -> None:
    from ipykernel.kernelspec import write_kernel_spec
    from jupyterlab.labapp import LabApp

    # Jupyter takes the first of each file that it finds, so this folder goes first on its paths.
    with TemporaryDirectory(prefix="teachflow-") as folder:
        # The user may have a kernel called python3 that runs another Python, without teachflow.
        write_kernel_spec(Path(folder, "kernels", "python3"))
        overrides = Path(folder, "labconfig", "default_setting_overrides.json")
        write_file(overrides, json.dumps(_DEFAULT_SETTINGS).encode())
        for name in ("JUPYTER_PATH", "JUPYTER_CONFIG_PATH"):
            os.environ[name] = os.pathsep.join(filter(None, [folder, os.environ.get(name)]))
        LabApp.launch_instance(flags)  # type: ignore[no-untyped-call]
