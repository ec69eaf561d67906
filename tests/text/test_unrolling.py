import numpy as np
import pytest
from numpy.testing import assert_allclose

import teachflow as flow
from teachflow import nn, ops
from teachflow.text import Vocabulary, unroll
from tests.support.language import Model
from tests.support.refusals import refused

SENTENCE = "to be or not to be"


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def gru_step(x, weight, before):
    h, size = before["h"], len(weight)
    u, r = np.split(sigmoid(x[:-size] + h @ weight[:, :-size]), 2)
    a = np.tanh(x[-size:] + (r * h) @ weight[:, -size:])
    return {"u": u, "r": r, "a": a, "h": (1 - u) * h + u * a}


def lstm_step(x, weight, before):
    a, i, f, o = np.split(x + before["h"] @ weight, 4)
    a, i, f, o = np.tanh(a), sigmoid(i), sigmoid(f), sigmoid(o)
    c = f * before["c"] + i * a
    return {"a": a, "i": i, "f": f, "o": o, "c": c, "h": o * np.tanh(c)}


@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize(("cell", "step"), [("gru", gru_step), ("lstm", lstm_step)])
def test_each_letter_is_what_the_layer_computes(cell, step, reverse):
    model = Model(cell, SENTENCE, reverse=reverse)
    reading, ids = model.unroll(), model.vocabulary.encode(SENTENCE)
    expected = {"h": model.h0[0], "c": 0}
    for at in range(len(ids))[:: -1 if reverse else 1]:
        expected = step(model.table[ids[at]], model.weight, expected)
        assert reading.values.keys() == expected.keys()
        for letter, value in expected.items():
            assert_allclose(reading.values[letter][at], value, atol=1e-5, err_msg=letter)
        assert_allclose(reading.probabilities[at], model(ids[: at + 1]))


@pytest.mark.parametrize("kind", [nn.GRU, nn.LSTM])
def test_the_letters_of_a_module_give_its_states(kind):
    flow.seed(0)
    words = Vocabulary.build([SENTENCE])
    embed, layer = nn.Embedding(len(words), 4), kind(4, len(words))
    reading = unroll(lambda ids: ops.softmax(layer(embed(ids))[0][-1]), words, SENTENCE)
    v, x = reading.values, embed(words.encode(SENTENCE))
    assert_allclose(v["h"], layer(x)[0].numpy(), atol=1e-6)
    before = np.vstack([reading.layer.starts["h"], v["h"][:-1]])
    sums = x @ layer.weight_ih_l0.T + layer.bias_ih_l0 + before @ layer.weight_hh_l0.T
    gates = sigmoid((sums + layer.bias_hh_l0).numpy())[:, : 2 * len(words)]
    assert_allclose(np.hstack([v[g] for g in ("ru" if kind is nn.GRU else "if")]), gates, atol=1e-6)
    h = v["u"] * before + (1 - v["u"]) * v["a"] if kind is nn.GRU else v["o"] * np.tanh(v["c"])
    assert_allclose(v["h"], h, atol=1e-6)


def test_a_layer_of_a_stack_is_picked_as_in_a_list():
    first, second = Model("lstm", SENTENCE), Model("gru", SENTENCE)
    stack = (lambda ids: (first(ids) + second(ids)) / 2, first.vocabulary, SENTENCE)
    assert unroll(*stack).name == "GRU layer 2 of 2"
    assert_allclose(unroll(*stack, layer=0).values["c"], first.unroll().values["c"])
    with refused("no layer 2", "from 0 to 1"):
        unroll(*stack, layer=2)


def test_a_model_that_cannot_be_unrolled_is_refused():
    model = Model("gru", SENTENCE)
    with refused("No GRU or LSTM"):
        unroll(lambda ids: np.full(6, 1 / 6), model.vocabulary, SENTENCE)
    with refused("given 6 words", "read 2"):
        unroll(lambda ids: model(ids[-2:]), model.vocabulary, SENTENCE)
