"""An argument that changes is traced again. A captured value that changes is pointed out."""

import dataclasses
import warnings
from collections import deque
from types import ModuleType, SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from teachflow.dialects import mindspore as ms
from teachflow.dialects import tensorflow as tf
from tests.support.refusals import refused

SCALE = 1.0
pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(params=[(tf.function, tf.constant), (ms.jit, ms.Tensor)], ids=["tf", "ms"])
def compiled(request):
    jit, tensor = request.param

    def make(f):
        graph = jit(f)
        return lambda *args: float(graph(tensor(1.0), *args))

    return make


@dataclasses.dataclass
class Unhashable:
    k: object


class Plain:
    def __init__(self, k):
        self.k, self.itself = k, self


@dataclasses.dataclass(slots=True, eq=False)
class Slotted:
    k: object


@pytest.mark.parametrize("kind", [Unhashable, Plain, Slotted, SimpleNamespace])
def test_an_attribute_of_an_argument(compiled, kind):
    traces = []
    f = compiled(lambda x, given: traces.append(1) or x * given["inner"][0].k.k)
    inner = kind(k=1.0)
    given = {"inner": [kind(k=inner)]}
    assert [f(given), f(given), len(traces)] == [1, 1, 1]
    inner.k = 2.0
    assert [f(given), f(given), len(traces)] == [2, 2, 2]


@pytest.mark.parametrize("kind", [list, deque, bytearray, np.array])
def test_an_item_inside_an_argument(compiled, kind):
    f, given = compiled(lambda x, given: x * float(given.k[0])), Plain(kind([1]))
    assert f(given) == 1
    given.k[0] = 2
    assert f(given) == 2


def test_an_array_or_a_held_tensor_in_graph_mode():
    class Scale(ms.nn.Cell):
        def construct(self, array, held):
            return ms.Tensor(array) * held.k

    ms.set_context(mode=ms.GRAPH_MODE)
    net, array, held = Scale(), np.float32([1]), Plain(ms.Tensor([1.0]))
    assert net(array, held) == 1
    array[0] = 2
    assert net(array, held) == 2
    held.k[0] = 3
    assert net(array, held) == 6


def test_a_model_that_builds_itself_and_learns_is_not_traced_again():
    model = tf.Module()
    model.w = None

    @tf.function
    def step(model):
        if model.w is None:
            model.w = tf.Variable(0.0)
        return model.w.assign_add(1.0)

    assert [float(step(model)) for _ in range(3)] == [1, 2, 3]
    assert step.experimental_get_tracing_count() == 2  # the second finds the variable


def test_seeded_random_numbers_go_on_after_an_argument_changed():
    f, given = tf.function(lambda given: tf.random.uniform([])), Plain(0)
    first = float(f(given))
    given.k = 1
    assert float(f(given)) != first


def test_a_changed_global_stays_frozen_and_warns_once(compiled, monkeypatch):
    f = compiled(lambda x: x * SCALE)
    assert f() == 1
    monkeypatch.setitem(globals(), "SCALE", 2.0)
    with pytest.warns(UserWarning, match="SCALE has changed"):
        assert f() == 1
    assert f() == 1


def test_a_changed_item_or_attribute_warns(compiled):
    settings, options = {"k": 1.0}, Plain(1.0)
    f, g = compiled(lambda x: x * settings["k"]), compiled(lambda x: x * options.k)
    assert f() == g() == 1
    settings["k"] = options.k = 2.0
    with warnings.catch_warnings(record=True, action="always") as caught:
        assert f() == g() == 1
    assert [str(w.message).split()[0] for w in caught] == ["settings['k']", "options.k"]


def test_a_cells_changed_attribute_warns_but_its_new_layer_is_used():
    class Net(ms.nn.Cell):
        def __init__(self):
            super().__init__()
            self.factor, self.layer = 1.0, ms.nn.ReLU()

        def construct(self, x):
            return self.layer(x) * self.factor

    ms.set_context(mode=ms.GRAPH_MODE)
    net, x = Net(), ms.Tensor(-1.0)
    assert net(x) == 0
    net.layer = ms.nn.Identity()
    assert net(x) == -1
    net.factor = 2.0
    with pytest.warns(UserWarning, match="self.factor has changed"):
        assert net(x) == -1


def test_a_counter_that_the_function_keeps_does_not_warn(compiled):
    count = 0

    def counting(x, k):
        nonlocal count
        count += 1
        return x * k

    f = compiled(counting)
    assert [f(1), f(2), f(1), count] == [1, 2, 1, 2]


def test_mindspore_branches_of_two_dtypes_are_refused_by_name():
    with refused("Float32[] in one branch and Int32[]"):
        ms.jit(lambda x: x if x > 0 else x.astype(ms.int32))(ms.Tensor(1.0))


@pytest.mark.parametrize("call", [tf.py_function, tf.numpy_function])
def test_a_gradient_through_python_in_a_graph_is_never_dropped_where_tensorflow_has_one(call):
    @tf.function
    def f(x):
        y = call(lambda x: x * x, [x], tf.float32)
        y.set_shape([])
        return x + y

    w = tf.Variable(3.0)
    with tf.GradientTape() as tape:
        y = f(w)
    if call is tf.numpy_function:
        assert float(tape.gradient(y, w)) == 1
    else:
        with refused("cannot differentiate a Python function"):
            tape.gradient(y, w)


@pytest.mark.parametrize("given", ["class", "subclass", "instance", "module"])
def test_settings_that_are_kept_in_a_class_or_a_module(compiled, given):
    owner = ModuleType("config") if given == "module" else type("Config", (), {})
    owner.k, traces = 1.0, []
    settings = type("More", (owner,), {}) if given == "subclass" else owner
    settings = owner() if given == "instance" else settings
    f = compiled(lambda x, settings: traces.append(1) or x * settings.k)
    assert f(settings) == f(settings) == len(traces) == 1
    owner.k = 2.0
    assert f(settings) == 2


def test_a_table_that_changed(compiled):
    table, traces = pd.DataFrame({"k": [1.0], "name": ["a"]}), []
    f = compiled(lambda x, table: traces.append(1) or x * float(table["k"][0]))
    assert f(table) == f(table) == len(traces) == 1
    table.loc[0, "k"] = 2.0
    assert f(table) == 2
