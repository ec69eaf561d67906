"""A save happens completely or not at all, wherever it is stopped."""

import errno
import itertools
import os
import subprocess
import sys

import pytest

from teachflow.files.reading import locate, read_file
from teachflow.files.writing import write_file, write_files
from tests.support.refusals import refused

OLD = {"a": b"old a", "deep/b": b"old b"}
NEW = {"a": b"new a", "deep/b": b"new b", "c": b"new c"}
NOTES = {"notes.txt": b"mine", "deep/empty.txt": b""}

# Kills itself, with no chance to tidy up, just before its n-th flush or rename.
KILLED = f"""
import os, pathlib, signal, sys
from teachflow.files.writing import write_files
left = int(sys.argv[2])
def fatal(function):
    def call(*arguments):
        global left
        left -= 1
        if left < 0:
            os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
        return function(*arguments)
    return call
os.fsync, os.replace = fatal(os.fsync), fatal(os.replace)
write_files(pathlib.Path(sys.argv[1]), {NEW!r})
"""


def on_disk(folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_a_kill_at_any_point_leaves_the_earlier_files(tmp_path):
    for moment in itertools.count():
        folder = tmp_path / str(moment)
        write_files(folder, OLD | NOTES)
        process = subprocess.run([sys.executable, "-c", KILLED, folder, str(moment)])
        if process.returncode == 0:
            break
        assert process.returncode != 1  # killed, not crashed
        assert {name: read_file(locate(folder, name)) for name in OLD} == OLD
        assert not locate(folder, "c").exists() or read_file(locate(folder, "c")) == b""
        ages = {content[:3] for name, content in on_disk(folder).items() if name in NEW}
        assert len(ages) <= 1  # real Paddle, which looks only here, never gets a mixture
        write_files(folder, {"later": b"x"})
        assert on_disk(folder) == OLD | NOTES | {"later": b"x"}
    assert moment >= 2 * len(NEW)
    assert on_disk(folder) == NEW | NOTES


@pytest.mark.parametrize("function", ["fsync", "replace"])
@pytest.mark.parametrize("moment", range(4))
@pytest.mark.parametrize("fault", [OSError(errno.ENOSPC, "No space left"), KeyboardInterrupt()])
def test_a_failure_is_undone_at_once(tmp_path, monkeypatch, function, moment, fault):
    write_files(tmp_path, OLD | NOTES)
    real, calls = getattr(os, function), itertools.count()

    def failing(*arguments):
        if next(calls) == moment:
            raise fault
        return real(*arguments)

    monkeypatch.setattr(os, function, failing)
    with pytest.raises(type(fault)):
        write_files(tmp_path, NEW)
    assert on_disk(tmp_path) == OLD | NOTES


def test_one_file_survives_a_full_disk(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left")

    write_file(tmp_path / "a", b"old")
    monkeypatch.setattr(os, "fsync", full)
    with refused("Cannot save", "No space left", kind=OSError):
        write_file(tmp_path / "a", b"new")
    assert on_disk(tmp_path) == {"a": b"old"}


def test_a_folder_in_the_way_is_kept(tmp_path):
    write_files(tmp_path, OLD)
    with refused("'deep'", "is a folder"):
        write_files(tmp_path, {"a": b"new", "deep": b"new"})
    with refused("Cannot save"):
        write_files(tmp_path / "a", NEW)
    with refused("Cannot save"):
        write_file(tmp_path / "a" / "b", b"new")
    assert on_disk(tmp_path) == OLD


@pytest.mark.parametrize("name", ["../x", "a/../../x", "/x", "", "..\\x", ".teachflow-saving/x"])
def test_a_name_cannot_leave_the_folder(tmp_path, name):
    with refused("cannot be the name"):
        write_files(tmp_path / "model", {name: b"x"})
    with refused("cannot be the name"):
        locate(tmp_path / "model", name)
    assert on_disk(tmp_path) == {}


def test_a_link_cannot_either(tmp_path):
    write_files(tmp_path, {"private/key": b"secret", "model/a": b"a"})
    (tmp_path / "model/w").symlink_to(tmp_path / "private/key")
    (tmp_path / "model/deep").symlink_to(tmp_path / "private")
    with refused("leads out"):
        locate(tmp_path / "model", "w")
    with refused("leads out"):
        write_files(tmp_path / "model", {"deep/key": b"x"})
    write_files(tmp_path / "model", {"w": b"x"})  # replaces the link itself
    assert on_disk(tmp_path / "private") == {"key": b"secret"}
