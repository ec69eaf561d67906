"""A save happens completely or not at all, wherever it is stopped."""

import errno
import itertools
import os
import stat
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

import teachflow as flow
from teachflow.files import writing
from teachflow.files.folders import loading_from, locate, write_files
from teachflow.files.reading import Limit, read_file
from teachflow.files.writing import check_writable, write_file
from tests.support.damage import seeded
from tests.support.refusals import refused

OLD = {"a": b"old a", "deep/b": b"old b"}
NEW = {"a": b"new a", "deep/b": b"new b", "c": b"new c"}
NOTES = {"notes.txt": b"mine", "deep/empty.txt": b""}

# For each line that it is sent, forks a save that dies, with no chance to tidy up, just before its
# n-th change to the disk. It answers whether the save got to its end.
KILLER = """
import os, pathlib, sys
from teachflow.files.folders import write_files
from teachflow.files.writing import write_file
def count(event, arguments):
    global left
    if event in ("open", "os.rename", "os.remove", "os.rmdir", "os.mkdir", "os.chmod"):
        left -= 1
        if left < 0:
            os.kill(os.getpid(), 9)
for line in sys.stdin:
    path, content, left = eval(line)
    if not os.fork():
        sys.addaudithook(count)
        (write_files if isinstance(content, dict) else write_file)(pathlib.Path(path), content)
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.wait()[1]), flush=True)
"""


@pytest.fixture(scope="module")
def finishes():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", KILLER], **pipes) as killer:

        def save(path, content, moment):
            print((str(path), content, moment), file=killer.stdin, flush=True)
            return {"0": True, "-9": False}[killer.stdout.readline().strip()]

        yield save


def loaded(folder, names):
    with loading_from(folder):
        paths = {name: locate(folder, name) for name in names}
        return {name: read_file(p) for name, p in paths.items() if p.exists() and read_file(p)}


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def on_disk(folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_a_kill_at_any_point_leaves_a_whole_file_that_is_still_private(tmp_path, finishes):
    path = tmp_path / "a"
    write_file(path, b"old")
    path.chmod(0o600)
    for moment in itertools.count():
        if finishes(path, b"new", moment):
            break
        assert path.read_bytes() in (b"old", b"new")
        assert {mode(file) for file in tmp_path.iterdir()} == {0o600}
    assert moment > 3 and path.read_bytes() == b"new"


def test_a_kill_at_any_point_leaves_one_save_in_a_folder(tmp_path, finishes):
    outcomes = []
    for moment in itertools.count():
        folder = tmp_path / str(moment)
        write_files(folder, OLD | NOTES)
        if finishes(folder, NEW, moment):
            break
        outcomes.append(loaded(folder, NEW))
        write_files(folder, {"later": b"x"})
        assert on_disk(folder) == outcomes[-1] | NOTES | {"later": b"x"}
    assert [outcome for outcome, _ in itertools.groupby(outcomes)] == [OLD, NEW]
    assert on_disk(folder) == NEW | NOTES


@seeded(60)
@given(moments=st.lists(st.integers(0, 70), min_size=2, max_size=4))
def test_so_does_a_kill_while_recovering_from_a_kill(tmp_path_factory, finishes, moments):
    folder, names = tmp_path_factory.mktemp("model"), ["a", "deep/b", "link"]
    (folder / "link").symlink_to("target")
    write_files(folder, before := dict.fromkeys(names, b"first"))
    for number, moment in enumerate(moments):
        attempt = dict.fromkeys(names, b"%d" % number)
        whole = [attempt] if finishes(folder, attempt, moment) else [before, attempt]
        before = loaded(folder, names)
        assert before in whole
        # Real Paddle looks only here. It may miss a file, but never gets a mixture.
        assert len({content for name, content in on_disk(folder).items() if name in names}) <= 1
    assert (folder / "link").is_symlink()


def test_saves_and_loads_at_the_same_time_see_one_save(tmp_path):
    names = list("abcdef")
    write_files(tmp_path, dict.fromkeys(names, b"first"))

    def save_and_load(number):
        write_files(tmp_path, dict.fromkeys(names, b"%d" % number))
        found = loaded(tmp_path, names)
        return list(found), len(set(found.values()))

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(save_and_load, range(40))) == [(names, 1)] * 40
    assert sorted(os.listdir(tmp_path)) == names


