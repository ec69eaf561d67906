"""`Dataset.reduce`, in which one traced function carries a state through a whole epoch."""

from collections.abc import Callable
from typing import Any

import numpy as np

from teachflow.core.errors import WrongTypeError
from teachflow.core.place import current_place
from teachflow.data import elements
from teachflow.data.stages import Map
from teachflow.dialects.tensorflow._tensor import unwrap, wrap
from teachflow.dialects.tensorflow.data import _specs
from teachflow.dialects.tensorflow.data._functions import ElementFunction
from teachflow.dialects.tensorflow.data._recipe import Recipe
from teachflow.ops.taps import call_python
from teachflow_kernels.arrays import Array, move


def reduced(recipe: Recipe, initial: Any, function: Any, dataset: Callable[[Recipe], Any]) -> Any:
    start = elements.each_part(unwrap, initial)
    spec, step = _settled(elements.each_part(_specs.spec_of, start), recipe, function, dataset)
    tensors = [*elements.parts(start), *step.captures, *recipe.needs]

    def whole_pass(*arrays: Array) -> list[Array]:
        values = {tensor: move(array, np) for tensor, array in zip(tensors, arrays)}
        state = elements.each_part(values.get, start)
        run = step.runner([values[tensor] for tensor in step.captures])
        states = Map(recipe.stage_for(values), lambda element: run((state, element)))
        for state in states.titled(step.title):  # noqa: B007  each state feeds the next
            pass
        return [move(array, current_place().xp) for array in elements.parts(state)]

    results = call_python(whole_pass, tensors, [s._core for s in elements.parts(spec)], "reduce")
    return elements.with_parts(spec, map(wrap, results))


def _settled(spec: Any, recipe: Recipe, function: Any, dataset: Any) -> tuple[Any, ElementFunction]:
    """If a size of the state changes on the way, trace again with that size unknown."""
    step = ElementFunction(function, (spec, recipe.spec), "reduce", dataset)
    ends = elements.parts_like(spec, step.spec) or []
    common = [_specs.either(*pair) for pair in zip(elements.parts(spec), ends)]
    if step.is_ranked and common and all(part and part.shape for part in common):
        if common != elements.parts(spec):
            return _settled(elements.with_parts(spec, iter(common)), recipe, function, dataset)
    elif step.is_ranked or not common or None in common:
        raise WrongTypeError(
            f"The state of reduce starts as {_specs.words_for(spec)}, but the function returns "
            f"{_specs.words_for(step.spec)}.",
            "Give initial_state the dtype, structure and number of axes that the function returns.",
        )
    return spec, step
