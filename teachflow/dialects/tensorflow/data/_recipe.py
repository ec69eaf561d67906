"""A recipe for a dataset's stages, which lets it be made of tensors that have no values yet.

In `flat_map(lambda n: Dataset.range(n))` the function is traced once, on a symbolic `n`. The
recipe that it returns is followed again for each sample, with that sample's value.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from teachflow.core import tensor as core
from teachflow.core.errors import UsageError
from teachflow.core.program import current_block
from teachflow.data.pipeline import Stage
from teachflow.dialects.tensorflow.data._specs import declared
from teachflow_kernels.arrays import Array, Opaque, move

Values = Mapping[core.Tensor, Any]


class Held(Opaque):
    """Anything, in a form that a graph can pass around."""

    def __init__(self, thing: Any) -> None:
        self.thing = thing


HELD = core.Spec(Held.shape, Held.dtype)


class Recipe:
    """`build` gets a Stage for each ingredient that is a Recipe, and an array for each tensor."""

    def __init__(self, spec: Any, build: Callable[..., Stage], *ingredients: Any) -> None:
        self.spec, self._build, self._ingredients = spec, build, ingredients
        self._traced = current_block() is not None
        self.needs: list[core.Tensor] = []  # the symbolic tensors among all its ingredients
        for one in ingredients:
            self.needs += one.needs if isinstance(one, Recipe) else [one] * (one.array is None)
        self._stage = None if self.needs else self._follow({})

    @property
    def stage(self) -> Stage:
        if self._stage is None:
            raise UsageError(
                "This dataset is made of symbolic tensors, so it has no elements yet.",
                "Use it in a for loop or in reduce, or make it outside the traced function.",
            )
        return self._stage

    def stage_for(self, values: Values) -> Stage:
        return self._follow(values) if self._traced else self.stage

    def _follow(self, values: Values) -> Stage:
        stage = self._build(*(_prepared(one, values) for one in self._ingredients))
        if not values:  # only then can it be shown
            stage.element = declared(self.spec)
        return stage


def _prepared(ingredient: Recipe | core.Tensor, values: Values) -> Stage | Array:
    if isinstance(ingredient, Recipe):
        return ingredient.stage_for(values)
    return move(values.get(ingredient, ingredient.array), np)
