import numpy as np

from teachflow.ops import updates
from tests.support.cases import Case, floats, positive


def momentum(nesterov):
    def plain(weight, gradient, rate, velocity):
        new = 0.9 * velocity + gradient
        return [weight - rate * (gradient + 0.9 * new if nesterov else new), new]

    def mine(*inputs):
        return updates.momentum.apply(*inputs, momentum=0.9, nesterov=nesterov)

    inputs = floats(2, 3), floats(2, 3), 0.1, floats(2, 3)
    return Case(f"momentum-nesterov={nesterov}", mine, plain, *inputs, order=0)


def adam(*inputs):
    return updates.adam.apply(*inputs, beta1=0.9, beta2=0.99, epsilon=0.01)


def plain_adam(weight, gradient, rate, m, v, power1, power2):
    m, v = 0.9 * m + 0.1 * gradient, 0.99 * v + 0.01 * gradient**2
    step = rate * np.sqrt(1 - power2) / (1 - power1) * m / (np.sqrt(v) + 0.01)
    return [weight - step, m, v, 0.9 * power1, 0.99 * power2]


CASES = [
    Case("assign", updates.assign, lambda old, new: new, floats(3), floats(3)),
    Case("sgd", updates.sgd, lambda w, g, rate: w - rate * g, floats(3), floats(3), 0.1, order=0),
    momentum(nesterov=False),
    momentum(nesterov=True),
    Case(
        "adam", adam, plain_adam, floats(3), floats(3), 0.1, floats(3), positive(3), [0.81], [0.9],
        order=0,
    ),
]  # fmt: skip
