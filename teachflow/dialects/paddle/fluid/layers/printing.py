"""The Print layer: it shows a tensor each time the Program computes it."""

import itertools
import time
from collections.abc import Callable
from typing import Any

from teachflow import ops
from teachflow.core.arguments import one_of
from teachflow.core.place import current_place
from teachflow.dialects.paddle.fluid._builder import Builder, checked_variables, one_operator
from teachflow.dialects.paddle.fluid._variable import Variable
from teachflow.dialects.paddle.fluid.lod_tensor import c_style

__all__ = ["Print"]

# How C++ spells each type, which is what Fluid prints.
_TYPE_CODES = {
    "bool": "b",
    "int32": "i",
    "int64": "l",
    "float32": "f",
    "float64": "d",
    "uint8": "h",
}


def Print(
    input: Variable,
    first_n: int = -1,
    message: str | None = None,
    summarize: int = 20,
    print_tensor_name: bool = True,
    print_tensor_type: bool = True,
    print_tensor_shape: bool = True,
    print_tensor_lod: bool = True,
    print_phase: str = "both",
) -> Variable:
    """The input itself. The first `first_n` runs print `summarize` elements; -1 means all."""
    checked_variables("Print", input)
    phase = one_of("print_phase", print_phase, ["forward", "backward", "both"], any_case=True)
    layer = Builder(f"print_{input.name}")

    def printer(name: str) -> Callable[[Any], None]:
        runs = itertools.count(1)

        def show(array: Any) -> None:
            if 0 < first_n < next(runs):
                return
            shown = array.ravel()[: None if summarize == -1 else summarize].tolist()
            lines = [f"{int(time.time())}\t{message or ''}\tThe place is:{current_place()}"]
            lines += [f"Tensor[{name}]"] * print_tensor_name
            lines += [f"\tshape: [{''.join(f'{n},' for n in array.shape)}]"] * print_tensor_shape
            lines += [
                f"\tdtype: {_TYPE_CODES.get(array.dtype.name, array.dtype)}"
            ] * print_tensor_type
            print(*lines, "\tdata: " + "".join(f"{c_style(n)}," for n in shown), sep="\n")

        return show

    with one_operator("print"):
        out = layer.temporary(input._cell.spec)
        out._lod = input._lod
        forward = printer(input.name) if phase != "backward" else None
        backward = printer(f"{out.name}@GRAD") if phase != "forward" else None
        return out._bind(ops.tap(input._read(), forward, backward))
