"""Turns a `__model__` file into a Program, by appending its operators as a layer would.

They go through the one table, so a loaded model runs, prints and draws like any other.
"""

from pathlib import Path
from typing import Any, NamedTuple

from teachflow.core.errors import TeachflowError
from teachflow.core.grouping import within
from teachflow.core.tensor import Spec, to_shape
from teachflow.dialects.paddle.fluid import _program
from teachflow.dialects.paddle.fluid._builder import append_operator
from teachflow.dialects.paddle.fluid._dtypes import VarType, numpy_dtype
from teachflow.dialects.paddle.fluid._variable import Variable
from teachflow.dialects.paddle.fluid.layers.inputs import data
from teachflow.dialects.paddle.fluid.operators.table import TABLE
from teachflow.dialects.paddle.fluid.saving import attributes
from teachflow.dialects.paddle.fluid.saving.schema import message
from teachflow.files.reading import FileError, parsing, quoted, read_file


class Model(NamedTuple):
    program: _program.Program
    feed_names: list[str]
    targets: list[Variable]


def read_model(path: Path) -> Model:
    """The Program alone. Its persistable variables have no values yet."""
    program = _program.Program()
    with parsing(path, "a Paddle inference model"), _program.switched(main=program, dygraph=False):
        desc = message("ProgramDesc").FromString(read_file(path))
        ops = desc.blocks[0].ops if desc.blocks else []
        feeds, fetches = _by_column(ops, "feed"), _by_column(ops, "fetch")
        if not fetches:
            raise ValueError("it fetches nothing")
        operators = [op for op in ops if op.type not in ("feed", "fetch")]
        if unknown := sorted({op.type for op in operators} - set(TABLE)):
            raise _unsupported(path, f"the operators {', '.join(map(quoted, unknown[:8]))}")
        feed_names = [_slots(op.outputs)["Out"][0] for op in feeds]
        _declare(desc.blocks[0].vars, feed_names)
        for op in operators:
            _append(op, program, path)
        targets = [program.global_block().var(_slots(op.inputs)["X"][0]) for op in fetches]
        for target in targets:
            program._core.read(target._cell)  # refuses one that nothing computes
    for tensor in program._core.reads.values():
        tensor.role = "parameter"  # for drawing. As in Paddle, they no longer train
    return Model(program, feed_names, targets)


def _declare(descs: Any, feed_names: list[str]) -> None:
    """Make the variables that no operator computes: the inputs, and the stored values."""
    by_name = {desc.name: desc for desc in descs}
    for name in feed_names:
        desc = by_name[name]
        shape, dtype = _spec(desc)
        variable = data(name, shape, False, dtype, desc.type.lod_tensor.lod_level)
        variable._checks_feed = desc.need_check_feed
    for name, desc in by_name.items():
        if not isinstance(name, str):  # protobuf hands over bytes that are not UTF-8 as they are
            raise ValueError(f"the name {name!r} is not text")
        if desc.persistable and desc.type.type == VarType.LOD_TENSOR and name not in feed_names:
            Variable(name, _spec(desc), persistable=True)


def _append(op: Any, program: _program.Program, path: Path) -> None:
    taken, inputs, outputs = attributes.parameters(op.type), _slots(op.inputs), _slots(op.outputs)
    for slot in inputs:
        if slot not in taken or not slot[0].isupper():
            raise _unsupported(path, f"{op.type} with the input {quoted(slot)}")
    # In the table's order, not the file's: the first input lends its sequences to the outputs.
    var = program.global_block().var
    arguments: dict[str, Any] = {s: list(map(var, inputs[s])) for s in taken if s in inputs}
    has_parameters = any(v.persistable for variables in arguments.values() for v in variables)
    for name, value in map(attributes.decode, op.attrs):
        if name in taken and not name[0].isupper():
            arguments[name] = value
        elif not attributes.changes_nothing(op.type, name, value):
            raise _unsupported(path, f"{op.type} with {quoted(name)} set to {value!r:.60}")

    def output(slot: str, position: int, spec: Spec) -> Variable:
        name = outputs[slot][position] if slot in outputs else program._core.new_name(f"@{slot}")
        return program._vars[name] if name in program._vars else Variable(name, spec)

    # The file has no layers, but the names give them away: `fc_0.tmp_1` comes from `fc_0`.
    layer = next(iter(outputs.values()))[0].partition(".")[0] if has_parameters else ""
    try:
        with within(phase="forward", layer=layer, operator=None):
            append_operator(op.type, arguments, output)
    except TeachflowError as error:
        reason = " ".join(error.problem.split())[:200].rstrip(".")
        raise _unsupported(path, f"{op.type} in a form ({reason})") from None


def _by_column(ops: Any, type: str) -> list[Any]:
    chosen = [op for op in ops if op.type == type]
    return sorted(chosen, key=lambda op: dict(map(attributes.decode, op.attrs))["col"])


def _slots(slots: Any) -> dict[str, list[str]]:
    return {slot.parameter: list(slot.arguments) for slot in slots if slot.arguments}


def _spec(desc: Any) -> Spec:
    tensor = desc.type.lod_tensor.tensor
    return Spec(to_shape(list(tensor.dims)), numpy_dtype(tensor.data_type))


def _unsupported(path: Path, what: str) -> FileError:
    return FileError(
        f"{quoted(path)} uses {what}, which teachflow cannot load.",
        "Run this model with real Paddle, or build its network here and call load_params.",
    )
