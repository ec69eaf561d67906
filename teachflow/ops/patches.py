"""Patches, which keep the gradient of a loop over `x[t]` from taking quadratic time.

The gradient of one `x[t]` is as large as `x`, and zero outside row t. A patch holds only that row
and its position. `backward` joins all the patches for `x`, and adds them into one array at the end.
"""

from collections.abc import Sequence
from typing import Any

from teachflow.core.autodiff import Gradients, each, flat
from teachflow.core.op import Op
from teachflow.core.program import Node
from teachflow.core.tensor import OPS, Spec
from teachflow.ops.shapes import same
from teachflow_kernels import patches as kernels
from teachflow_kernels.indexing import COMPUTED
from teachflow_widgets.translation import translatable


def _patches(*inputs: Any, **attrs: Any) -> Spec:
    return Spec(kernels.Patches.shape, kernels.Patches.dtype)


def _to_each(node: Node, arriving: Gradients, wanted: Sequence[bool]) -> Gradients:
    """The gradient of patches is that of the whole array which they are added into."""
    return [arriving[0]] * len(node.data_inputs)


patch = Op(
    "patch",
    kernels.patch,
    _patches,
    each(lambda g, out, values, *others, key=COMPUTED: OPS["index"](g, *others[:-1], key=key)),
    translatable("{0}, and where it belongs"),
    shapes_from=-1,
)
no_patches = Op("no_patches", kernels.Patches, _patches, flat, "0")
join_patches = Op("join_patches", kernels.join, _patches, _to_each, translatable("all the patches"))
add_patches = Op(
    "add_patches",
    kernels.total,
    lambda patches, like: same(like),
    _to_each,
    translatable("zeros, with {0} added in"),
    shapes_from=1,
)
