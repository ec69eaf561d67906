"""The framework that the projects build, and how a student's version of it is shown."""

from types import SimpleNamespace

import numpy as np
import pytest

import teachflow as flow
from teachflow.core.errors import TeachflowError
from teachflow.notebook.projects import autodiff, draw, modules, ready, report_loss, step_through
from teachflow.notebook.projects.autodiff import Tensor, apply, backward, mean, relu, reshape

RANDOM = np.random.default_rng(0)
X, LABELS = RANDOM.normal(size=(6, 4)), np.array([0, 1, 2, 2, 1, 0])


def steps(view):
    return view.drawing.data["steps"]


def test_the_gradients_are_teachflows():
    def f(a, b, c, relu, mean, reshape):
        h = relu(a @ b + c)
        return mean(reshape(h * h - h / (c * c + 1), (2, -1)))

    arrays = [RANDOM.normal(size=shape) for shape in [(2, 3, 4), (4, 5), (3, 1)]]
    tensors = [Tensor(array) for array in arrays]
    for _ in range(2):  # the second pass starts afresh
        backward(f(*tensors, relu, mean, reshape))
    theirs = flow.grad(lambda *x: f(*x, flow.ops.relu, flow.ops.mean, flow.ops.reshape), [0, 1, 2])
    for tensor, gradient in zip(tensors, theirs(*map(flow.Tensor, arrays))):
        np.testing.assert_allclose(tensor.grad, gradient.numpy())


def test_a_long_chain_has_a_gradient():
    total = w = Tensor(1.0)
    for _ in range(3000):
        total = total + w
    backward(total)
    assert w.grad == 3001
    with pytest.raises(TeachflowError, match="has 3,000"):
        step_through(total)


@pytest.mark.parametrize("name", ["Momentum", "Adam"])
def test_training_draws_the_curve_that_teachflow_gets(name):
    np.random.seed(0)
    model = modules.Linear(4, 3)
    w, b = (flow.Parameter(p.data) for p in model.parameters().values())
    with flow.live() as ours:
        optimizer = getattr(modules, name)(model.parameters(), 0.1)
        modules.train(model, modules.cross_entropy, optimizer, X, LABELS, 20, 6)
    with flow.live() as theirs:
        optimizer = getattr(flow.optimizers, name)(0.1)
        for _ in range(20):
            optimizer.minimize(flow.nn.CrossEntropyLoss()(flow.Tensor(X) @ w + b, LABELS))
    assert len(ours.losses) == 20
    np.testing.assert_allclose(ours.losses, theirs.losses, rtol=1e-4)


def test_a_right_graph_is_stepped_through_to_its_end(capsys):
    np.random.seed(0)
    model = modules.Sequential(modules.Linear(4, 30), relu, modules.Linear(30, 3))
    loss = modules.cross_entropy(model(X), LABELS)
    assert repr(step_through(loss)) == "Stepper: 6 forward."
    assert repr(draw(loss)) == "Graph of ops: 6 forward"
    backward(loss)
    view = step_through(loss, model.parameters())
    assert repr(view) == "Stepper: 6 forward, 7 backward."
    assert "layers.0.weight@GRAD = item 1 of MatMul.backward" in steps(view)[-1]["formula"]
    assert capsys.readouterr().out.startswith("Every gradient agrees")


def test_a_corner_a_constant_and_a_value_used_twice_are_no_mistakes():
    w = Tensor([0.0, 2.0])
    loss = mean(relu(w) * w * relu(np.ones(2)) + relu(w))
    backward(loss)
    assert [step["error"] for step in steps(step_through(loss)) if step["error"]] == []


class Square:
    def __init__(self, rule):
        self.rule = rule

    def forward(self, x):
        return x * x

    def backward(self, g, out, x):
        return self.rule(g, x)


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (lambda g, x: [2 * x], "gives shifted[0] the gradient 4, but the numerical gradient is 2."),
        (lambda g, x: [x * np.nan], "the gradient nan"),
        (lambda g, x: 2 * g * x, "must return a list"),
        (lambda g, x: [np.sum(2 * g * x)], "the shape ()"),
    ],
)
def test_the_stepper_stops_at_the_first_wrong_rule(rule, message):
    w = Tensor([1.0, 2.0])
    shifted = w + 1
    square = Square(lambda g, x: [2 * g * x])
    loss = mean(apply(square, shifted))
    backward(loss)
    square.rule = rule
    last = steps(step_through(loss))[-1]
    assert last["name"] == "Square_grad"
    assert message in last["error"]


@pytest.mark.parametrize("grad", [np.array(3.0), np.array([6.0, 6.0]), None])
def test_the_stepper_stops_where_paths_were_not_added_up(grad):
    w = SimpleTensor(3.0)
    loss = SimpleTensor(9.0, autodiff.Multiply(), [w, w])
    loss.grad, w.grad = np.array(1.0), grad
    last = steps(step_through(loss))[-1]
    assert last["name"] == "sum"
    assert "w.grad is not the sum" in last["error"]


class SimpleTensor:
    """A student's own class."""

    def __init__(self, data, op=None, inputs=()):
        self.data, self.op, self.inputs = np.array(data), op, inputs


def test_a_graph_whose_parameters_were_updated_is_refused():
    w = Tensor(3.0)
    loss = w * w
    w.data = w.data - 1
    with pytest.raises(TeachflowError, match="before you update"):
        step_through(loss)


@pytest.mark.parametrize("view", [draw, step_through, report_loss])
@pytest.mark.parametrize("thing", [np.ones(2), ..., SimpleNamespace(data=1)])
def test_only_a_tensor_is_shown(view, thing):
    with pytest.raises(TeachflowError, match="Tensor of your own"):
        view(thing)


def test_a_cell_waits_for_what_is_blank(capsys):
    def index(x, i):
        return x[..., i]

    class Base:
        def step(self):
            self.rate = ...

    class Derived(Base):
        pass

    def result():
        return ...

    assert ready(index, Tensor, len)
    assert not ready(index, Derived, result)
    assert capsys.readouterr().out.endswith("written: Derived, result.\n")
