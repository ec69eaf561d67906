"""The lesson on memory: wrong answers with their hints."""

import teachflow as flow
from teachflow import nn
from teachflow.notebook.checks.memory import activation, adam, forward, held


def chained(layers, x):
    return nn.Sequential(*layers)(x)


def training_only_the_last_six(layers, x):
    return chained(layers[30:], flow.no_grad()(chained)(layers[:30], x))


WRONG = {
    activation: [
        (2, "4 bytes"),
        (8e6, "in bytes"),
        (16, "float64"),
        (0.08, "one picture"),
        (8e6 / 2**20, "1,024"),
    ],
    adam: [
        (4, "weights alone"),
        (8, "SGD"),
        (12, "One is missing"),
        (16e9, "in bytes"),
        (16e9 / 2**30, "1,024"),
    ],
    held: [
        (lambda layers, size: layers // size, "also computed again"),
        (lambda layers, size: size, "kept too"),
        (lambda layers, size: layers // size * size, "do not multiply"),
        (lambda layers, size: layers + size, "not for each layer"),
    ],
    forward: [
        (lambda layers, x: chained(layers[:6], x), "every layer once"),
        (lambda layers, x: flow.nn.Sequential(*layers), "Call it on `x`"),
        (chained, "100% of the plain"),
        (flow.recompute(chained), "neither one, nor all"),
        (lambda layers, x: chained(map(flow.recompute, layers), x), "neither one, nor all"),
        (flow.no_grad()(chained), "no gradient"),
        (training_only_the_last_six, "could not train"),
        (lambda layers, x: chained(layers[1:], x), "Apply every layer"),
    ],
}
