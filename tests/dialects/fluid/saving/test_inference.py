"""What an inference model keeps, what it refuses, and what a bad one cannot do."""

import os
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_array_equal

import teachflow as flow
from teachflow.dialects.paddle import fluid
from teachflow.dialects.paddle.fluid import io, layers
from teachflow.dialects.paddle.fluid.saving import attributes
from teachflow.dialects.paddle.fluid.saving.schema import message
from teachflow.files.reading import FileError
from tests.support.damage import damaged, seeded
from tests.support.refusals import refused

EXE = fluid.Executor()
X = np.array([[1, -2, 3]], "float32")


def save(folder, target, feeds=("x",), **options):
    EXE.run(fluid.default_startup_program())
    return io.save_inference_model(folder, feeds, target, EXE, **options)


def predict(folder, array=X):
    program, [name], targets = io.load_inference_model(folder, EXE)
    return EXE.run(program, {name: array}, targets)[0]


def desc_in(folder):
    return message("ProgramDesc").FromString((folder / "__model__").read_bytes())


@pytest.fixture
def x():
    return fluid.data("x", [None, 3])


@pytest.fixture
def model(tmp_path, x):
    save(tmp_path / "模型 1", layers.fc(x, 2, act="relu"))
    flow.reset()
    return tmp_path / "模型 1"


def test_saving_and_loading_leave_the_default_program_alone(tmp_path, x):
    out = layers.fc(x, 2)
    before = repr(fluid.default_main_program())
    assert save(tmp_path, [out, x]) == [f"save_infer_model/scale_{n}.tmp_0" for n in range(2)]
    assert_array_equal(predict(tmp_path), EXE.run(feed={"x": X}, fetch_list=out)[0])
    assert repr(fluid.default_main_program()) == before


def test_a_loaded_model_can_be_saved_again(model, tmp_path):
    program, names, targets = io.load_inference_model(model, EXE)
    io.save_inference_model(tmp_path / "again", names, targets, EXE, fluid.CompiledProgram(program))
    assert_array_equal(predict(tmp_path / "again"), predict(model))


def test_a_value_from_the_middle_can_be_the_input(tmp_path, x):
    hidden = layers.fc(x, 3)
    save(tmp_path, hidden * 2, hidden.name)
    assert os.listdir(tmp_path) == ["__model__"]
    assert_array_equal(predict(tmp_path), X * 2)


def test_writes_in_place_keep_their_order(tmp_path, x):
    total = x + 1
    before = total * 10
    layers.assign(total * 2, total)
    save(tmp_path, before + total)
    assert_array_equal(predict(tmp_path), (X + 1) * 12)


def test_printing_and_unneeded_branches_are_left_out(tmp_path, x, capsys):
    layers.cond(layers.mean(x) > 0, lambda: x, lambda: -x)
    save(tmp_path, layers.Print(x) * 2)
    assert_array_equal(predict(tmp_path), X * 2)
    assert capsys.readouterr().out == ""


def test_reducing_every_axis_is_stored_as_real_paddle_needs_it(tmp_path, x):
    save(tmp_path, layers.reduce_sum(x, [0, 1]))
    assert dict(map(attributes.decode, desc_in(tmp_path).blocks[0].ops[1].attrs))["reduce_all"]


def test_a_boolean_target_is_not_scaled(tmp_path, x):
    save(tmp_path, x > 0)
    assert_array_equal(predict(tmp_path), X > 0, strict=True)
    assert "scale" not in [op.type for op in desc_in(tmp_path).blocks[0].ops]


@pytest.mark.parametrize(
    ("build", "words"),
    [
        (lambda x: layers.cond(layers.mean(x) > 0, lambda: x, lambda: -x), "Written at"),
        (lambda x: flow.define_op("cube", lambda a: a**3)(x), "'cube'"),
        (lambda x: x + fluid.data("label", [None, 3]), "'label'"),
        (lambda x: fluid.gradients(layers.mean(h := layers.fc(x, 1)), h), "no gradients"),
    ],
)
def test_targets_that_cannot_be_saved(tmp_path, x, build, words):
    with refused(words):
        save(tmp_path, build(x))
    assert os.listdir(tmp_path) == []


def test_options(tmp_path, x):
    out = layers.fc(x, 2)
    with refused("export_for_deployment"):
        save(tmp_path, out, export_for_deployment=False)
    with refused("[x.name]"):
        save(tmp_path, out, [x])
    with refused("both"):
        save(tmp_path, out, model_filename="a", params_filename="a")
    save(tmp_path, out, program_only=True, model_filename="graph")
    assert os.listdir(tmp_path) == ["graph"]
    with refused("no '__model__'", "model_filename"):
        predict(tmp_path)


def with_attribute(name, value):
    return lambda op: op.attrs.add(**attributes.encode(name, value))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda op: setattr(op, "type", "py_func"), "'py_func'"),
        (with_attribute("scale_x", 2.0), "mul with 'scale_x' set to 2.0"),
        (with_attribute("novel", False), "'novel'"),
        (with_attribute("x_num_col_dims", 7), "cannot fold"),
        (lambda op: op.inputs.add(parameter="Bias", arguments=["x"]), "input 'Bias'"),
    ],
)
def test_what_we_lack_is_refused_by_name(model, change, words):
    desc = desc_in(model)
    change(desc.blocks[0].ops[1])
    (model / "__model__").write_bytes(desc.SerializeToString())
    with refused("__model__", words):
        predict(model)


def test_a_name_in_the_model_cannot_reach_outside_its_folder(model):
    (model / "fc_0.w_0").rename(model.parent / "stole")
    content = (model / "__model__").read_bytes()
    (model / "__model__").write_bytes(content.replace(b"fc_0.w_0", b"../stole"))
    with refused("'../stole'"):
        predict(model)
    assert fluid.global_scope().find_var("fc_0.b_0") is None


def test_damage_is_refused_or_gives_a_model(model):
    @seeded(300)
    @given(damaged((model / "__model__").read_bytes()))
    def check(content):
        flow.reset()
        (model / "__model__").write_bytes(content)
        with suppress(FileError):
            assert io.load_inference_model(model, EXE)[2]
            return
        assert fluid.global_scope().find_var("fc_0.b_0") is None
        assert fluid.default_main_program().list_vars() == []

    check()


def test_show_draws_it_and_loads_no_values(model):
    for path in (model, str(model / "__model__")):
        picture = flow.show(path).drawing.svg()
        assert all(word in picture for word in ("mul", "relu", "fc_0.w_0"))
    assert fluid.global_scope().find_var("fc_0.w_0") is None
    with refused("fc_0.w_0", "not a Paddle inference model"):
        flow.show(model / "fc_0.w_0")
