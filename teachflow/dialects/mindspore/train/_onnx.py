"""Exports a Cell to ONNX, by tracing it as GRAPH_MODE does, with an open batch size."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from teachflow.core.errors import NoValueError, UsageError, WrongTypeError
from teachflow.core.plan import Plan
from teachflow.core.pruning import needed_for
from teachflow.core.source import warn
from teachflow.core.tensor import Spec
from teachflow.dialects.mindspore._compiling import DIALECT
from teachflow.dialects.mindspore._names import WITHOUT_MINDIR
from teachflow.dialects.mindspore._tensor import Tensor
from teachflow.dialects.mindspore.nn.cell import Cell
from teachflow.files.onnx.export import write_onnx
from teachflow.files.reading import AnyPath, quoted, to_path
from teachflow.graphs.trace import Trace
from teachflow.graphs.tracing import trace
from teachflow_kernels.arrays import host_copy


def export(net: Cell, *inputs: Any, file_name: AnyPath, file_format: str) -> None:
    """Write `net`, as it acts outside training, for inputs like these in batches of any size."""
    if file_format == "MINDIR":
        raise UsageError("teachflow neither reads nor writes MINDIR files.", WITHOUT_MINDIR)
    if file_format != "ONNX":
        raise UsageError(
            f"teachflow does not export to {file_format!r:.40}.", "Write file_format='ONNX'."
        )
    if not isinstance(net, Cell) or not inputs or not all(isinstance(x, Tensor) for x in inputs):
        raise WrongTypeError(
            "export needs a Cell, and then a Tensor as an example of each of its inputs.",
            "Write export(net, Tensor(pictures), file_name='net', file_format='ONNX').",
        )
    path, arrays = _onnx_path(file_name), [x.asnumpy() for x in inputs]
    with _testing(net):
        fixed = _traced(net, [Spec(x.shape, x.dtype) for x in arrays])
        traced = _with_open_batch(net, arrays, fixed) or fixed
    if not traced.outputs:
        raise UsageError(f"{type(net).__name__}.construct returns no tensor to export.")
    taken = {x.name for x in traced.parameters}
    stem = "result" if any(name.startswith("output") for name in taken) else "output"
    names = [f"{stem}_{i}" for i in range(len(traced.outputs))] if traced.outputs[1:] else [stem]
    write_onnx(traced, traced.parameters, dict(zip(names, traced.outputs)), path)
    if traced is fixed:
        warn(
            f"{path.name} takes only inputs shaped like the example, since the network depends on "
            "its batch size. It does with len(x), or by computing with x.shape[0]. "
            "To keep it open in a reshape, write -1."
        )


def _onnx_path(file_name: AnyPath) -> Path:
    path = to_path(file_name)
    if os.path.basename(file_name) in ("", ".", ".."):
        raise UsageError(
            f"file_name is {quoted(file_name)}, which names no file.",
            "End it with the model's name, such as 'models/net'.",
        )
    return path if path.suffix.lower() == ".onnx" else Path(f"{path}.onnx")


@contextmanager
def _testing(net: Cell) -> Iterator[None]:
    modes = [(cell, cell.training) for _, cell in net.cells_and_names()]
    net.set_train(False)
    try:
        yield
    finally:
        for cell, training in modes:
            cell.training = training


def _traced(net: Cell, specs: Sequence[Spec]) -> Trace:
    try:
        return trace(net._as_layer, specs, dialect=DIALECT, named_like=net.construct)
    except NoValueError as error:
        error.fix = "A file holds only ops, in either mode. Compute with those, not with NumPy."
        raise


def _with_open_batch(net: Cell, arrays: Sequence[Any], fixed: Trace) -> Trace | None:
    """`construct` now finds None in `x.shape`. It may fail on that, or take another way."""
    batch = next((x.shape[:1] for x in arrays if x.ndim), None)
    shapes = [(None, *x.shape[1:]) if x.shape[:1] == batch else x.shape for x in arrays]
    try:
        traced = _traced(net, [Spec(shape, x.dtype) for shape, x in zip(shapes, arrays)])
    except Exception:
        return None
    # An example of zeros would hide a difference, so floats are drawn afresh.
    draw = np.random.default_rng(0).random
    trial = [draw(x.shape).astype(x.dtype) if x.dtype.kind == "f" else x for x in arrays]
    try:
        pairs = list(zip(_answers(traced, trial), _answers(fixed, trial), strict=True))
    except Exception:
        return None
    return traced if all(np.array_equal(*pair, equal_nan=True) for pair in pairs) else None


@np.errstate(all="ignore")
def _answers(traced: Trace, arrays: Sequence[Any]) -> list[Any]:
    """Unlike a call, this prints nothing and assigns to no Parameter."""
    nodes = needed_for(traced.outputs, traced.nodes)
    plan = Plan(nodes, [*traced.parameters, *traced.reads.values()], traced.outputs, np)
    return plan.run([*arrays, *(host_copy(variable.load()) for variable in traced.reads)])
