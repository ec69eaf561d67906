"""However one rank goes wrong, the job ends, and says why."""

import subprocess
import sys

import pytest

from teachflow import extras
from teachflow.ops import mpi
from tests.support.launching import TEACHFLOW_RUN, launch

# Rank 0 waits for rank 1, which does something else.
SCRIPT = """\
import os, signal, sys
import teachflow as flow
print("rank", flow.parallel.rank(), "has begun")
flow.ops.all_reduce(0)
if flow.parallel.rank() == 1:
    {}
flow.ops.all_reduce(1.0)
print("never" + " reached")
"""


@pytest.mark.parametrize(
    ("mishap", "runner", "words"),
    [
        ("1 / 0", TEACHFLOW_RUN, ["Rank 1 failed.", "line 6", "ZeroDivisionError"]),
        ("1 / 0", [sys.executable], ["line 6", "ZeroDivisionError"]),
        ("sys.exit('No data.')", TEACHFLOW_RUN, ["No data."]),
        ("sys.exit()", TEACHFLOW_RUN, ["but rank 1 to the end of its program", "line 7"]),
        ("os.kill(os.getpid(), signal.SIGKILL)", TEACHFLOW_RUN, ["signal 9"]),
    ],
    ids=["raises", "raises under python", "exits with a message", "ends early", "is killed"],
)
def test_a_rank_that_fails_stops_the_job(tmp_path, mishap, runner, words):
    (tmp_path / "train.py").write_text(SCRIPT.format(mishap))
    status, printed = launch(tmp_path, "train.py", runner=runner)
    assert status != 0
    assert [word for word in [*words, "rank 0 has begun"] if word not in printed] == [], printed
    assert "never reached" not in printed


def test_a_rank_that_fails_before_init_stops_a_busy_one_and_still_writes_its_report(tmp_path):
    (tmp_path / "train.py").write_text(
        "import os, time\n"
        "assert os.environ['PMI_RANK'] == '0', 'no such folder'\n"
        "time.sleep(1000)\n"
    )
    status, printed = launch(tmp_path, "--report", "out.html", "train.py")
    assert status == 1
    assert "AssertionError: no such folder" in printed
    assert "<html" in (tmp_path / "out.rank1.html").read_text("utf-8")


def test_without_the_extra_a_job_gets_a_one_line_hint(monkeypatch):
    monkeypatch.setenv("PMI_RANK", "0")
    monkeypatch.setenv("PMI_SIZE", "2")
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    with pytest.raises(ModuleNotFoundError, match=r'\n[^\n]*pip install "teachflow\[mpi\]"$'):
        mpi.join.__wrapped__()


def test_a_process_that_is_alone_never_loads_mpi():
    code = "import sys, teachflow; teachflow.ops.all_reduce(1); sys.exit('mpi4py' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_under_plain_python_a_rank_that_fails_before_it_joins_stops_the_others(tmp_path):
    (tmp_path / "early.py").write_text(
        "import os, teachflow\n"
        "assert os.environ['PMI_RANK'] == '0', 'no data here'\n"
        "teachflow.ops.all_reduce(1.0)\n"
    )
    status, printed = launch(tmp_path, "early.py", runner=[sys.executable])
    assert status != 0
    assert "no data here" in printed
