"""What does `teachflow lab` do? It copies the lessons to a folder, and opens JupyterLab there.

The copies have no outputs, which would give the predictions away. They belong to the student, so
only `--restore` writes over a file, and it keeps a copy.
"""

import json
import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from teachflow.core.errors import UsageError, suggestion
from teachflow.files.writing import SaveError, write_file

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel has the lessons inside the package, and a checkout has them beside it.
LESSONS = _PACKAGE / "lessons" if (_PACKAGE / "lessons").is_dir() else _PACKAGE.parent / "lessons"
START_PAGE, GLOSSARY = "start.ipynb", "glossary.md"

_DEFAULT_FLAGS = {
    "--LabApp.default_url": f"/lab/tree/{START_PAGE}",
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
        with _writing_to(folder):
            print(_restore(_lesson_called(options.restore), folder))
        return 0
    flags = _jupyter_flags(folder, jupyter_args)
    with _writing_to(folder):
        for lesson in _notebooks():
            if not os.path.lexists(folder / lesson):
                _write_new(folder / lesson, _without_outputs(lesson))
        for file in [Path(GLOSSARY), *_project_files()]:
            if not os.path.lexists(folder / file):
                _write_new(folder / file, (LESSONS / file).read_bytes())
    print(f"Your lessons are in {folder}. Press Ctrl-C here to stop JupyterLab.", flush=True)
    _serve(flags)
    return 0


def _notebooks() -> list[Path]:
    found = [*LESSONS.glob("*.ipynb"), *LESSONS.glob("solutions/*.ipynb")]
    return sorted(path.relative_to(LESSONS) for path in found)


def _project_files() -> list[Path]:
    """A project is a folder of scripts with a README. Their results are not copied."""
    readmes = list(LESSONS.glob("[!.]*/README.md"))
    scripts = [script for readme in readmes for script in readme.parent.glob("*.py")]
    return sorted(path.relative_to(LESSONS) for path in readmes + scripts)


def _without_outputs(lesson: Path) -> bytes:
    import nbformat  # slow to import, and `teachflow run` has no use for it

    notebook = nbformat.read(LESSONS / lesson, as_version=4)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
    return f"{nbformat.writes(notebook)}\n".encode()


def _write_new(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_file(path, content)


@contextmanager
def _writing_to(folder: Path) -> Iterator[None]:
    fix = "Give --dir another folder, one that you may write to."
    if Path(os.path.realpath(folder)).is_relative_to(LESSONS):
        raise UsageError(f"{folder} is where teachflow keeps the original lessons.", fix)
    try:
        yield
    except SaveError as error:
        raise UsageError(error.problem, fix) from None
    except OSError as error:
        reason = "a file is in the way" if isinstance(error, FileExistsError) else error.strerror
        raise UsageError(f"Cannot put the lessons in {folder}: {reason}.", fix) from None


def _lesson_called(name: str) -> Path:
    """`3`, `03`, `03_fitting_a_line` and that file's name all mean the same lesson."""
    known = {path.with_suffix("").as_posix(): path for path in _notebooks()}
    wanted = Path(name).as_posix().removesuffix(".ipynb")
    for stem, path in known.items():
        if wanted == stem or stem.startswith(f"{wanted:0>2}_"):
            return path
    lessons = [stem for stem in known if "/" not in stem]
    raise UsageError(
        f"There is no lesson {name!r}.",
        suggestion(wanted, lessons) or f"Give a lesson's number, or one of: {', '.join(lessons)}.",
    )


def _restore(lesson: Path, folder: Path) -> str:
    """Put the lesson back as it was first copied, and say what was done."""
    if not any(os.path.lexists(folder / notebook) for notebook in _notebooks()):
        raise UsageError(
            f"There are no lessons in {folder}, so there is nothing to restore.",
            "Run this where you ran `teachflow lab`, or give --dir the folder that has them.",
        )
    path, fresh = folder / lesson, _without_outputs(lesson)
    if path.is_file() and path.read_bytes() == fresh:
        return f"{path} has not been changed, so there is nothing to restore."
    report = [f"Restored {path}."]
    if os.path.exists(path):
        names = (path.with_stem(f"{path.stem}_edited_{number}") for number in count(1))
        kept = next(name for name in names if not os.path.lexists(name))
        write_file(kept, path.read_bytes(), like=path)
        report.append(f"Your version is beside it, as {kept.name}.")
        report.append("If the lesson is open, choose File > Reload Notebook from Disk.")
    _write_new(path, fresh)
    return "\n".join(report)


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
        _write_new(overrides, json.dumps(_DEFAULT_SETTINGS).encode())
        for name in ("JUPYTER_PATH", "JUPYTER_CONFIG_PATH"):
            os.environ[name] = os.pathsep.join(filter(None, [folder, os.environ.get(name)]))
        LabApp.launch_instance(flags)  # type: ignore[no-untyped-call]
