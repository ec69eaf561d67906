"""Predicting with a trained network, which runs forwards only as far as the layers asked for."""

import copy
from functools import cache
from typing import Any

import numpy as np

from teachflow.core.errors import ShapeError, UsageError
from teachflow.core.executor import execute
from teachflow.core.program import Program
from teachflow.dialects.paddle._names import missing_attribute, publish
from teachflow.dialects.paddle._results import Result
from teachflow.dialects.paddle.v2._feeding import Feeder
from teachflow.dialects.paddle.v2._flags import flags
from teachflow.dialects.paddle.v2._graph import as_list
from teachflow.dialects.paddle.v2._network import Network
from teachflow.dialects.paddle.v2.parameters import Parameters, variables_for
from teachflow.dialects.paddle.v2.topology import predictor, read_predictor
from teachflow_kernels.arrays import host_copy

__all__ = ["Inference", "infer"]


class Inference:
    """A network with the values that its parameters have now. Later training does not reach it."""

    def __init__(self, parameters: Parameters, output_layer: Any = None, fileobj: Any = None):
        self._place = flags.place
        if output_layer is None and fileobj is not None:
            self._model = read_predictor(fileobj)
            found = variables_for(weights := self._model.weights, parameters)
            self._fed = {name: v.load().reshape(weights[name].shape) for name, v in found.items()}
        else:
            network, self._fed = Network("Inference", output_layer), {}
            found = variables_for(network.weights, parameters)
            # Arrays never change, so a copy of a variable is a snapshot.
            self._model = predictor(network, {name: copy.copy(v) for name, v in found.items()})
        self._find = cache(self._model.program.find)

    def infer(
        self, input: Any, field: Any = "value", flatten_result: bool = True, feeding: Any = None
    ) -> Any:
        """A row for each sample or, from a sequence layer, for each token of each sample in turn.

        The rows of several output layers follow each other, unless `flatten_result` is false.
        """
        fields, count = as_list("field", field), len(self._model.fields)
        targets = [self._target(layer, name) for name in fields for layer in self._model.fields]
        feed = Feeder(self._model.layers, feeding)(input)[0] | self._fed
        arrays = [host_copy(x) for x in execute(self._model.program, feed, targets, self._place)]
        arrays = [
            (x if x.dtype.kind == "i" else x.reshape(len(x), -1)).view(Result) for x in arrays
        ]
        results = [arrays[start : start + count] for start in range(0, len(arrays), count)]
        results = list(map(_joined, results)) if flatten_result else results
        return results if fields[1:] else results[0]

    def _target(self, layer: str, field: Any) -> Any:
        if field not in list(known := self._model.fields[layer]):
            raise UsageError(
                f"{layer!r} has no field {field!r:.40}.",
                f"Ask for field={next(iter(known))!r}. Ids come from paddle.layer.max_id.",
            )
        return self._find(known[field])

    def _describe_(self) -> Program:
        return self._model.program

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
