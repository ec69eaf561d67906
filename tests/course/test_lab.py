import json
import os
import subprocess
import sys
import time
from argparse import ArgumentParser
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import nbformat
import pytest

from teachflow import TeachflowError
from teachflow.course import handouts, lab, lessons

[LINE] = (path.stem for path in lessons.LESSONS.glob("*_fitting_a_line.ipynb"))
NUMBER = LINE[:2]


@pytest.fixture
def served(monkeypatch, tmp_path):
    """The flags of each JupyterLab that would have been started."""
    calls = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(lab, "_serve", calls.append)
    return calls


@pytest.fixture
def folder(served, tmp_path):
    run()
    return tmp_path / "teachflow-lessons"


def run(*arguments):
    parser = ArgumentParser()
    lab.add_arguments(parser)
    return lab.main(*parser.parse_known_args(arguments))


def files(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_the_copy_has_the_notebooks_the_project_and_the_glossary(folder):
    found = [p for p in files(lessons.LESSONS) if ".ipynb_checkpoints" not in p.parts]
    notebooks = {path for path in found if path.suffix == ".ipynb"}
    project = {p for p in found if p.parent.name == "text_generation" and p.suffix != ".txt"}
    assert set(files(folder)) == notebooks | project | {
        Path("glossary.md"),
        Path("chinese.md"),
        Path(handouts.COPY_RECORD),
    }
    assert Path("text_generation/train.py") in project
    assert {Path("start.ipynb"), Path(f"solutions/{LINE}.ipynb")} <= notebooks


def test_a_copy_keeps_the_text_and_tags_but_no_outputs(folder):
    copy, original = (
        nbformat.read(p / f"{LINE}.ipynb", 4).cells for p in (folder, lessons.LESSONS)
    )
    assert [(c.source, c.metadata) for c in copy] == [(c.source, c.metadata) for c in original]
    assert any(cell.get("outputs") for cell in original)
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in copy)


def test_starting_again_keeps_edits_and_adds_missing_lessons(folder):
    (folder / f"{LINE}.ipynb").write_text("my work")
    (folder / "text_generation/config.py").write_text("my settings")
    expected = files(folder)
    next(folder.glob("*_first_program.ipynb")).unlink()
    assert run() == 0
    assert files(folder) == expected


@pytest.mark.parametrize(
    "name", [str(int(NUMBER)), NUMBER, f"{LINE}.ipynb", "fitting_a_line", "99_fitting_a_line"]
)
def test_restore_keeps_the_edited_file_and_starts_no_server(folder, served, name, capsys):
    fresh = files(folder)
    (folder / f"{LINE}.ipynb").write_text("my work")
    assert run("--restore", name) == 0
    assert files(folder) == {**fresh, Path(f"{LINE}_edited_1.ipynb"): b"my work"}
    assert f"{LINE}_edited_1.ipynb" in capsys.readouterr().out
    assert len(served) == 1


def test_restore_goes_through_a_link_and_keeps_both_versions_private(folder, tmp_path):
    lesson, synced = folder / "start.ipynb", tmp_path / "synced.ipynb"
    fresh = lesson.rename(synced).read_bytes()
    lesson.symlink_to(synced)
    synced.write_text("my work")
    synced.chmod(0o600)
    run("--restore", "start")
    kept = folder / "start_edited_1.ipynb"
    assert lesson.is_symlink() and (synced.read_bytes(), kept.read_bytes()) == (fresh, b"my work")
    assert {path.stat().st_mode & 0o777 for path in (synced, kept)} == {0o600}


@pytest.mark.parametrize("arguments", [[], ["--restore", "start"]])
def test_a_full_disk_leaves_no_half_of_a_lesson(folder, monkeypatch, arguments):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    (folder / "start.ipynb").write_text("my work")
    (folder / f"{LINE}.ipynb").unlink()
    before = files(folder)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(TeachflowError, match="No space"):
        run(*arguments)
    assert files(folder) == before


