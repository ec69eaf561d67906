"""The lesson on Modules: wrong answers with their hints, and its claims about its pictures."""

import pytest

import teachflow as flow
from teachflow import nn, ops
from teachflow.nn import Linear, ReLU, Sequential
from teachflow.notebook.checks.modules import deep, flower_net, parameter_count, residual
from tests.lessons.test_notebooks import printed_after


def block(forward, make=lambda width: Linear(width, width)):
    class Residual(nn.Module):
        def __init__(self, width):
            self.linear = make(width)

        def forward(self, x):
            return forward(self.linear, x)

    return Residual


def in_turn(layers, x):
    for layer in layers:
        x = ops.relu(layer(x))
    return x


def different(width, depth):
    return [Linear(width, width) for _ in range(depth)]


def stack(forward=in_turn, make=different, holder=nn.ModuleList):
    class Deep(nn.Module):
        def __init__(self, width, depth):
            self.layers = holder(make(width, depth))

        def forward(self, x):
            return forward(self.layers, x)

    return Deep


WRONG = {
    parameter_count: [
        (4 * 8 + 8 * 3, "a bias too"),
        (4 * 8 + 4 + 8 * 3 + 8, "not for each input"),
        (4 * 8 + 1 + 8 * 3 + 1, "not just one"),
        (4 * 8 + 8, "Add the second"),
        (8 * 3 + 3, "Add the first"),
        (4, "Count the numbers"),
        (4 + 8 + 3, "b × a weights"),
    ],
    flower_net: [
        ([Linear(4, 10), ReLU(), Linear(10, 3)], "nn.Sequential"),
        (Sequential(Linear(4, 10), ReLU(), Linear(10, 10), ReLU(), Linear(10, 3)), "It has 3"),
        (Sequential(Linear(10, 4), ReLU(), Linear(3, 10)), "The order is"),
        (Sequential(Linear(4, 10), ReLU(), Linear(4, 3)), "10 hidden units"),
        (Sequential(Linear(4, 10), ReLU(), Linear(10, 1)), "3 outputs"),
        (Sequential(Linear(4, 10), ReLU(), Linear(10, 3), nn.Softmax(1)), "applies softmax"),
        (Sequential(Linear(4, 10), ReLU(), Linear(10, 3), ReLU()), "any number"),
        (Sequential(Linear(4, 10), Linear(10, 3)), "act as one"),
        (Sequential(ReLU(), Linear(4, 10), Linear(10, 3)), "in the middle"),
    ],
    residual: [
        (block(lambda f, x: x + ops.relu(f(x)))(5), "the class itself"),
        (block(lambda f, x: x, make=lambda width: Linear), "Make one `nn.Linear`"),
        (block(lambda f, x: x, make=lambda width: Linear(width, 1)), "width, width"),
        (block(lambda f, x: ops.relu(f(x))), "Add `x`"),
        (block(lambda f, x: x + f(x)), "activation function is missing"),
        (block(lambda f, x: ops.relu(x + f(x))), "add `x` afterwards"),
        (block(lambda f, x: f(x) + ops.relu(f(x))), "overwritten"),
        (block(lambda f, x: x + f(ops.relu(x))), "then through `ops.relu`"),
        (block(lambda f, x: x + nn.ReLU(f(x))), "is a class"),
        (block(lambda f, x: x + ops.relu(Linear(5, 5)(x))), "in __init__"),
        (block(lambda f, x: x + f(x).numpy().clip(0)), "no gradient"),
        (block(lambda f, x: x.numpy() + f(x).numpy().clip(0)), "Return a tensor"),
        (block(lambda f, x: None), "`return`"),
    ],
    deep: [
        (stack(holder=list), "nn.ModuleList"),
        (stack(make=lambda width, depth: []), "no layers"),
        (stack(make=lambda width, depth: [Linear(width, width)] * depth), "the same one"),
        (stack(make=lambda width, depth: different(width, depth - 1)), "it has 2"),
        (stack(make=lambda width, depth: different(width, 3)), "= 1, it has 3"),
        (stack(lambda layers, x: Sequential(*layers)(x)), "after each layer"),
        (stack(lambda layers, x: ops.relu(Sequential(*layers)(x))), "inside the loop"),
        (stack(lambda layers, x: ops.relu(layers[0](x))), "Return after the loop"),
        (stack(lambda layers, x: ops.relu(layers[-1](x))), "the one before"),
        (stack(lambda layers, x: x), "Keep each result"),
        (stack(lambda layers, x: in_turn(layers, x).numpy()), "no gradient"),
        (stack(lambda ls, x: in_turn(ls[1:], ops.relu(ls[0](x).numpy()))), "no gradient"),
        (stack(lambda layers, x: layers(x)), "loop over it"),
    ],
}


@pytest.mark.parametrize(
    ("check", "answer"),
    [
        (residual, block(lambda f, x: ReLU()(f(x)) + x)),
        (residual, block(lambda f, x: x + f(x), lambda n: Sequential(Linear(n, n), ReLU()))),
        (deep, stack(holder=lambda layers: Sequential(*layers))),
    ],
)
def test_other_right_answers_pass_and_use_up_no_random_numbers(check, answer):
    flow.seed(1)
    assert check(answer).outcome == "Correct"
    drawn = ops.normal([3]).tolist()
    flow.seed(1)
    assert drawn == ops.normal([3]).tolist()


def test_both_networks_separate_the_spirals():
    right = "(model(x).argmax(axis=1) == y).sum().item()"
    counts = printed_after("modules", f"print(*[{right} for model in (net, classifier)])")
    assert min(map(int, counts.split())) >= 297
