"""`jit` gives what the function itself would. What it reads is tested in test_jit_edits.py."""

import copy
import gc
import pickle
import weakref
from collections import namedtuple
from types import SimpleNamespace

import numpy as np
import pytest

import teachflow as flow
from teachflow import nn, ops, optimizers
from teachflow.core.mode import call_listeners
from teachflow.core.place import using
from tests.support.modules import BATCHES, Net, X, Y, cross_entropy, weights
from tests.support.refusals import refused

pytestmark = pytest.mark.filterwarnings("error")
Pair = namedtuple("Pair", "a b")
ONE = flow.Tensor(1.0)


def eager(f):
    return f


def by_minimize(optimizer, loss, parameters):
    optimizer.minimize(loss)


def by_apply(optimizer, loss, parameters):
    optimizer.apply(flow.gradients(loss, parameters), parameters)


def network():
    flow.seed(0)
    return nn.Sequential(nn.Linear(3, 8), nn.BatchNorm1d(8), nn.Dropout(0.3), nn.Linear(8, 2))


@pytest.mark.parametrize("update", [by_minimize, by_apply])
def test_a_training_step_gives_the_eager_numbers(place, update):
    def trained(wrap):
        net = network().to(place)
        adam = optimizers.Adam(lambda step: 0.1 / (1 + step), weight_decay=0.1, clip_norm=1.0)

        @wrap
        def step(x, y):
            loss = cross_entropy(net(x), y)
            update(adam, loss, net.parameters())
            return loss

        losses = [step(x, y).item() for x, y in BATCHES * 2]
        assert type(net[0].weight.load()) is place.xp.ndarray
        return losses, weights(net), adam.steps

    assert trained(flow.jit) == trained(eager)


def test_it_runs_on_the_place_in_use(place):
    double = flow.jit(lambda x: x * 2)
    with using(place):
        assert type(double(X).array) is place.xp.ndarray
    assert type(double(X).array) is np.ndarray


def test_one_trace_for_each_signature():
    traces = []
    f = flow.jit(lambda x, k=1: traces.append(1) or x * k)
    calls = [(X,), (X + 1,), (flow.Tensor(X),), (X[:2],), (Y,), (X, 2), (X, 2.0), (X, 2)]
    counts = [f(*arguments) is None or len(traces) for arguments in calls]
    assert counts == [1, 1, 1, 2, 3, 4, 5, 5]


def test_nests_of_tensors_arrays_and_plain_values():
    w = flow.Parameter(1.0)

    @flow.jit
    def f(pair, *, named):
        return {"pair": Pair(pair.b, pair.a * 2), "order": [*named.values()], "w": w, "x": X[0]}

    for named in ({"q": ONE, "p": "text"}, {"p": None, "q": ONE}, {"q": ONE, "p": None}):
        result = f(Pair(np.ones(2), 3), named=named)
        assert (result["pair"].a, result["pair"].b.tolist()) == (3, [2, 2])
        assert [type(x) for x in result["order"]] == [type(x) for x in named.values()]
        assert result["w"] is w and np.array_equal(result["x"], X[0])
        result["x"] = result["x"].fill(0)  # which the next call must not see


def test_an_array_may_be_refilled_after_the_call():
    w, array = flow.Parameter([0.0]), np.float32([1])
    result = flow.jit(lambda x: w.assign(x) or x)(array)
    array[0] = 2
    assert (result.item(), w.item()) == (1, 1)


def test_python_loops_are_unrolled_and_cond_is_kept():
    def f(xs):
        total = ops.sum(ops.stack([row * i for i, row in enumerate(xs)]))
        return flow.cond(total > 0, lambda: total, lambda: -total * 2)

    jitted = flow.jit(f)
    for x in map(flow.Tensor, (X[:3], -X[:3])):
        assert jitted(x).item() == f(x).item()


class Scale(nn.Module):
    def __init__(self, factor):
        super().__init__()
        self.weight = nn.Parameter(factor)

    @flow.jit
    def forward(self, x):
        return x * self.weight


