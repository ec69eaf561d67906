"""`%%mpiexec -n 2`, which runs a notebook's cell as a job of several processes.

The cell becomes a script, which shares no variable with the notebook. When the job has ended, what
each rank printed is shown, rank by rank. Read `training/parallel.py` next.
"""

import os
import pickle
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from teachflow.core import place
from teachflow.core.errors import TeachflowError, UsageError
from teachflow.extras import MissingExtra, how_to_install, import_extra
from teachflow.ops.mpi import launched_as
from teachflow.views.show import View, show
from teachflow.views.tracebacks import WIDTH, wrapped
from teachflow_widgets.translation import ENGLISH, current_language

MOST_RANKS = 16  # each is a whole Python, so a slip of the finger could fill a laptop's memory
_FOLDER, _LANGUAGE = "TEACHFLOW_JOB_FOLDER", "TEACHFLOW_JOB_LANGUAGE"


class JobError(TeachflowError, RuntimeError):
    """One of a job's processes failed."""


def find_mpiexec() -> str:
    """The one that came with the extra. Another, from the PATH, may belong to another MPI."""
    import_extra("mpi4py", "mpi", "Running on several processes")
    if path := shutil.which("mpiexec", path=sysconfig.get_path("scripts")):
        return path
    raise MissingExtra(
        "Running on several processes needs the package mpich, which is for Linux and macOS.",
        how_to_install("mpi"),
    )


def mpiexec(line: str, cell: str) -> None:
    """Run the cell as a script on several processes: `%%mpiexec -n 2`."""
    from IPython.display import display

    ranks = _ranks(line)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        job = _launch(ranks, f"\n{cell}", folder)  # so that the lines keep their numbers
        for rank in range(ranks):
            for text in _printed(folder, rank):
                print(f"rank {rank} | {text}".rstrip())
        for path in sorted(folder.glob("*.view")):
            display(View(pickle.loads(path.read_bytes())))  # from our own ranks, and no stranger
    if job.returncode:
        raise JobError(
            f"The job stopped, with status {job.returncode}. {job.stdout.strip()[-300:]}".strip(),
            "Correct the error that the failed rank shows above, and run the cell again.",
        )


def send_to_notebook(thing: Any) -> None:
    """Under `%%mpiexec`, have the notebook show this, once the job has ended."""
    if _FOLDER not in os.environ:
        raise UsageError("This is no `%%mpiexec` cell.", "Write teachflow.show(thing).")
    folder, (rank, _) = Path(os.environ[_FOLDER]), launched_as()
    if (language := os.environ.get(_LANGUAGE, ENGLISH)) != current_language():
        from teachflow.languages import set_language  # slow to import, and every rank would wait

        set_language(language)
    earlier = len(list(folder.glob(f"{rank:02}-*.view")))
    draft = folder / f"{rank:02}-{earlier:04}.draft"
    draft.write_bytes(pickle.dumps(show(thing).drawing))
    draft.rename(draft.with_suffix(".view"))  # a rank that is stopped must not leave half of one


def _ranks(line: str) -> int:
    asked = re.fullmatch(r"-n\s*([0-9]{1,2})", line.partition("#")[0].strip())
    if not asked or not 1 <= int(asked[1]) <= MOST_RANKS:
        raise UsageError(
            f"%%mpiexec takes a number of processes up to {MOST_RANKS}, not {line.strip()!r:.40}.",
            "Write %%mpiexec -n 2, and put the code on the lines below.",
        )
    return int(asked[1])


def _launch(ranks: int, code: str, folder: Path) -> subprocess.CompletedProcess[str]:
    script = folder / "cell.py"
    script.write_text(code, "utf-8")
    command = [find_mpiexec(), "-n", str(ranks)]
    command += ["-outfile-pattern", f"{folder}/%r.out", "-errfile-pattern", f"{folder}/%r.err"]
    command += [sys.executable, "-m", "teachflow", "run", *["--cpu"] * place.cpu_only, str(script)]
    # With a thread for each core, the ranks would only get in each other's way.
    environment = {"OMP_NUM_THREADS": "1", **os.environ, "PYTHONUTF8": "1", _FOLDER: str(folder)}
    environment[_LANGUAGE] = current_language()
    importable = filter(None, [os.getcwd(), os.environ.get("PYTHONPATH")])  # as in any other cell
    environment["PYTHONPATH"] = os.pathsep.join(importable)
    return subprocess.run(
        command,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )


def _printed(folder: Path, rank: int) -> list[str]:
    """A rank's output and then its errors, less MPI's own notice that it has stopped the job."""
    output, errors = (_read(folder / f"{rank}.{ending}") for ending in ("out", "err"))
    errors = re.sub(".*called MPI_Abort.*\n?", "", errors)
    return [*output.splitlines(), *wrapped(errors, WIDTH - len("rank 0 | ")).splitlines()]


def _read(path: Path) -> str:
    text = path.read_text("utf-8", "replace") if path.exists() else ""
    return text.replace(f"{path.parent}{os.sep}", "")
