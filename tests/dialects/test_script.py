"""`teachflow run`, as a student starts it."""

import subprocess
import sys
from pathlib import Path

import pytest

import teachflow as flow
from teachflow.core.place import gpu_count
from teachflow.dialects.paddle import _old_aliases

DIABETES = Path(__file__).parents[1] / "scripts" / "fluid_diabetes.py"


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
    assert "The script stopped early." in (tmp_path / "out.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("flag", [["--report", "a.html"], ["--report=a.html"]])
@pytest.mark.parametrize("text", ["", "1 / 0", "raise SystemExit(2)"])
def test_a_report_flag_after_the_script_is_pointed_out_at_the_end(tmp_path, flag, text):
    (tmp_path / "train.py").write_text(text)
    said = teachflow("run", "train.py", *flag, cwd=tmp_path).stderr.splitlines()[-1]
    assert "wrote no report" in said and said.endswith("teachflow run --report a.html train.py")


def test_a_report_quotes_only_what_ran_though_the_script_fails_or_is_edited(tmp_path):
    text = """import pathlib, teachflow as flow
KEY = "secret"; y = flow.Parameter([1.0]) * 2  # secret
pathlib.Path(__file__).write_text(("secret\\n" + " " * 20) * 9)
KEY = "secret"; y @ flow.Tensor([1.0, 2.0])  # secret
"""
    assert run_text(tmp_path, text, "--report", "out.html").returncode == 1
    page = (tmp_path / "out.html").read_text(encoding="utf-8")
    assert "y = flow.Parameter([1.0]) * 2" in page and "y @ flow.Tensor([1.0, 2.0])" in page
    assert "secret" not in page


def test_an_output_that_lacks_a_character_gets_its_code(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    assert run_text(tmp_path, "print('春')").stdout == "\\u6625\n"
    (tmp_path / "春").mkdir()
    (tmp_path / "春/start.ipynb").write_text("my work")
    assert "\\u6625" in teachflow("lab", "--dir", "春", "--restore", "start", cwd=tmp_path).stdout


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


@pytest.mark.parametrize(
    "text",
    [
        "import paddle.fluid as fluid\nfluid.Executor(fluid.CUDAPlace(99)).run()",
        "import paddle.v2 as paddle\npaddle.init(use_gpu=True, gpu_id=99)",
        "import mindspore as ms\nms.set_device('Ascend', 3)\n"
        "assert ms.get_context('device_target') == 'CPU'",
    ],
)
def test_a_missing_device_names_the_flag_that_runs_it_on_the_cpu(text, tmp_path):
    message = run_text(tmp_path, text).stderr
    assert "teachflow run --cpu" in message and "teachflow.enable(cpu=True)" in message
    result = run_text(tmp_path, text, "--cpu")
    assert (result.returncode, result.stderr) == (0, "")


def test_the_cpu_stands_in_until_it_is_told_not_to(gpu):
    try:
        flow.enable(cpu=True)
        flow.enable()
        flow.reset()
        assert (flow.CUDAPlace(0), gpu_count()) == (flow.CPUPlace(), 0)
    finally:
        flow.enable(cpu=False)
    assert flow.CUDAPlace(0) == gpu


def test_importing_paddle_restores_the_aliases_that_the_docs_list(tmp_path):
    text = (
        "import numpy as np\nfrom PIL import Image\nassert 'int' not in vars(np)\nimport paddle\n"
        "print(Image.new('L', (4, 4)).resize((2, 3), Image.ANTIALIAS).size, np.ones(1, np.int))"
    )
    assert run_text(tmp_path, text).stdout == "(2, 3) [1]\n"
    page = (Path(__file__).parents[2] / "docs" / "fluid.md").read_text(encoding="utf-8")
    assert all(f"`{name}`" in page for name in [*_old_aliases.NUMPY, *_old_aliases.PILLOW])


def test_formatting_an_array_of_one_element_gets_a_fix_where_numpy_refuses(tmp_path):
    result = run_text(tmp_path, "import numpy\nprint('%.1f' % numpy.ones(1))")
    assert result.stdout == "1.0\n" or "loss.item()" in result.stderr.splitlines()[-1]
