import subprocess
import sys

import numpy as np
import pytest

import teachflow as flow
from teachflow.dialects.paddle import v2 as paddle
from teachflow.dialects.paddle.v2._flags import flags

layer, networks, act = paddle.layer, paddle.networks, paddle.activation
CELLS = {"gru": networks.simple_gru, "lstm": networks.simple_lstm}
SENTENCES = [[2, 3, 4], [5], [1, 0, 3, 3, 2]]


def words(name="words"):
    return layer.data(name, paddle.data_type.integer_value_sequence(6))


def vector(size=4, **sides):
    return layer.data("x", paddle.data_type.dense_vector(size), **sides)


def infer(output, parameters, samples):
    return paddle.infer(output, parameters, [(sample,) for sample in samples])


def language_model(cell="gru", **embedding):
    output = layer.fc(CELLS[cell](layer.embedding(words(), 4, **embedding), 3), 6, act.Softmax())
    cost = layer.classification_cost(output, words("target"))
    paddle.evaluator.sum(cost)
    parameters = paddle.parameters.create(cost)
    return output, cost, parameters, paddle.trainer.SGD(cost, parameters, paddle.optimizer.Adam())


@pytest.mark.parametrize("cell", CELLS)
def test_a_reversed_batch_is_each_sentence_read_backwards_alone(cell):
    forwards = CELLS[cell](layer.embedding(words(), 4), 3)
    parameters = paddle.parameters.create(forwards)
    alone = [infer(forwards, parameters, [sentence[::-1]])[::-1] for sentence in SENTENCES]
    flow.reset()
    backwards = CELLS[cell](layer.embedding(words(), 4), 3, reverse=True)
    np.testing.assert_allclose(infer(backwards, parameters, SENTENCES), np.vstack(alone), atol=1e-6)


@pytest.mark.parametrize(("kind", "rule"), [("Max", np.max), ("Avg", np.mean), ("Sum", np.sum)])
def test_pooling(kind, rule):
    pooled = layer.pooling(layer.embedding(words(), 4), getattr(paddle.pooling, kind)())
    parameters = paddle.parameters.create(pooled)
    expected = [rule(parameters["___embedding_0__.w0"][ids], axis=0) for ids in SENTENCES]
    np.testing.assert_allclose(infer(pooled, parameters, SENTENCES), expected, atol=1e-6)


@pytest.mark.parametrize(("size", "before"), [(3, 1), (4, 2)])
def test_sequence_conv_pool(size, before):
    out = networks.sequence_conv_pool(layer.embedding(words(), 2), size, 5)
    parameters = paddle.parameters.create(out)
    rows = np.pad(parameters["___embedding_0__.w0"][SENTENCES[0]], [(before, size), (0, 0)])
    windows = np.stack([rows[i : i + size].ravel() for i in range(3)])
    expected = np.tanh(windows @ parameters["___sequence_conv_pooling_0___conv_fc.w0"]).max(0)
    np.testing.assert_allclose(infer(out, parameters, SENTENCES)[0], expected, atol=1e-6)


def test_a_convolution_rounds_down_and_its_pooling_up():
    out = networks.simple_img_conv_pool(vector(16), 2, 2, 2, pool_stride=2)
    parameters = paddle.parameters.create(out)
    parameters["___conv_pool_0___conv.w0"] = np.array([[1.0, 0, 0, 0, 0, 0, 0, -1]])
    parameters["___conv_pool_0___conv.wbias"] = np.array([[0.0], [8.0]])
    assert infer(out, parameters, [np.arange(16)]).tolist() == [[5, 6, 9, 10, 3, 1, 0, 0]]


def test_projections_of_one_name_share_a_table():
    shared, one = paddle.attr.Param("table"), paddle.data_type.integer_value(6)
    both = layer.concat([layer.table_projection(layer.data(n, one), 2, shared) for n in "ab"])
    parameters = paddle.parameters.create(both)
    assert parameters.names() == ["table"]
    expected = parameters["table"][[4, 1]].reshape(1, 4)
    np.testing.assert_array_equal(paddle.infer(both, parameters, [(4, 1)]), expected)