class Shifted(Scale):
    @flow.jit
    def forward(self, x):
        return super().forward(x) + 1


def test_each_object_has_its_own_traces_of_a_method():
    first, second = Scale(2.0), Shifted(3.0)
    assert [first(ONE).item(), second(ONE).item()] == [2, 4]
    for twin in (copy.deepcopy(first), pickle.loads(pickle.dumps(first)), copy.copy(first)):
        twin.weight = nn.Parameter(5.0)
        assert [twin(ONE).item(), first(ONE).item()] == [5, 2]
    gone = weakref.ref(first)
    del first, twin
    gc.collect()
    assert gone() is None


def test_a_copy_of_a_jitted_module_has_parameters_of_its_own():
    net = network().eval()
    jitted = flow.jit(net)
    before = jitted(X).tolist()
    twin = copy.deepcopy(jitted)
    net[3].bias.assign([1.0, 1.0])
    assert twin(X).tolist() == before != jitted(X).tolist()


def test_minimize_goes_through_a_jitted_module():
    def trained(wrap):
        net, sgd = network(), optimizers.SGD(0.1)
        body, head = wrap(net[:3]), wrap(net[3])
        for x, y in BATCHES * 2:
            sgd.minimize(cross_entropy(head(body(x)), y))
        return weights(net)

    assert trained(flow.jit) == trained(eager)


def test_a_step_trains_what_its_argument_was_computed_from():
    def trained(wrap):
        net, sgd = network(), optimizers.SGD(0.1)
        step = wrap(lambda h, y: sgd.minimize(cross_entropy(net[3](h), y)))
        for x, y in BATCHES:
            step(net[0](x), y)
        return weights(net)

    assert trained(flow.jit) == trained(eager)


def test_a_forward_that_clips_its_weight_still_has_a_gradient():
    w = flow.Parameter(5.0)
    f = flow.jit(lambda x: w.assign(ops.minimum(w, 2.0)) or x * w * w)
    assert flow.gradients(f(ONE), [w])[0].item() == 4


def test_grad_and_jit_nest_in_any_order():
    def cube(x):
        return x**3

    jit, grad, two = flow.jit, flow.grad, flow.Tensor(2.0)
    firsts = [grad(jit(cube)), jit(grad(cube)), jit(grad(jit(jit(cube))))]
    assert [f(two).item() for f in firsts] == [12] * 3
    assert [wrap(grad(f))(two * 2).item() for f in firsts for wrap in (jit, eager)] == [24] * 6
    assert grad(lambda a: jit(lambda x: x * a * a)(ONE))(two).item() == 4


def test_no_grad_inside_and_outside():
    w = flow.Parameter(3.0)

    @flow.jit
    def f(x):
        with flow.no_grad():
            fixed = w * x
        return fixed * w

    assert flow.gradients(f(ONE), [w])[0].item() == 3
    with flow.no_grad():
        assert f(ONE).history is None
        sgd = optimizers.SGD(0.1)
        with refused("outside no_grad"):
            flow.jit(lambda x: sgd.minimize(w * x))(ONE)


def test_inside_a_program_it_is_just_the_function():
    with flow.Program() as program:
        y = flow.jit(lambda x: x * 2)(flow.input("x", [None]))
    assert flow.Executor().run(program, {"x": [1.0, 2.0]}, [y])[0].tolist() == [2, 4]


def test_show_draws_a_step_without_taking_it():
    net, sgd = Net(), optimizers.SGD(0.1)
    step = flow.jit(lambda rows, labels: sgd.minimize(cross_entropy(net(rows), labels)))
    with refused("not been traced"):
        flow.show(step)
    before, picture = weights(net), flow.show(step, X, Y).drawing.svg()
    assert all(word in picture for word in ("rows", "labels", "head"))
    assert flow.show(step).drawing.svg() == picture
    assert (weights(net), sgd.steps) == (before, 0)


