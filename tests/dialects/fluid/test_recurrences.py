"""What real Paddle cannot confirm about loops and rarer layers, being wrong or silent."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import teachflow as flow
from teachflow.dialects.paddle import fluid
from teachflow.dialects.paddle.fluid import layers
from teachflow.dialects.paddle.fluid.saving.schema import message
from tests.conformance import run

CASES = Path(run.__file__).parent / "fluid"


def numbers(*shape):
    return np.random.default_rng(0).uniform(-1, 1, shape).astype("float32")


def started():
    exe = fluid.Executor()
    exe.run(fluid.default_startup_program())
    return exe


@pytest.fixture
def networks():
    flow.enable()
    return run.load(CASES / "recurrences.py")


@pytest.mark.parametrize("name", ["attention", "static_rnn", "beam_search", "counting_loop"])
def test_a_loaded_loop_can_be_saved_again_and_drawn(name, networks, tmp_path):
    feed, exe = networks[name]()[1], fluid.Executor()
    folder, expected = CASES / "files" / name, networks["loaded"](CASES / "files" / name, feed)
    for again in tmp_path / "second", tmp_path / "third":
        program, names, targets = fluid.io.load_inference_model(folder, exe, None, "values")
        fluid.io.save_inference_model(folder := again, names, targets, exe, program, None, "values")
    assert run.encode(networks["loaded"](folder, feed)) == run.encode(expected)
    assert "while" in repr(program) and flow.show(program)


def test_a_loop_that_holds_itself_is_refused(tmp_path):
    model = message("ProgramDesc").FromString(
        (CASES / "files/counting_loop/__model__").read_bytes()
    )
    model.blocks[1].ops.append(next(op for op in model.blocks[0].ops if op.type == "while"))
    (tmp_path / "__model__").write_bytes(model.SerializeToString())
    with pytest.raises(flow.TeachflowError, match="repeated"):
        fluid.io.load_inference_model(tmp_path, fluid.Executor())


def test_a_saved_loop_swaps_its_variables(tmp_path):
    x = fluid.data("x", [1])
    start = [layers.zeros([1], "int64"), x * 1, x * 2]
    _, a, b = layers.while_loop(lambda i, a, b: i < 3, lambda i, a, b: (i + 1, b, a), start)
    fluid.io.save_inference_model(tmp_path, ["x"], [a, b], exe := started())
    program, _, targets = fluid.io.load_inference_model(tmp_path, exe)
    assert exe.run(program, {"x": np.float32([1])}, targets) == [2, 1]


def test_an_lstm_cell_takes_a_list_of_first_states():
    x, h = fluid.data("x", [None, 2, 3]), fluid.data("h", [None, 4])
    cell = layers.LSTMCell(4)
    _, (last, _) = layers.rnn(cell, x, [h, h * 2])
    by_hand, _ = cell(x[:, 1], cell(x[:, 0], [h, h * 2])[1])
    feed = {"x": numbers(5, 2, 3), "h": numbers(5, 4)}
    assert_allclose(*started().run(feed=feed, fetch_list=[last, by_hand]), atol=1e-6)


def test_dynamic_lstm_has_the_true_gradient_at_a_size_of_eight():
    x = fluid.data("x", [None, 32], "float64", lod_level=1)
    x.stop_gradient = False
    loss = layers.mean(layers.dynamic_lstm(x, 32, dtype="float64")[0])
    [gradient], exe = fluid.gradients(loss, x), started()

    def at(rows):
        feed = {"x": fluid.create_lod_tensor(rows, [[3, 2]], None)}
        return map(np.array, exe.run(feed=feed, fetch_list=[loss, gradient], return_numpy=False))

    rows, way = numbers(2, 5, 32).astype("float64")
    (above, _), (below, _), (_, slopes) = at(rows + 1e-5 * way), at(rows - 1e-5 * way), at(rows)
    assert_allclose((slopes * way).sum(), (above - below) / 2e-5, rtol=1e-6)


def test_each_parameter_keeps_the_clip_that_was_set_for_it():
    zero = fluid.initializer.Constant(0)
    weights = [layers.create_parameter([1], "float32", n, None, False, zero) for n in "abcd"]
    a, b, c, d = weights
    fluid.clip.set_gradient_clip(fluid.clip.GradientClipByGlobalNorm(1), ["a", c])
    fluid.clip.set_gradient_clip(fluid.clip.GradientClipByValue(2), [b])
    fluid.optimizer.SGD(1).minimize(3 * a + 7 * b + 4 * c + 9 * d)
    assert_allclose(started().run(fetch_list=weights), [[-0.6], [-2], [-0.8], [-9]], rtol=1e-6)
    with pytest.warns(UserWarning, match="between building a network and minimize"):
        fluid.clip.set_gradient_clip(fluid.clip.GradientClipByValue(2))


def test_swish_takes_its_beta():
    [y] = started().run(fetch_list=layers.swish(layers.ones([1], "float32"), 2))
    assert_allclose(y, 1 / (1 + np.exp(-2)), rtol=1e-6)


def test_the_profiler_counts_from_its_last_reset(capsys):
    y, exe = layers.tanh(layers.ones([2], "float32")), started()
    with fluid.profiler.profiler("CPU", "total"):
        for step in range(5):
            if step == 2:
                fluid.profiler.reset_profiler()
            exe.run(fetch_list=[y])
    assert ["tanh", "3"] in [line.split()[:2] for line in capsys.readouterr().out.splitlines()]


def test_load_changes_nothing_if_one_value_is_missing(tmp_path):
    loss = layers.mean(layers.fc(fluid.data("x", [None, 2]), 1))
    exe, program = started(), fluid.default_main_program()
    fluid.save(program, tmp_path / "net")
    fluid.optimizer.Momentum(0.1, 0.9).minimize(loss)
    weight = fluid.global_scope().find_var("fc_0.w_0").get_tensor()
    exe.run(fluid.default_startup_program())
    before = np.array(weight)
    with pytest.raises(flow.TeachflowError, match="has no value for"):
        fluid.load(program, tmp_path / "net")
    assert (np.array(weight) == before).all()


def test_data_parallel_in_one_process_is_the_layer_itself(monkeypatch):
    with fluid.dygraph.guard():
        inner, x = fluid.Linear(2, 1), fluid.dygraph.to_variable(numbers(3, 2))
        net = fluid.dygraph.parallel.DataParallel(inner, fluid.dygraph.prepare_context())
        assert (net.scale_loss(net(x)).numpy() == inner(x).numpy()).all()
        assert list(net.state_dict()) == ["weight", "bias"] and len(net.parameters()) == 2
    monkeypatch.setenv("PADDLE_TRAINERS_NUM", "2")
    with pytest.raises(flow.TeachflowError, match="one process"):
        fluid.dygraph.parallel.Env()


def test_a_feeder_says_which_text_is_no_number():
    feeder = fluid.DataFeeder([fluid.data("ids", [None, 1], "int64", lod_level=1)], None)
    with pytest.raises(flow.TeachflowError, match=r"'ids' takes numbers.*'two'"):
        feeder.feed([[["1", "two"]]])


def test_lists_of_ids_feed_sequences_that_were_declared_flat(tmp_path):
    words = fluid.data("words", [None], "int64", lod_level=1)
    table = fluid.ParamAttr(
        initializer=fluid.initializer.NumpyArrayInitializer(np.eye(3, dtype="f"))
    )
    counts = layers.sequence_pool(fluid.embedding(words, [3, 3], param_attr=table), "sum")
    fluid.io.save_inference_model(tmp_path, ["words"], [counts], exe := started())
    program, _, targets = fluid.io.load_inference_model(tmp_path, exe)
    feed = {"words": fluid.create_lod_tensor([[0, 2, 2], [1]], [[3, 1]], exe.place)}
    assert exe.run(program, feed, targets)[0].tolist() == [[1, 0, 2], [0, 1, 0]]
