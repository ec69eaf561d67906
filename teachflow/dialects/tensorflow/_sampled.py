"""`nce_loss`, which scores the true class against a few random ones in place of all."""

import math
from typing import Any

import numpy as np

from teachflow import ops
from teachflow.core.arguments import refuse_unless_default
from teachflow.core.errors import UsageError
from teachflow.core.place import placed
from teachflow.core.tensor import Spec, Tensor
from teachflow.dialects.tensorflow import random
from teachflow.dialects.tensorflow._static import whole
from teachflow.dialects.tensorflow._tensor import operation, unwrap
from teachflow.ops.taps import call_python
from teachflow_kernels.arrays import Array, move


@operation
def nce_loss(
    weights: Any,
    biases: Any,
    labels: Any,
    inputs: Any,
    num_sampled: int,
    num_classes: int,
    num_true: int = 1,
    sampled_values: Any = None,
    remove_accidental_hits: bool = False,
) -> Tensor:
    """A loss for each row. Low class numbers are drawn most often, so sort words by frequency."""
    refuse_unless_default(
        "nce_loss", num_true=(num_true, 1), remove_accidental_hits=(remove_accidental_hits, False)
    )
    w, b, x = unwrap(weights), unwrap(biases), unwrap(inputs)
    true = whole(labels, "The labels").reshape(-1)
    given = sampled_values or _log_uniform(true, num_sampled, num_classes)
    drawn, true_count, drawn_count = map(unwrap, given)  # the counts that are to be expected
    hits = ops.sum(x * ops.take(w, true), -1) + ops.take(b, true) - ops.log(true_count.reshape(-1))
    misses = x @ ops.take(w, drawn).T + ops.take(b, drawn) - ops.log(drawn_count)
    false_alarms = ops.sigmoid_cross_entropy(misses, ops.zeros_like(misses))
    return ops.sigmoid_cross_entropy(hits, ops.ones_like(hits)) + ops.sum(false_alarms, -1)


def _log_uniform(true: Tensor, count: int, classes: int) -> list[Tensor]:
    """Different classes, each with the chance log((n + 2) / (n + 1)) / log(classes + 1)."""
    if not 0 < count <= classes:
        raise UsageError(f"num_sampled is from 1 to num_classes, {classes}, not {count}.")

    def draw(labels: Array, entropy: Array) -> list[Array]:
        rng, found, tries = np.random.default_rng(move(entropy, np)), set[int](), 0
        while len(found) < count:
            found.add(int((classes + 1) ** rng.random()) - 1)
            tries += 1
        groups = move(labels, np), np.array(sorted(found), "int64")
        chances = (np.log1p(1 / (n + 1)) / math.log(classes + 1) for n in groups)
        counts = (p * count if tries == count else 1 - (1 - p) ** tries for p in chances)
        return [placed(groups[1]), *(placed(expected.astype("float32")) for expected in counts)]

    floats, seed = np.dtype("float32"), unwrap(random.uniform([2], 0, 2**31 - 1, "int32"))
    specs = [Spec((count,), np.dtype("int64")), Spec(true.shape, floats), Spec((count,), floats)]
    return call_python(draw, [true, seed], specs, "log_uniform_sampler")
