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


def adam_weight_decay(*inputs):
    return updates.adam_weight_decay.apply(*inputs, beta1=0.9, beta2=0.99, epsilon=0.01, decay=0.2)


def plain_adam_weight_decay(weight, gradient, rate, m, v):
    m, v = 0.9 * m + 0.1 * gradient, 0.99 * v + 0.01 * gradient**2
    return [weight * (1 - 0.2 * rate) - rate * m / (np.sqrt(v) + 0.01), m, v]


def adagrad(*inputs):
    return updates.adagrad.apply(*inputs, epsilon=0.1)


def plain_adagrad(weight, gradient, rate, total):
    total = total + gradient**2
    return [weight - rate * gradient / (np.sqrt(total) + 0.1), total]


def rmsprop(centered):
    def plain(weight, gradient, rate, velocity, square, mean):
        square = 0.8 * square + 0.2 * gradient**2
        mean = 0.8 * mean + 0.2 * gradient if centered else mean
        velocity = 0.5 * velocity + rate * gradient / np.sqrt(square - mean**2 + 0.1)
        return [weight - velocity, velocity, square, mean]

    def mine(*inputs):
        return updates.rmsprop.apply(*inputs, rho=0.8, epsilon=0.1, momentum=0.5, centered=centered)

    inputs = floats(3), floats(3), 0.1, floats(3), positive(3), np.zeros(3)
    return Case(f"rmsprop-centered={centered}", mine, plain, *inputs, order=0)


CASES = [
    Case(
        "adam_weight_decay", adam_weight_decay, plain_adam_weight_decay,
        floats(3), floats(3), 0.1, floats(3), positive(3), order=0,
    ),
    Case("adagrad", adagrad, plain_adagrad, floats(3), floats(3), 0.1, positive(3), order=0),
    rmsprop(centered=False),
    rmsprop(centered=True),
    Case("assign", updates.assign, lambda old, new: new, floats(3), floats(3)),
    Case("sgd", updates.sgd, lambda w, g, rate: w - rate * g, floats(3), floats(3), 0.1, order=0),
    momentum(nesterov=False),
    momentum(nesterov=True),
    Case(
        "adam", adam, plain_adam, floats(3), floats(3), 0.1, floats(3), positive(3), [0.81], [0.9],
        order=0,
    ),
]  # fmt: skip