def test_a_sample_may_hold_what_map_returns():
    sentence = layer.pooling(layer.embedding(words(), 2))
    out = layer.concat([sentence, vector(2)])
    parameters = paddle.parameters.create(out)
    mapped = paddle.infer(out, parameters, [(map(int, "235"), map(float, "14"))])
    np.testing.assert_array_equal(mapped, paddle.infer(out, parameters, [([2, 3, 5], [1, 4])]))


def test_initial_values():
    first = layer.fc(vector(100), 400, name="a")
    ranged = paddle.attr.Param(initial_min=2, initial_max=3)
    last = layer.fc(first, 400, name="b", param_attr=ranged, bias_attr=paddle.attr.Param())
    parameters = paddle.parameters.create(last)
    spreads = [parameters[name].std() for name in ("_a.w0", "_a.wbias", "_b.wbias")]
    assert spreads == pytest.approx([0.1, 0, 1], rel=0.1)
    assert [parameters["_b.w0"].min(), parameters["_b.w0"].max()] == pytest.approx([2, 3], abs=0.01)


def test_dropout_zeroes_in_training_and_scales_in_testing():
    dropped = layer.dropout(layer.fc(vector(1), 1000, act.Linear(), "wide"), 0.25)
    cost = layer.square_error_cost(dropped, layer.data("y", paddle.data_type.dense_vector(1000)))
    parameters, costs = paddle.parameters.create(cost), []
    parameters["_wide.w0"] = np.ones((1, 1000))
    trainer = paddle.trainer.SGD(cost, parameters, paddle.optimizer.Momentum(learning_rate=0))
    batches = [[([1], np.zeros(1000))]].__iter__
    trainer.train(batches, 1, lambda event: hasattr(event, "cost") and costs.append(event.cost))
    assert costs == pytest.approx([750], abs=50)
    assert trainer.test(batches).cost == pytest.approx(1000 * 0.75**2)


@pytest.mark.parametrize("cell", CELLS)
def test_metrics_are_for_each_word_and_the_cost_for_each_sentence(cell, place):
    flags.place = place
    static = paddle.attr.Param("table", is_static=True)
    output, _, parameters, trainer = language_model(cell, param_attr=static)
    reader, table = paddle.batch(lambda: zip(SENTENCES, SENTENCES), 2), parameters["table"]
    trainer.train(reader)
    np.testing.assert_array_equal(parameters["table"], table)
    p, targets = infer(output, parameters, SENTENCES), np.concatenate(SENTENCES)
    total, result = -np.log(p[range(9), targets]).sum(), trainer.test(reader)
    error = np.mean(p.argmax(1) != targets)
    expected = {"classification_error_evaluator": error, "__sum_evaluator_0__": total / 9}
    assert result.metrics == pytest.approx(expected, rel=1e-5)
    assert result.cost == pytest.approx(total / 3, rel=1e-5)
    best = paddle.infer(layer.max_id(output), parameters, [(s,) for s in SENTENCES], field="id")
    assert best.tolist() == p.argmax(1).tolist()


