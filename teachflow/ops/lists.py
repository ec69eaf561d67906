"""Ops on a list of tensors, in which a loop keeps what each of its iterations made.

The gradient of a list is a list too, holding the gradient of each item.
"""

from teachflow.core.autodiff import each, flat
from teachflow.core.errors import ShapeError, shape_text
from teachflow.core.op import Op
from teachflow.core.tensor import Spec
from teachflow.ops.shapes import INT64, Shaped, require, same
from teachflow_kernels import lists as kernels
from teachflow_widgets.translation import translatable

LIST = Spec(kernels.ArrayList.shape, kernels.ArrayList.dtype)


def _written(items: Shaped, position: Shaped, *x: Shaped) -> Spec:
    require("iu", position)
    if position.shape not in [(), (1,)]:
        raise ShapeError(f"a position is one number, not {shape_text(position.shape)}.")
    return LIST


def _read(items: Shaped, position: Shaped, item: Spec) -> Spec:
    _written(items, position)
    return item


def _stacked(items: Shaped, count: Shaped, item: Spec) -> Spec:
    _written(items, count)
    return Spec((None, *item.shape), item.dtype)


empty_list = Op("empty_list", kernels.empty, lambda: LIST, flat, "[]")
list_length = Op(
    "list_length", kernels.length, lambda items: Spec((), INT64), flat, "len({0})", needs_xp=True
)
list_write: Op = Op(
    "list_write",
    kernels.write,
    _written,
    each(
        lambda g, out, items, position, x: _list_clear(g, position),
        None,
        lambda g, out, items, position, x: _list_read_or_zeros(g, position, x),
    ),
    translatable("{0} with [{1}] = {2}"),
)
list_read = Op(
    "list_read",
    kernels.read,
    _read,
    each(lambda g, out, items, position, item: list_write(empty_list(), position, g)),
    "{0}[{1}]",
)
list_stack = Op(
    "list_stack",
    kernels.stack,
    _stacked,
    each(lambda g, out, items, count, item: _list_unstack(g)),
    translatable("the first {1} items of {0}"),
)
_list_unstack: Op = Op(
    "list_unstack", kernels.unstack, lambda rows: LIST, None, translatable("the rows of {0}")
)
_list_clear: Op = Op("list_clear", kernels.write, _written, None, translatable("{0} without [{1}]"))
_list_read_or_zeros: Op = Op(
    "list_read_or_zeros",
    kernels.read_or_zeros,
    lambda items, position, like: same(like),
    None,
    "{0}[{1}]",
    shapes_from=2,
)
