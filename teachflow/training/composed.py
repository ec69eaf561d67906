"""Update rules that have no kernel of their own. Each gives the new weight, and then its memory.

`step` counts from 1, and `beta ** step` makes up for the averages' start at zero.
"""

from teachflow import ops
from teachflow.core.tensor import Tensor


def adamax(
    w: Tensor,
    g: Tensor,
    rate: Tensor,
    mean: Tensor,
    peak: Tensor,
    step: Tensor,
    beta1: float,
    beta2: float,
    epsilon: float,
) -> list[Tensor]:
    """Adam, with the largest recent gradient in place of the root of the mean square."""
    mean, peak = beta1 * mean + (1 - beta1) * g, ops.maximum(beta2 * peak, abs(g))
    return [w - rate / (1 - beta1**step) * mean / (peak + epsilon), mean, peak]


def nadam(
    w: Tensor, g: Tensor, rate: Tensor, mean: Tensor, square: Tensor, step: Tensor, product: Tensor,
    beta1: float, beta2: float, epsilon: float,
) -> list[Tensor]:  # fmt: skip
    """Adam with Nesterov's momentum. `product` is that of `nadam_momentum` over all the steps."""
    now, following = nadam_momentum(step, beta1), nadam_momentum(step + 1, beta1)
    mean, square = beta1 * mean + (1 - beta1) * g, beta2 * square + (1 - beta2) * g * g
    ahead = following / (1 - product * following) * mean + (1 - now) / (1 - product) * g
    return [w - rate * ahead / (ops.sqrt(square / (1 - beta2**step)) + epsilon), mean, square]


def nadam_momentum(step: Tensor, beta1: float) -> Tensor:
    return beta1 * (1 - 0.5 * 0.96**step)


def adadelta(
    w: Tensor, g: Tensor, rate: Tensor, square: Tensor, moved: Tensor, rho: float, epsilon: float
) -> list[Tensor]:
    """RMSprop, with steps that are about as large as the recent ones."""
    square = rho * square + (1 - rho) * g * g
    move = ops.sqrt((moved + epsilon) / (square + epsilon)) * g
    return [w - rate * move, square, rho * moved + (1 - rho) * move * move]