def test_a_save_that_starts_inside_a_load_does_not_wait_for_itself(tmp_path):
    def as_a_signal_handler_might():
        with loading_from(tmp_path):
            write_files(tmp_path, OLD)

    thread = threading.Thread(target=as_a_signal_handler_might, daemon=True)
    thread.start()
    thread.join(30)
    assert on_disk(tmp_path) == OLD


def test_a_drive_without_locks_can_be_saved_to(tmp_path, monkeypatch):
    def unsupported(*arguments):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr("fcntl.flock", unsupported)
    write_files(tmp_path, OLD)
    assert loaded(tmp_path, OLD) == OLD


def in_a_folder(path, content):
    write_files(path.parent, {path.name: content})


@pytest.mark.parametrize("write", [write_file, in_a_folder])
@pytest.mark.parametrize("permissions", [0o600, 0o664, 0o750])
def test_a_file_keeps_its_permissions_and_its_links(tmp_path, write, permissions):
    (tmp_path / "plain").write_bytes(b"")
    (tmp_path / "latest").symlink_to("best")
    (tmp_path / "best").symlink_to("runs/a")
    write(tmp_path / "latest", b"old")
    assert mode(tmp_path / "runs/a") == mode(tmp_path / "plain")
    (tmp_path / "runs/a").chmod(permissions)
    os.utime(tmp_path / "runs/a", (0, 0))
    write(tmp_path / "latest", b"new")
    assert (tmp_path / "latest").is_symlink() and (tmp_path / "best").is_symlink()
    assert on_disk(tmp_path / "runs") == {"a": b"new"}
    assert mode(tmp_path / "runs/a") == permissions
    assert (tmp_path / "runs/a").stat().st_mtime > 0


@pytest.mark.parametrize("write", [write_file, in_a_folder, lambda path, _: check_writable(path)])
def test_a_read_only_file_is_not_replaced(tmp_path, monkeypatch, write):
    write_file(tmp_path / "a", b"old")
    monkeypatch.setattr(os, "access", lambda *arguments: False)  # root may write to anything
    with refused("'a' is read-only"):
        write(tmp_path / "a", b"new")
    assert on_disk(tmp_path) == {"a": b"old"}


def test_a_pipe_is_written_to_and_stays_a_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_file(pipe, b"new")
        assert reader.read() == b"new" and pipe.is_fifo()


def test_what_could_not_be_loaded_is_not_saved(tmp_path, monkeypatch):
    write_file(tmp_path / "a", b"old")
    monkeypatch.setattr(writing, "MODEL", Limit(3, "a model"))
    with refused("could not load", "smaller parts"):
        write_file(tmp_path / "a", b"larger")
    assert on_disk(tmp_path) == {"a": b"old"}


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
    with refused("leads out"):
        write_files(tmp_path / "model", {"w": b"x"})
    (tmp_path / "model/twin").symlink_to("a")
    with refused("also the file of another value"):
        write_files(tmp_path / "model", {"a": b"x", "twin": b"y"})
    assert on_disk(tmp_path / "private") == {"key": b"secret"}


@pytest.mark.parametrize("name", ["card.html", "card.svg", "card.png"])
def test_a_view_is_saved_in_the_same_way(tmp_path, monkeypatch, name):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left")

    write_file(tmp_path / name, b"old")
    monkeypatch.setattr(os, "fsync", full)
    with refused("No space left"):
        flow.show([1.0, 2.0]).save(tmp_path / name)
    assert on_disk(tmp_path) == {name: b"old"}
