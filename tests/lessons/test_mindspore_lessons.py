"""Lessons 43 to 45: wrong answers with their hints."""

import pytest

import teachflow as flow
from teachflow.dialects import mindspore as ms
from teachflow.dialects.mindspore import Parameter, Tensor, nn, ops
from teachflow.dialects.mindspore.dataset.vision import HWC2CHW, Rescale, Resize
from teachflow.dialects.mindspore.train import Callback
from teachflow.notebook.checks import cells, model_and_callbacks, operators

SHRINK, CENTRE = Resize((28, 28)), Rescale(2 / 255, -1)


def scatter(places, shape):
    return ops.ScatterNd()(places, ops.ones((6,), ms.int32), shape)


def hits(scores, labels, k=2, part=1):
    return (ops.TopK()(scores, k)[part] == labels).astype(ms.float32)


def residual(compute, layers=1):
    class Residual(nn.Cell):
        def __init__(self, size):
            super().__init__()
            self.dense = nn.SequentialCell([nn.Dense(size, size) for _ in range(layers)])

        def construct(self, x):
            return compute(self.dense, x)

    return Residual


def valve(backward, forward=lambda x: x):
    class Valve(nn.Cell):
        def construct(self, x):
            return forward(x)

        def bprop(self, x, out, dout):
            return backward(x, dout)

    return Valve


def clip(x):
    return ops.clip_by_value(x, -1.0, 1.0)


def adjustable(start, turned):
    class Adjustable(nn.Cell):
        def __init__(self):
            super().__init__()
            self.volume = start()

        def turn(self, volume):
            self.volume = turned(self.volume, volume)

        def construct(self, x):
            return x * self.volume

    return Adjustable


def knob(value=2.0, requires_grad=False):
    return Parameter(Tensor(value), requires_grad=requires_grad)


def stopping(when):
    class GoodEnough(Callback):
        def __init__(self, goal):
            self.goal = goal

        def on_train_step_end(self, run_context):
            if when(run_context.original_args().net_outputs, self.goal):
                run_context.request_stop()

    return GoodEnough


def new_name(name):
    return name.replace("head", "output")


