"""Checks an installation by training a tiny network for one step."""

import numpy as np

from teachflow.core.errors import TeachflowError
from teachflow.dialects.paddle._names import publish
from teachflow.dialects.paddle.fluid import layers, optimizer, unique_name
from teachflow.dialects.paddle.fluid._program import Program, program_guard
from teachflow.dialects.paddle.fluid._scope import Scope, scope_guard
from teachflow.dialects.paddle.fluid.executor import Executor
from teachflow.dialects.paddle.fluid.initializer import Constant

__all__ = ["run_check"]


def run_check() -> None:
    main, startup = Program(), Program()
    with program_guard(main, startup), scope_guard(Scope()), unique_name.guard():
        loss = layers.mean(
            layers.square(layers.fc(layers.data("x", [2]), 1, param_attr=Constant(1)))
        )
        optimizer.SGD(0.01).minimize(loss)
        exe, feed = Executor(), {"x": np.ones((2, 2), "float32")}
        exe.run(startup)
        before, after = (float(exe.run(main, feed, [loss])[0]) for _ in range(2))
    if not after < before:
        raise TeachflowError(f"A training step took the loss from {before} to {after}.")
    print(
        "Fluid, served by teachflow, is installed successfully: a small network has just learned."
    )


publish(globals())
