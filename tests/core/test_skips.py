"""In CI, which supplies Chromium and CuPy, a skipped test would hide a broken setup."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

TESTS = """
import pytest
def test_plain(): pytest.skip("no browser")
@pytest.mark.gpu
def test_gpu(): pytest.skip("no GPU")
"""


@pytest.mark.parametrize(("ci", "summary"), [("", "3 skipped"), ("1", "1 failed, 1 skipped, ")])
def test_in_ci_only_gpu_tests_may_skip(tmp_path, ci, summary):
    (tmp_path / "test_some.py").write_text(TESTS)
    (tmp_path / "test_whole.py").write_text("import pytest; pytest.importorskip('absent')")
    environment = {"CI": ci, "PYTHONPATH": str(Path(__file__).parents[2])}
    environment["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    command = ["-m", "pytest", "-p", "tests.conftest", "--continue-on-collection-errors"]
    run = subprocess.run(
        [sys.executable, *command], cwd=tmp_path, env=os.environ | environment, capture_output=True
    )
    assert summary in run.stdout.decode()
    assert ("1 error" in run.stdout.decode()) == bool(ci)
