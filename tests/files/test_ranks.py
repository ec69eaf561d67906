"""Which file each rank of a job writes, and which it reads."""

from pathlib import Path

import pytest

from teachflow.files import ranks
from teachflow.files.folders import locate, write_files
from teachflow.files.reading import read_file
from teachflow.files.writing import write_file


@pytest.fixture
def be_rank(monkeypatch, tmp_path):
    def become(rank, size=3):
        monkeypatch.setenv("PMI_RANK", str(rank))
        monkeypatch.setenv("PMI_SIZE", str(size))
        monkeypatch.setattr(ranks, "_diverted", {})

    monkeypatch.chdir(tmp_path)
    return become


@pytest.mark.parametrize(
    ("given", "written"),
    [
        ("net.ckpt", ["net.ckpt", "net.rank1.ckpt", "net.rank2.ckpt"]),
        ("rank_1/net", ["rank_1/net.rank0", "rank_1/net", "rank_1/net.rank2"]),
        ("a.rank2.b", ["a.rank2.rank0.b", "a.rank2.rank1.b", "a.rank2.b"]),
        ("frank1.b", ["frank1.b", "frank1.rank1.b", "frank1.rank2.b"]),
        ("low_rank_64.b", ["low_rank_64.b", "low_rank_64.rank1.b", "low_rank_64.rank2.b"]),
    ],
)
def test_a_path_has_one_owner(be_rank, given, written):
    for rank, expected in enumerate(written):
        be_rank(rank)
        assert ranks.own_path(Path(given)) == Path(expected) == ranks.own_path(Path(expected))
    be_rank(0, size=1)
    assert ranks.own_path(Path(given)) == Path(given)


def test_a_rank_reads_what_it_has_just_saved_and_in_a_later_job_what_rank_0_saved(be_rank):
    def loaded():
        return read_file(Path("net")), read_file(locate(Path("model"), "w"))

    for rank, content in enumerate([b"first", b"second"]):
        be_rank(rank)
        write_file(Path("net"), content)
        write_files(Path("model"), {"w": content})
        assert loaded() == (content, content)
    be_rank(1)
    assert loaded() == (b"first", b"first")


def test_a_name_that_only_this_rank_uses_is_found_again_in_a_later_job(be_rank):
    be_rank(1)
    write_file(Path("net_1.ckpt"), b"mine")
    write_files(Path("model_1"), {"w": b"mine too"})
    be_rank(1)
    assert read_file(Path("net_1.ckpt")) == b"mine"
    assert read_file(locate(Path("model_1"), "w")) == b"mine too"