@pytest.mark.parametrize(("cell", "name"), [("gru", "__simple_gru_0__"), ("lstm", "__lstm_0__")])
def test_the_views_use_v2s_names_and_see_the_gates(cell, name):
    output, cost, parameters, trainer = language_model(cell)
    with flow.record() as training:
        trainer.train(lambda: [list(zip(SENTENCES, SENTENCES))])
    with flow.record() as predicting:
        infer(output, parameters, SENTENCES)
    assert {event.phase for event in training.events} == {"forward", "backward", "update"}
    assert [event.op for event in predicting.events] == ["embedding", "fc", cell, "fc"]
    for recording in (training, predicting):
        [event] = [event for event in recording.events if event.op == cell]
        shapes = {value.name: value.shape for value in event.outputs}
        assert (shapes[name], shapes[f"{name}.gates"]) == ((9, 3), (9, 9 if cell == "gru" else 12))
        assert event.filename == __file__
    assert all(name in flow.show(thing).drawing.svg() for thing in (output, cost, trainer))


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: [words(), words()], "already a layer named 'words'(?s:.*)teachflow.reset"),
        (lambda: layer.fc(words(), 2), "holds ids"),
        (lambda: layer.embedding(vector(), 2), "holds vectors"),
        (lambda: layer.fc(np.ones(3), 2), "needs a layer"),
        (lambda: layer.fc(vector(), 2, act.Relu), "not the class Relu"),
        (lambda: layer.fc(vector(), 2, activation="relu"), "In teachflow it takes"),
        (lambda: networks.simple_gru(vector(), 2), "needs sequences"),
        (lambda: layer.lstmemory(layer.embedding(words(), 6)), "4 times its size"),
        (lambda: layer.classification_cost(layer.fc(vector(), 6), words()), "Softmax"),
        (lambda: layer.fc([vector(), layer.embedding(words(), 2)], 2), "cannot pair"),
        (lambda: paddle.attr.Param(l1_rate=0.1), "does not support l1_rate"),
        (lambda: paddle.attr.Param(initializer=np.ones(2)), "takes a function"),
        (lambda: paddle.attr.Param(initial_std=1, initial_min=0, initial_max=1), "not from both"),
        (lambda: paddle.plot.Ploter("a").append("a", 0, {"error": 1}), "two numbers"),
        (lambda: paddle.event.EndPass(0, {}).cost, "EndPass has no 'cost'(?s:.*)EndIteration"),
        (lambda: paddle.event.EndPass(0, {}).gm, "get_grad"),
        (lambda: paddle.event.BeginPass(0).batch_id, "It has pass_id"),
        (lambda: paddle.optimizer.Adam(lr=0.1), "learning_rate"),
        (lambda: paddle.init(use_gpus=False), "Did you mean 'use_gpu'"),
        (lambda: layer.nce, "exists in the real framework"),
        (lambda: language_model()[3].test(lambda: [[([1, 6], [1, 1])]]), "0 to 5, but got 6"),
        (lambda: language_model()[3].test(lambda: [[(["a"], [1])]]), "whole numbers"),
        (lambda: language_model()[3].test(lambda: [[([], [])]]), "empty sequence"),
        (lambda: language_model()[3].test(lambda: [[([1], [1, 2]), ([1, 2], [1])]]), "1 tokens"),
    ],
)
def test_refusals(mistake, message):
    with pytest.raises(flow.TeachflowError, match=message) as refusal:
        mistake()
    assert len(str(refusal.value).splitlines()) <= 8 and "test_layers.py" in str(refusal.value)


def test_a_refused_layer_uses_up_no_name():
    vectors = layer.embedding(words(), 4)
    with pytest.raises(flow.TeachflowError, match="Softmax"):
        networks.simple_lstm(vectors, 3, act=act.Softmax())
    assert networks.simple_lstm(vectors, 3).name == "__lstm_0__"


def test_the_readers_and_data_sets_are_fluids_own_modules():
    code = (
        "import teachflow; teachflow.enable(); import paddle.v2.dataset.common as common\n"
        "import paddle.v2.reader\n"
        "assert common is paddle.dataset.common and paddle.v2.reader is paddle.reader"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_ploter(tmp_path, capsys):
    curves = paddle.plot.Ploter("Train $", "Test")
    curves.append("Train $", 0, 2.5)
    curves.plot()
    curves.plot(tmp_path / "curve.png")
    assert capsys.readouterr().out == "Train $: 2.5\n"
    assert (tmp_path / "curve.png").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(flow.TeachflowError, match="Did you mean 'Test'"):
        curves.append("test", 0, 1)


def test_an_op_of_ones_own_is_a_layer_that_trains():
    power = flow.define_op("power", np.power, lambda g, out, x, n: (g * n * x ** (n - 1), None))
    output = power(layer.fc(vector(1), 1, act.Linear(), "fc", bias_attr=False), 3)
    cost = layer.square_error_cost(output, layer.data("y", paddle.data_type.dense_vector(1)))
    parameters = paddle.parameters.create(cost)
    parameters["_fc.w0"] = np.ones((1, 1), "float32")
    assert infer(output, parameters, [[2.0]]).item() == 8
    trainer = paddle.trainer.SGD(cost, parameters, paddle.optimizer.Momentum(learning_rate=0.01))
    trainer.train(lambda: [[([2.0], [7.0])]])
    assert parameters["_fc.w0"].item() == pytest.approx(1 - 0.01 * 2 * 24)


def test_an_op_that_loses_the_rows_is_no_layer():
    with pytest.raises(flow.TeachflowError, match=r"total gives float32\[\], which cannot be"):
        flow.define_op("total", np.sum)(vector())