def test_restoring_twice_keeps_both_edited_files(folder):
    for work in ("first try", "second try"):
        (folder / f"{LINE}.ipynb").write_text(work)
        run("--restore", NUMBER)
    assert [p.read_text() for p in sorted(folder.glob("*_edited_*"))] == ["first try", "second try"]


def test_restoring_an_unchanged_or_deleted_lesson_leaves_no_extra_file(folder):
    fresh = files(folder)
    (folder / "start.ipynb").unlink()
    run("--restore", "start")
    run("--restore", NUMBER)
    assert files(folder) == fresh


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--restore", "99"], "no lesson '99'(?s:.*)_first_program"),
        (["--restore", ""], "no lesson ''"),
        (["--restore", "../start"], "no lesson"),
        (["--restore", "fitting_a_lin"], f"Did you mean '{LINE}'"),
        (["--restore", "start"], "There are no lessons in"),
        (["--restore", "3", "--dir", "."], "There are no lessons in"),
        (["--dir", "notes.txt"], "a file is in the way"),
        (["--dir", "notes.txt/lessons"], "Cannot put the lessons in"),
        (["--notebook-dir=elsewhere"], "Use --dir"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(served, tmp_path, arguments, words):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(TeachflowError, match=words):
        run(*arguments)
    assert files(tmp_path) == {Path("notes.txt"): b"mine"}
    assert served == []


def test_the_originals_cannot_be_the_working_copy(folder):
    with pytest.raises(TeachflowError, match="original lessons"):
        run("--course", str(folder), "--dir", str(folder), "--restore", NUMBER)
    with pytest.raises(TeachflowError, match="original lessons"):
        run("--dir", str(lessons.LESSONS), "--restore", "no_such_lesson")


def test_other_flags_go_to_jupyterlab_and_replace_ours(served):
    run("--port", "9000", "--LabApp.extension_manager=pypi")
    [flags] = served
    assert flags[-3:] == ["--port", "9000", "--LabApp.extension_manager=pypi"]
    assert "--LabApp.extension_manager=readonly" not in flags
    assert "--LabApp.news_url=None" in flags


def test_a_real_server_opens_the_start_page_with_this_python(tmp_path):
    rival = tmp_path / "JUPYTER_PATH/kernels/python3"
    rival.mkdir(parents=True)
    spec = {"argv": ["another-python"], "display_name": "Another", "language": "python"}
    (rival / "kernel.json").write_text(json.dumps(spec))
    places = ("JUPYTER_PATH", "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR")
    environment = os.environ | {name: str(tmp_path / name) for name in places}
    command = [sys.executable, "-c", "from teachflow.cli import main; main()", "lab"]
    command += ["--dir", "my lessons", "--no-browser", "--allow-root", "--ip=127.0.0.1"]
    log = tmp_path / "log"
    with log.open("w") as output:
        server = subprocess.Popen(command, cwd=tmp_path, env=environment, stderr=output)
    try:
        while "is running at" not in log.read_text():
            assert server.poll() is None, log.read_text()
            time.sleep(0.1)
        [announcement] = (tmp_path / "JUPYTER_RUNTIME_DIR").glob("jpserver-*.json")
        info = json.loads(announcement.read_text())

        def get(path):
            address = f"{info['url']}{path}?token={info['token']}"
            with build_opener(ProxyHandler({})).open(address) as response:
                return json.load(response)

        kernel = get("api/kernelspecs")["kernelspecs"]["python3"]["spec"]["argv"]
        assert kernel[0] == sys.executable and kernel[-1].endswith("teachflow.notebook.restarts")
        assert get("api/contents/start.ipynb")["type"] == "notebook"
        assert get("lab/api/news") == {"news": []}
        notices = get("lab/api/settings/@jupyterlab/apputils-extension:notification")
        assert notices["schema"]["properties"]["fetchNews"]["default"] == "false"
        assert "/lab/tree/start.ipynb?token=" in log.read_text()
    finally:
        server.terminate()
        server.wait()
