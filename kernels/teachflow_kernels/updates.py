"""One step of each optimizer. Each returns the new weight, then whatever it must remember."""

from teachflow_kernels.arrays import Array, array_module


def assign(old: Array, new: Array) -> Array:
    return new.copy()  # `new` may be an array that the user fed, and still holds


def sgd(weight: Array, gradient: Array, rate: Array) -> Array:
    rate = rate.reshape(())  # with shape [1], it would stretch a scalar weight
    return weight - rate * gradient


def momentum(
    weight: Array, gradient: Array, rate: Array, velocity: Array, momentum: float, nesterov: bool
) -> tuple[Array, Array]:
    velocity = momentum * velocity + gradient
    direction = gradient + momentum * velocity if nesterov else velocity
    return weight - rate.reshape(()) * direction, velocity


def adam(
    weight: Array,
    gradient: Array,
    rate: Array,
    mean: Array,
    mean_square: Array,
    beta1_power: Array,
    beta2_power: Array,
    beta1: float,
    beta2: float,
    epsilon: float,
) -> tuple[Array, ...]:
    xp = array_module(weight)
    mean = beta1 * mean + (1 - beta1) * gradient
    mean_square = beta2 * mean_square + (1 - beta2) * gradient * gradient
    # Both averages start at zero, so the early ones are too small. The powers make up for it.
    corrected_rate = (rate * xp.sqrt(1 - beta2_power) / (1 - beta1_power)).reshape(())
    weight = weight - corrected_rate * mean / (xp.sqrt(mean_square) + epsilon)
    return weight, mean, mean_square, beta1_power * beta1, beta2_power * beta2


def adam_weight_decay(
    weight: Array,
    gradient: Array,
    rate: Array,
    mean: Array,
    mean_square: Array,
    beta1: float,
    beta2: float,
    epsilon: float,
    decay: float,
) -> tuple[Array, ...]:
    """The decay goes straight to the weight, and nothing makes up for the averages' slow start."""
    mean = beta1 * mean + (1 - beta1) * gradient
    mean_square = beta2 * mean_square + (1 - beta2) * gradient * gradient
    direction = mean / (array_module(weight).sqrt(mean_square) + epsilon) + decay * weight
    return weight - rate.reshape(()) * direction, mean, mean_square


def adagrad(
    weight: Array, gradient: Array, rate: Array, total: Array, epsilon: float
) -> tuple[Array, Array]:
    total = total + gradient * gradient
    spread = array_module(weight).sqrt(total) + epsilon
    return weight - rate.reshape(()) * gradient / spread, total


def rmsprop(
    weight: Array,
    gradient: Array,
    rate: Array,
    velocity: Array,
    mean_square: Array,
    mean: Array,
    rho: float,
    epsilon: float,
    momentum: float,
    centered: bool,
) -> tuple[Array, ...]:
    mean_square = rho * mean_square + (1 - rho) * gradient * gradient
    if centered:
        mean = rho * mean + (1 - rho) * gradient
    spread = array_module(weight).sqrt(mean_square - mean * mean + epsilon)
    velocity = momentum * velocity + rate.reshape(()) * gradient / spread
    return weight - velocity, velocity, mean_square, mean
