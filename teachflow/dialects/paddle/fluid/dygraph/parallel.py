"""What a dygraph program that could use several processes asks, answered for one process."""

import os
from typing import Any

from teachflow.core.errors import UsageError
from teachflow.dialects.paddle._names import publish
from teachflow.dialects.paddle.fluid.dygraph.layers import Layer

__all__ = ["DataParallel", "Env", "ParallelEnv", "prepare_context"]


class ParallelEnv:
    nranks, local_rank, dev_id = 1, 0, 0

    def __init__(self) -> None:
        if os.environ.get("PADDLE_TRAINERS_NUM", "1") != "1":
            raise UsageError("teachflow runs Fluid in one process.", "Start it without a launcher.")


def prepare_context(strategy: None = None) -> ParallelEnv:
    return ParallelEnv()


class DataParallel(Layer):
    """With no other process, there is nothing to exchange."""

    def __init__(self, layers: Layer, strategy: Any) -> None:
        super().__init__()
        self._layers = layers

    def forward(self, *inputs: Any, **keywords: Any) -> Any:
        return self._layers(*inputs, **keywords)

    def state_dict(self, include_sublayers: bool = True) -> dict[str, Any]:
        return self._layers.state_dict(include_sublayers)

    def scale_loss(self, loss: Any) -> Any:
        return loss

    def apply_collective_grads(self) -> None:
        pass


Env = ParallelEnv
publish(globals())
