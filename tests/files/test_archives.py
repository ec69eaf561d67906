import gzip
import io
import pickle
import struct
import tarfile
import zipfile
import zlib

import numpy as np
import pytest

from teachflow.files import archives
from teachflow.files.archives import extract, read_members, read_npz
from teachflow.files.matlab import read_row
from teachflow.files.reading import DATA, Limit
from tests.support.refusals import refused


def tar(members, kind=tarfile.REGTYPE):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as archive:
        for name, data in members.items():
            member = tarfile.TarInfo(name)
            member.size, member.type, member.linkname = len(data), kind, "../outside"
            archive.addfile(member, io.BytesIO(data))
    return gzip.compress(buffer.getvalue())


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return buffer.getvalue()


@pytest.fixture
def write(tmp_path):
    def write(data):
        (path := tmp_path / "archive").write_bytes(data)
        return path

    return write


@pytest.mark.parametrize("pack", [tar, zipped])
def test_unpacking_again_restores_its_files_and_keeps_others(pack, write, tmp_path):
    path, folder = write(pack({"./a/猫.txt": b"1", "b": b"2"})), tmp_path / "out"
    extract(path, folder, DATA)
    (folder / "b").rename(folder / "a" / "mine")
    extract(path, folder, DATA)
    files = {file.name: file.read_bytes() for file in folder.rglob("*") if file.is_file()}
    assert files == {"猫.txt": b"1", "b": b"2", "mine": b"2"}
    assert sorted(tmp_path.iterdir()) == [path, folder]


@pytest.mark.parametrize("pack", [tar, zipped])
@pytest.mark.parametrize("name", ["../x", "a/../../x", "..\\x", "{}/x", "C:x"])
def test_a_name_that_leads_out_unpacks_nothing(pack, name, write, tmp_path):
    path = write(pack({"fine": b"1", name.format(tmp_path): b"2"}))
    with refused("leads out"):
        extract(path, tmp_path / "out", DATA)
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("kind", [tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.FIFOTYPE])
def test_links_and_devices_are_refused(kind, write, tmp_path):
    with refused("a link or a device"):
        extract(write(tar({"a": b""}, kind)), tmp_path / "out", DATA)


@pytest.mark.parametrize("pack", [tar, zipped])
def test_the_unpacked_size_and_the_count_are_limited(pack, write, tmp_path, monkeypatch):
    path = write(pack({name: bytes(600_000) for name in "ab"}))
    with refused("too large"):
        extract(path, tmp_path / "out", Limit(10**6, "an archive"))
    monkeypatch.setattr(archives, "MOST_MEMBERS", 1)
    with refused("over 1 members"):
        extract(path, tmp_path / "out", DATA)
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    "data",
    [
        tar({"a": b"1"})[:-6],
        zipped({"a": b"1"})[:-30],
        zipped({"a": b"1"}, zipfile.ZIP_BZIP2),
        zipped({"b": b"1"}),
        b"<html>Not found</html>",
    ],
    ids=["cut tar", "cut zip", "bzip2", "other member", "web page"],
)
def test_a_wrong_archive_is_blamed_by_name(data, write):
    with refused("archive' is damaged, or is not a corpus"):
        read_members(write(data), "a corpus", "a")


def npy(dtype, shape, body):
    header = {"descr": dtype, "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(buffer := io.BytesIO(), header)
    return zipped({"x.npy": buffer.getvalue() + body})


def test_an_array_of_objects_runs_no_code(write, capsys):
    class Talker:
        def __reduce__(self):
            return print, ("ran",)

    with refused("asks to run"):
        read_npz(write(npy("|O", (1,), pickle.dumps(np.array([Talker()])))), "a corpus", "x")
    assert not capsys.readouterr().out


def test_an_array_is_not_allocated_on_its_headers_word(write):
    with refused("promises"):
        read_npz(write(npy("<f8", (10**12,), b"1234")), "a corpus", "x")


def test_a_matlab_file_is_limited_once_unpacked(write):
    packed = zlib.compress(bytes(2 * 10**7))
    with refused("too large"):
        read_row(write(bytes(126) + b"IM" + struct.pack("<2I", 15, len(packed)) + packed), "x")