def test_a_view_of_modules_hears_of_those_inside_a_trace():
    net, called = network(), []
    jitted = flow.jit(net)
    jitted(X)
    with call_listeners.pushed(lambda module, inputs, result: called.append(module)):
        jitted(X)
    assert called == [*net, net]


def test_the_views_watch_a_jitted_step():
    w, sgd = flow.Parameter(2.0), optimizers.SGD(0.25)
    step = flow.jit(lambda: sgd.minimize(w * w))
    with flow.live() as run, flow.record() as recording:
        step(), step()
    assert run.losses == [4, 1]
    assert [event.op for event in recording.events].count("sgd") == 2


def test_a_failed_run_names_the_line_and_changes_nothing():
    net, sgd = Net(), optimizers.SGD(0.1)
    step = flow.jit(lambda x, y: sgd.minimize(cross_entropy(net(x), y)))
    step(X, Y)
    before = weights(net)
    with refused("Written at", "softmax_with_cross_entropy"):
        step(X, Y + 5)
    assert (weights(net), sgd.steps) == (before, 1)


def set_rate(x, w, sgd):
    sgd.learning_rate = 0.5


@pytest.mark.parametrize(
    ("f", "words"),
    [
        (lambda x, w, sgd: x * w.item(), "reads the numbers of 'w'"),
        (lambda x, w, sgd: x * float(w), "reads the numbers of 'w'"),
        (lambda x, w, sgd: x * np.asarray(w), "reads the numbers of 'w'"),
        (lambda x, w, sgd: x * sgd.steps, "learning_rate and steps"),
        (lambda x, w, sgd: sgd.minimize(x * w) or sgd.learning_rate, "learning_rate and steps"),
        (set_rate, "learning_rate and steps"),
        (lambda x, w, sgd: x.item(), "Return the tensor"),
        (lambda x, w, sgd: x if x > 0 else -x, "teachflow.cond"),
        (lambda x, w, sgd: x * flow.Parameter(1.0), "Make it once"),
        (lambda x, w, sgd: nn.Linear(1, 1), "Make it once"),
        (lambda x, w, sgd: optimizers.Adam(0.1).minimize(x * w), "Make it once"),
        (lambda x, w, sgd: SimpleNamespace(y=x * 2), "SimpleNamespace.y"),
    ],
)
def test_what_a_trace_would_keep_by_mistake_is_refused(f, words):
    w, sgd = flow.Parameter(2.0, "w"), optimizers.SGD(0.25)
    with refused(words):
        flow.jit(f)(ONE, w, sgd)
    assert (w.item(), sgd.steps, sgd.learning_rate) == (2, 0, 0.25)


def test_a_tensor_that_is_left_behind_is_refused_and_taken_back():
    net, log, total = Net(), [0], ONE
    net.state = ONE

    def in_a_variable(x):
        nonlocal total
        total += x

    def in_attributes(x):
        net.head.seen, net.state = {"x": x}, net.state + x

    for f, words in [
        (lambda x: log.append((1, x * 2)), "log[1][1]"),
        (in_a_variable, "total"),
        (in_attributes, "net.state"),
        (lambda x: log.append(x) or x.item(), "no numbers"),
    ]:
        with refused(words):
            flow.jit(f)(ONE)
        assert log == [0] and total is net.state is ONE and "seen" not in vars(net.head)


def test_a_change_to_a_dict_that_it_is_given_is_refused():
    state = {"h": ONE}
    with refused("changes a list or a dict"):
        flow.jit(lambda state: state.update(h=state["h"] + 1))(state)
    assert state["h"] is ONE


def test_a_jitted_module_is_not_taken_for_the_module():
    net = Net()
    with refused("jit needs a function", kind=TypeError):
        flow.jit(net(X))
    with refused("a function, not a Module"):
        flow.jit(net).eval()
    with refused("would not be saved"):
        net.head = flow.jit(net.head)
