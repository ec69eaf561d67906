"""Start real MPI jobs, on this machine."""

import os
import pickle
import subprocess
import sys
from pathlib import Path

import pytest

from teachflow.extras import MissingExtra
from teachflow.notebook.jobs import find_mpiexec

ROOT = Path(__file__).parents[2]
TEACHFLOW_RUN = [sys.executable, "-m", "teachflow", "run"]


def mpiexec_or_skip():
    try:
        return find_mpiexec()
    except MissingExtra as missing:
        pytest.skip(str(missing))


def launch(folder, *arguments, ranks=2, runner=TEACHFLOW_RUN):
    """The job's exit status, and all that it printed. One that hangs fails its test."""
    with subprocess.Popen(
        [mpiexec_or_skip(), "-n", str(ranks), *runner, *map(str, arguments)],
        cwd=folder,
        env={**os.environ, "OMP_NUM_THREADS": "1", "PYTHONPATH": str(ROOT)},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as job:
        try:
            printed, _ = job.communicate(timeout=120)
        except subprocess.TimeoutExpired:
            job.terminate()  # which mpiexec passes on to the ranks
            pytest.fail(f"The job hung:\n{job.communicate()[0]}")
    return job.returncode, printed


def results(folder, script, ranks):
    """Run a script that ends with `run_all`, and give `{function: [result of each rank]}`."""
    status, printed = launch(folder, script, ranks=ranks)
    assert status == 0, printed
    each = [pickle.loads((folder / f"{rank}.pickle").read_bytes()) for rank in range(ranks)]
    return {name: [found[name] for found in each] for name in each[0]}
