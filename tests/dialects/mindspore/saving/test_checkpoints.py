import os
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import teachflow as flow
from teachflow.dialects import mindspore as ms
from teachflow.dialects.mindspore import Parameter, Tensor, nn
from teachflow.dialects.mindspore.train import _ckpt
from tests.support.damage import damaged, seeded
from tests.support.refusals import refused

HERE = Path(__file__).parent
REAL = HERE / "from_mindspore"


def test_training_resumes_from_files_of_the_real_mindspore():
    command = [sys.executable, "-m", "teachflow", "run", HERE / "exchange.py", "check", REAL]
    subprocess.run(command, check=True)


def test_after_its_size_we_write_the_very_bytes_that_it_does(tmp_path):
    ms.save_checkpoint(ms.load_checkpoint(REAL / "kinds.ckpt"), tmp_path / "kinds", crc_check=True)
    ours, theirs = ((folder / "kinds.ckpt").read_bytes() for folder in (tmp_path, REAL))
    assert ours[:-10] == b"\xf9\x7f" + len(ours).to_bytes(8, "little") + theirs[:-10]
    assert int.from_bytes(ours[-10:]) == zlib.crc32(ours[:-17])


@seeded(10)
@given(st.lists(st.integers(0, 5), min_size=1, max_size=4), st.booleans())
def test_a_file_that_is_cut_at_any_byte_is_refused(tmp_path, sizes, crc_check):
    path, values = tmp_path / "a.ckpt", {f"w{i}": Tensor(np.ones(n)) for i, n in enumerate(sizes)}
    ms.save_checkpoint(values, path, crc_check=crc_check)
    assert list(ms.load_checkpoint(path)) == list(values)
    for size in reversed(range(path.stat().st_size)):
        os.truncate(path, size)
        with refused("a.ckpt", "damaged"):
            ms.load_checkpoint(path)


def test_a_large_array_spans_entries(tmp_path, monkeypatch):
    monkeypatch.setattr(_ckpt, "LARGEST_ENTRY", 8)
    ms.save_checkpoint({"big": Tensor(np.arange(5.0))}, tmp_path / "a")
    assert (tmp_path / "a.ckpt").read_bytes().count(b"big") == 5
    assert_array_equal(ms.load_checkpoint(tmp_path / "a.ckpt")["big"].asnumpy(), np.arange(5.0))


def test_a_value_that_does_not_fit_loads_nothing():
    net = nn.Dense(3, 2)
    before = net.weight.asnumpy()
    for bias in (Tensor([1.0]), Tensor([1, 2])):
        with refused("'bias'", "Nothing was loaded", kind=RuntimeError):
            ms.load_param_into_net(net, {"weight": net.weight + 1, "bias": bias})
    assert_array_equal(net.weight.asnumpy(), before)


def test_missing_names_are_reported_and_a_common_prefix_is_passed_over():
    net, w, b = nn.Dense(1, 1), Tensor([[5.0]]), Tensor([7.0])
    with pytest.warns(UserWarning, match="'weight'"):
        left = ms.load_param_into_net(net, {"bias": b, "moments.weight": w})
    assert left == (["weight"], ["moments.weight"])
    assert ms.load_param_into_net(net, {"fc.weight": w, "fc.bias": b})[0] == []
    assert net(Tensor([[1.0]])).asnumpy().item() == 12


def test_a_failed_save_leaves_the_earlier_file(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    ms.save_checkpoint([Parameter(1.0, "w")], tmp_path / "a")
    monkeypatch.setattr(os, "fsync", full_disk)
    with refused("No space", kind=OSError):
        ms.save_checkpoint([Parameter(2.0, "w")], tmp_path / "a")
    assert os.listdir(tmp_path) == ["a.ckpt"]
    assert ms.load_checkpoint(tmp_path / "a.ckpt")["w"].asnumpy() == 1


def test_sizes_and_checksums_are_checked(tmp_path):
    entry = {"name": "w", "array": {"dims": [2**40], "dtype": "Float32", "content": b"1234"}}
    changed = (REAL / "kinds.ckpt").read_bytes().replace(b"epoch", b"Epoch")
    huge = _ckpt._checkpoint()(entries=[entry]).SerializeToString()
    for content, word in [(huge, "promises"), (changed, "checksum"), (b"", "no values")]:
        (tmp_path / "bad.ckpt").write_bytes(content)
        with refused("bad.ckpt", word, kind=ValueError):
            ms.load_checkpoint(tmp_path / "bad.ckpt")


@seeded()
@given(content=damaged((REAL / "adam.ckpt").read_bytes()))
def test_a_damaged_file_loads_or_is_refused_by_name(tmp_path, content):
    (tmp_path / "bad.ckpt").write_bytes(content)
    try:
        ms.load_checkpoint(tmp_path / "bad.ckpt")
    except flow.TeachflowError as error:
        assert "bad.ckpt" in str(error)