WRONG = {
    operators.leaky: [
        (lambda x: ops.Select()(x > 0, 0.1 * x, x), "wrong side"),
        (ops.ReLU(), "plain ReLU"),
        (lambda x: ops.Select()(x > 0, x, 0.1 * ops.OnesLike()(x)), "multiplied"),
        (lambda x: x > 0, "That is the mask"),
        (lambda x: x if x > 0 else 0.1 * x, "each number needs its own"),
        (lambda x: ops.Select(x > 0, x, 0.1 * x), "Make an instance"),
    ],
    operators.confusion: [
        (lambda y, guess: scatter(ops.concat((guess, y), 1), (3, 3)), "exchanged"),
        (lambda y, guess: scatter(y, (3,)), "labels alone"),
        (lambda y, guess: ops.concat((y, guess), 1), "Those are the places"),
        (lambda y, guess: scatter(ops.concat((y, guess)), (3, 3)), "side by side"),
        (lambda y, guess: scatter((y, guess), (3, 3)), "one tensor"),
        (lambda y, guess: ops.Concat(axis=1)(y, guess), "Concat got too many arguments"),
    ],
    operators.top_two: [
        (lambda scores, y: hits(scores, y, k=1).mean(), "one guess"),
        (lambda scores, y: hits(scores, y, k=3).sum(axis=1).mean(), "three guesses"),
        (lambda scores, y: hits(scores, y).mean(), "either column"),
        (lambda scores, y: hits(scores, y).sum(), "how many"),
        (lambda scores, y: hits(scores, y).sum(axis=1), "which pictures"),
        (lambda scores, y: ops.ReduceMean()(ops.TopK()(scores, 2)[1] == y), "stays a mask"),
        (lambda scores, y: hits(scores, y, part=0).mean(), "compare the places"),
        (lambda scores, y: ops.TopK()(scores, 2), "tuple of 2"),
    ],
    cells.residual: [
        (residual(lambda dense, x: x + nn.Dense(3, 3)(x), layers=0), "no parameters"),
        (residual(lambda dense, x: x + dense(x), layers=2), "no other weights"),
        (residual(lambda dense, x: dense(x)), "layer alone"),
        (residual(lambda dense, x: dense(x) + dense(x)), "to itself"),
        (residual(lambda dense, x: x + dense.layer(x)), "keep it: self.layer = ..."),
        (residual(lambda dense, x: x + dense(x))(3), "class itself"),
        (object, "derive from `Cell`"),
    ],
    cells.valve: [
        (valve(lambda x, dout: clip(dout)), "Return a tuple"),
        (valve(lambda x, dout: (dout,)), "as it came"),
        (valve(lambda x, dout: (clip(x),)), "clipped the values"),
        (valve(lambda x, dout: (dout * clip(x),)), "no part"),
        (valve(lambda x, dout: (clip(dout),), forward=clip), "change nothing"),
    ],
    cells.adjustable: [
        (adjustable(lambda: 2.0, lambda old, new: new), "graph kept"),
        (adjustable(lambda: Tensor(2.0), lambda old, new: Tensor(new)), "graph kept"),
        (adjustable(knob, lambda old, new: knob(new)), "a new Parameter"),
        (adjustable(knob, lambda old, new: old), "does not change"),
        (adjustable(lambda: knob(2), lambda old, new: old.set_data(Tensor(new))), "2.0, and not 2"),
        (adjustable(lambda: knob(1.0), lambda old, new: old.set_data(new)), "starts at 2.0"),
        (adjustable(lambda: knob(2.0, True), lambda old, new: old.set_data(new)), "optimizer"),
    ],
    model_and_callbacks.steps: [
        (SHRINK, "a list"),
        ([SHRINK, CENTRE, HWC2CHW], "Make an instance"),
        ([HWC2CHW(), SHRINK, CENTRE], "must come before"),
        ([SHRINK, CENTRE], "still last"),
        ([CENTRE, HWC2CHW()], "(1, 40, 40)"),
        ([SHRINK, HWC2CHW()], "0 to 255"),
        ([SHRINK, Rescale(1 / 255, 0), HWC2CHW()], "twice as far"),
        ([SHRINK, Rescale(1 / 255, -1), HWC2CHW()], "distance of 2"),
        ([SHRINK, Rescale(-2 / 255, 1), HWC2CHW()], "negative"),
    ],
    model_and_callbacks.good_enough: [
        (stopping(lambda loss, goal: False), "ran to its end"),
        (stopping(lambda loss, goal: loss > goal), "at once"),
        (stopping(lambda loss, goal: loss < 0.3), "self.goal"),
    ],
    model_and_callbacks.renamed: [
        (list, "a dictionary"),
        (dict, "no `output.2.weight`"),
        (lambda saved: {new_name(k): v for k, v in saved.items() if "head" in k}, "has gone"),
        (lambda saved: {new_name(k): k for k in saved}, "Parameter that was saved"),
    ],
}


@pytest.mark.parametrize("mode", [ms.PYNATIVE_MODE, ms.GRAPH_MODE])
@pytest.mark.parametrize(
    ("check", "answer", "hint"),
    [
        pytest.param(check, answer, hint, id=f"{check.__name__}: {hint}")
        for check, mistakes in WRONG.items()
        for answer, hint in mistakes
    ],
)
def test_a_mistake_gets_its_own_hint_and_the_mode_stays(check, answer, hint, mode):
    ms.set_context(mode=mode)
    verdict, mode_afterwards = check(answer), ms.get_context("mode")
    flow.reset()
    assert verdict.outcome == "Not yet"
    assert hint in verdict.message
    assert mode_afterwards == mode
