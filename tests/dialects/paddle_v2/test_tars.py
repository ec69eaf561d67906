import gzip
import io
import os
import struct
import tarfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import teachflow as flow
from teachflow.dialects.paddle import v2 as paddle
from tests.support.damage import seeded

Parameters = paddle.parameters.Parameters


def network(last_size=2):
    flow.reset()
    x = paddle.layer.data("x", paddle.data_type.dense_vector(3))
    return paddle.layer.fc(paddle.layer.fc(x, 2, name="a"), last_size, name="b")


def saved(last_size=2):
    parameters, file = paddle.parameters.create(network(last_size)), io.BytesIO()
    for name in parameters:
        parameters[name] = np.full(parameters.get_shape(name), 7)
    parameters.to_tar(file)
    return file.getvalue()


def tar_of(members, kind=tarfile.REGTYPE):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w") as tar:
        for name, data in members.items():
            member = tarfile.TarInfo(name)
            member.size, member.type = len(data), kind
            tar.addfile(member, io.BytesIO(data))
    return file.getvalue()


def values(parameters):
    return {name: parameters[name].tolist() for name in parameters}


DAMAGE = {
    "empty": lambda tar: b"",
    "foreign": lambda tar: b"no tar at all" * 100,
    "cut in a value": lambda tar: tar[: 2048 + 520],
    "cut in a header": lambda tar: tar[: 2048 + 100],
    "cut before a description": lambda tar: tar[: 2048 + 1024],
    "a later header": lambda tar: tar[:4096] + b"?" + tar[4097:],
    "a count": lambda tar: tar[:520] + b"\xff" * 8 + tar[528:],
    "a description": lambda tar: tar[:1536] + b"\xff" * 8 + tar[1544:],
    "cut gzip": lambda tar: gzip.compress(tar)[:-9],
    "a link": lambda tar: tar_of({"_a.w0": b""}, tarfile.SYMTYPE),
    "another folder": lambda tar: tar_of({"../outside": b"x"}),
    "other sizes": lambda tar: saved(last_size=5),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_tar_changes_no_parameter_and_writes_nothing(damage, tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    content = DAMAGE[damage](saved())
    parameters = paddle.parameters.create(network())
    before = values(parameters)
    with pytest.raises(flow.TeachflowError, match=r"is damaged|with shape \(2, 2\)"):
        parameters.init_from_tar(io.BytesIO(content))
    assert values(parameters) == before
    assert list(tmp_path.rglob("*")) == [tmp_path / "work"]


def test_a_whole_tar_loads_without_its_end_blocks_as_v2_wrote_it():
    with tarfile.open(fileobj=io.BytesIO(saved())) as ours:
        content = tar_of({one.name: ours.extractfile(one).read() for one in ours})[: 4 * 2048]
    parameters = paddle.parameters.create(network())
    parameters.init_from_tar(io.BytesIO(content), exclude_params=["_b.wbias"])
    assert [float(parameters[name].mean()) for name in parameters] == [7, 7, 7, 0]


@seeded(200)
@given(st.sampled_from([2, 200, 400]), st.sampled_from([bytes, gzip.compress]), st.data())
def test_a_tar_that_is_cut_at_any_byte_is_refused(last_size, packed, data):
    content = packed(saved(last_size))
    size = data.draw(st.integers(0, len(content) - 1))
    for cut in (size, size // 512 * 512, size // 10240 * 10240, len(content) - 1):
        with pytest.raises(flow.TeachflowError, match="is damaged"):
            Parameters.from_tar(io.BytesIO(content[:cut]))


def test_a_tar_need_not_give_shapes():
    numbers = struct.pack("<IIQ2f", 0, 4, 2, 3, 5)
    loaded = Parameters.from_tar(io.BytesIO(tar_of({"w": numbers, "w.protobuf": b"\n\1w\x10\2"})))
    x = paddle.layer.data("x", paddle.data_type.dense_vector(2))
    out = paddle.layer.fc(x, 1, paddle.activation.Linear(), None, paddle.attr.Param("w"), False)
    assert loaded.get_shape("w") == (1, 2)
    assert float(paddle.infer(out, loaded, [([1, 10],)])) == 53


def test_a_failed_save_to_a_path_leaves_the_earlier_one(tmp_path, monkeypatch):
    path, parameters = tmp_path / "model.tar.gz", paddle.parameters.create(network())
    parameters.to_tar(path)
    earlier = values(parameters)
    parameters["_a.wbias"] = np.ones((1, 2))

    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(flow.TeachflowError, match="No space"):
        parameters.to_tar(path)
    with gzip.open(path) as file:
        assert values(Parameters.from_tar(file)) == earlier
    assert list(tmp_path.iterdir()) == [path]


def test_files_opened_as_python_2_did(tmp_path):
    path, parameters = tmp_path / "model.tar", paddle.parameters.create(network())
    with open(path, "w") as file:
        parameters.to_tar(file)
    with open(path) as file:
        assert values(Parameters.from_tar(file)) == values(parameters)
        with pytest.raises(flow.TeachflowError, match="writable"):
            parameters.to_tar(file)


def test_a_network_that_the_parameters_do_not_cover_is_refused():
    parameters = Parameters.from_tar(io.BytesIO(saved()))
    with pytest.raises(flow.TeachflowError, match=r"'___fc_layer_0__.w0', which the parameters"):
        paddle.infer(paddle.layer.fc(network(), 1), parameters, [([1, 2, 3],)])
