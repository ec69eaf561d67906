"""Predicting with a trained network, which runs forwards only as far as the layers asked for."""

import copy
from typing import Any

import numpy as np

from teachflow.core.errors import ShapeError, UsageError
from teachflow.core.executor import execute
from teachflow.core.program import Program
from teachflow.dialects.paddle._names import missing_attribute, publish
from teachflow.dialects.paddle._results import Result
from teachflow.dialects.paddle.v2._feeding import Feeder
from teachflow.dialects.paddle.v2._flags import flags
from teachflow.dialects.paddle.v2._network import Network
from teachflow.dialects.paddle.v2.parameters import Parameters, variables_for
from teachflow.dialects.surface import refuse_unless_default
from teachflow_kernels.arrays import host_copy

__all__ = ["Inference", "infer"]


class Inference:
    """A network with the values that its parameters have now. Later training does not reach it."""

    def __init__(self, parameters: Parameters, output_layer: Any = None, fileobj: None = None):
        refuse_unless_default("Inference", fileobj=(fileobj, None))
        self._network, self._place = Network("Inference", output_layer), flags.place
        # Arrays never change, so a copy of a variable is a snapshot.
        variables = {n: copy.copy(v) for n, v in variables_for(self._network, parameters).items()}
        self._program, self._outputs = self._network.build(variables, training=False)

    def infer(
        self, input: Any, field: Any = "value", flatten_result: bool = True, feeding: Any = None
    ) -> Any:
        """A row for each sample or, from a sequence layer, for each token of each sample in turn.

        The rows of several output layers follow each other, unless `flatten_result` is false.
        """
        fields = list(field) if isinstance(field, list | tuple) else [field]
        for name in fields:
            self._check_field(name)
        feed, _ = Feeder(self._network, feeding)(input)
        targets = [self._outputs[layer] for layer in self._network.outputs]
        arrays = [host_copy(x) for x in execute(self._program, feed, targets, self._place)]
        arrays = [x if x.dtype.kind == "i" else x.reshape(len(x), -1) for x in arrays]
        result = _joined(arrays) if flatten_result else [x.view(Result) for x in arrays]
        return result if len(fields) == 1 else [copy.deepcopy(result) for _ in fields]

    def _check_field(self, field: Any) -> None:
        for layer in self._network.outputs:
            if field != (has := "id" if layer.is_id else "value"):
                raise UsageError(
                    f"{layer.name!r} has no field {field!r:.40}.",
                    f"Ask for field={has!r}. Ids come from paddle.layer.max_id.",
                )

    def _describe_(self) -> Program:
        return self._program

    def __getattr__(self, name: str) -> Any:
        raise missing_attribute(self, "Inference", name)


def _joined(arrays: list[Any]) -> Any:
    if len({array.shape[1:] for array in arrays}) > 1:
        raise ShapeError(
            "The output layers differ in size, so their rows do not form one array.",
            "Use Inference(...).infer(input, flatten_result=False), which gives a list.",
        )
    return np.concatenate(arrays).view(Result)


def infer(
    output_layer: Any, parameters: Parameters, input: Any, feeding: Any = None, field: Any = "value"
) -> Any:
    """The layer's rows for one batch of samples. For many batches, build one `Inference`."""
    return Inference(parameters, output_layer).infer(input, field, feeding=feeding)


publish(globals())
