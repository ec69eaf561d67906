"""A loaded Program does what the saved one would have done."""

import io
import json
import subprocess
import sys
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose, assert_array_equal

import teachflow as flow
from teachflow import ops
from teachflow.files.reading import FileError
from teachflow.watching.steps import steps
from teachflow_kernels.creation import Stream
from tests.ops.test_table import CASES, everything
from tests.support.damage import damaged, seeded
from tests.support.refusals import refused

# `looping()` after two steps, as the first release saved it. Never save it again: add another.
VERSION_1 = Path(__file__).with_name("version_1.flow")
FEED = {"x": np.array([[0.5, -1.0], [2.0, 0.25]], "float32")}


def looping(optimizer=flow.optimizers.Adam):
    with flow.Program() as program:
        x = flow.input("x", [None, 2])
        w = flow.Parameter([[0.5, -0.25], [0.75, 1.0]], name="权重")

        def turn(i, h):
            return i + 1, flow.cond(i % 2 == 0, lambda: ops.tanh(h @ w), lambda: h * w[0, ...])

        _, h = flow.while_loop(lambda i, h: i < 3, turn, [0, x])
        loss = ops.mean((ops.clip(h, -np.inf, 5)[:, ::-1] - x) ** 2)
        loss.name = "loss"
        if optimizer:
            optimizer(0.1).minimize(loss)
    return program


def losses(program, count, place=None):
    return [flow.Executor(place).run(program, FEED, "loss")[0] for _ in range(count)]


def reloaded(program, folder):
    flow.save(program, folder / "我的 模型.flow")
    return flow.load(str(folder / "我的 模型.flow"))


def rewritten(path, change):
    with zipfile.ZipFile(VERSION_1) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    document = json.loads(members["program.json"])
    change(document, members)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (members | {"program.json": json.dumps(document)}).items():
            archive.writestr(name, content)
    return path


def test_training_goes_on_as_if_it_had_not_stopped(tmp_path, place):
    program = looping()
    losses(program, 3, place)
    loaded = reloaded(program, tmp_path)
    assert_array_equal(losses(loaded, 4, place), losses(program, 4, place))
    assert_array_equal(loaded.find("权重").numpy(), program.find("权重").numpy())


def test_names_and_operators_are_kept(tmp_path):
    def outline(program):
        operators = [step.operator for step in steps(program.nodes)]
        return [(o.name, o.phase, o.forward and o.forward.name) for o in operators]

    program = looping()
    loaded = reloaded(program, tmp_path)
    assert (repr(loaded), outline(loaded)) == (repr(program), outline(program))
    assert_array_equal(losses(loaded.clone(for_test=True), 2), losses(program, 1) * 2)
    assert "权重" in flow.show(tmp_path / "我的 模型.flow").drawing.svg()


@pytest.mark.parametrize("build", [lambda: looping(None), lambda: looping().clone(for_test=True)])
def test_an_optimizer_can_be_added_after_loading(tmp_path, build):
    loaded = reloaded(build(), tmp_path)
    with loaded:
        flow.optimizers.Adam(0.1).minimize(loaded.find("loss"))
    assert_array_equal(losses(loaded, 3), losses(looping(), 3))


@pytest.mark.parametrize("case", CASES, ids=repr)
def test_every_op_and_its_gradient(tmp_path, case):
    with flow.Program() as program:
        inputs = [flow.input(f"x{i}", x.shape, x.dtype) for i, x in enumerate(case.inputs)]
        outputs = [ops.identity(y) for y in everything(case)(*inputs)]
    # Two hold a function, and the third a stream that only the TensorFlow dialect makes.
    for name in {"tap", "with_gradient", "philox_uniform"} & {
        node.op.name for node in program.nodes
    }:
        with refused(name, "Python code"):
            reloaded(program, tmp_path)
        return
    feed, names = {x.name: a for x, a in zip(inputs, case.inputs)}, [y.name for y in outputs]
    results = []
    for twin in (program, reloaded(program, tmp_path)):
        flow.seed(0)
        results.append(flow.Executor().run(twin, feed, names))
    np.testing.assert_equal(*results)


def test_ops_that_shared_a_stream_still_do(tmp_path):
    with flow.Program() as program:
        stream = Stream(7)
        names = [ops.uniform([3], stream=stream).name for _ in range(2)]
    loaded = reloaded(program, tmp_path)
    assert_array_equal(*(flow.Executor().run(twin, {}, names) for twin in (program, loaded)))


def test_a_file_from_the_first_release_still_opens():
    assert_allclose(losses(flow.load(VERSION_1), 3), losses(looping(), 5)[2:], rtol=1e-5)


def test_an_op_of_ones_own_is_refused_even_under_a_known_name(tmp_path):
    with flow.Program() as program:
        flow.define_op("tanh", np.sin)(flow.input("x", [2]))
    with refused("tanh", "Python code", "Written at"):
        flow.save(program, tmp_path / "a")
    assert list(tmp_path.iterdir()) == []


def huge_array(document, members):
    header = io.BytesIO()
    claim = {"descr": "<f4", "fortran_order": False, "shape": (2**40,)}
    np.lib.format.write_array_header_1_0(header, claim)
    members["arrays/0.npy"] = header.getvalue()


def pickled_array(document, members):
    np.save(buffer := io.BytesIO(), np.array([{}], object))
    members["arrays/0.npy"] = buffer.getvalue()


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda document, members: document.update(version=3), "Upgrade"),
        (lambda document, members: document["nodes"][0].update(op="eval"), "'eval'"),
        (lambda document, members: document["nodes"].reverse(), "before it is computed"),
        (lambda document, members: document["variables"][0].update(shape=[9]), "another shape"),
        (huge_array, "promises 4,398,046,511,104 more bytes"),
        (pickled_array, "no array of numbers"),
    ],
)
def test_a_file_that_lies_is_refused(tmp_path, change, words):
    with refused("bad.flow", words):
        flow.load(rewritten(tmp_path / "bad.flow", change))


def test_other_files_are_refused(tmp_path):
    np.savez(tmp_path / "arrays.npz", np.ones(2))
    with refused("arrays.npz", "no program.json"):
        flow.load(tmp_path / "arrays.npz")
    with refused("no file", "nowhere"):
        flow.show(tmp_path / "nowhere")


def test_damage_is_refused_or_harmless(tmp_path):
    expected = losses(flow.load(VERSION_1), 1)

    @seeded()
    @given(damaged(VERSION_1.read_bytes()))
    def check(content):
        (tmp_path / "a").write_bytes(content)
        with suppress(FileError):
            assert losses(flow.load(tmp_path / "a"), 1) == expected

    check()


def test_protobuf_waits_until_it_is_needed():
    code = "import sys, teachflow.dialects.paddle; sys.exit('google.protobuf' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
