"""`teachflow run`, as a student starts it."""

import subprocess
import sys
from pathlib import Path

DIABETES = Path(__file__).parent / "scripts" / "fluid_diabetes.py"


def teachflow(*arguments, cwd):
    command = [sys.executable, "-m", "teachflow", *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True)


def run_text(tmp_path, text, *before):
    (tmp_path / "script.py").write_text(text, encoding="utf-8")
    return teachflow("run", *before, "script.py", "--report", "x", cwd=tmp_path)


def test_a_fluid_script_learns_the_diabetes_data_and_leaves_a_report(tmp_path):
    result = teachflow("run", "--report", "out.html", DIABETES, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert float(result.stdout.split()[-1]) < 3200
    assert "mul_grad" in (tmp_path / "out.html").read_text(encoding="utf-8")


def test_it_runs_as_python_would(tmp_path):
    (tmp_path / "neighbour.py").write_text("value = 7")
    text = "import sys, neighbour\nprint(__name__, sys.argv, neighbour.value)\nsys.exit(3)"
    result = run_text(tmp_path, text)
    assert result.stdout == "__main__ ['script.py', '--report', 'x'] 7\n"
    assert result.returncode == 3


def test_a_refusal_ends_at_the_students_line_and_the_report_is_still_written(tmp_path):
    text = "import os, paddle.fluid as fluid\nos.chdir('..')\nfluid.data('x', 3)"
    result = run_text(tmp_path, text, "--report", "out.html")
    frames = [line for line in result.stderr.splitlines() if line.startswith("  File")]
    assert len(frames) == 1
    assert 'script.py", line 3' in frames[0]
    assert result.returncode == 1
    assert (tmp_path / "out.html").exists()


def test_a_python_2_print_gets_one_line(tmp_path):
    [line] = run_text(tmp_path, "x = 1\nprint x").stderr.splitlines()
    assert line.startswith("script.py, line 2: this print is Python 2")


def test_a_missing_script_gets_one_line(tmp_path):
    result = teachflow("run", "absent.py", cwd=tmp_path)
    assert (result.returncode, result.stderr) == (2, "teachflow: There is no script 'absent.py'.\n")


def test_importing_teachflow_shadows_nothing_and_a_loaded_framework_is_respected(tmp_path):
    (tmp_path / "paddle.py").write_text("print('the real one')")
    code = "import teachflow, paddle; teachflow.enable()"
    result = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True
    )
    assert result.stdout == "the real one\n"
    assert "The real paddle is already imported" in result.stderr
