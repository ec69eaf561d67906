"""Turns a `__model__` file into a Program, by appending its operators as a layer would.

They go through the one table, so a loaded model runs, prints and draws like any other.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from teachflow.core.errors import TeachflowError
from teachflow.core.grouping import within
from teachflow.core.tensor import Spec, to_shape
from teachflow.dialects.paddle.fluid import _program, unique_name
from teachflow.dialects.paddle.fluid._builder import append_operator
from teachflow.dialects.paddle.fluid._dtypes import VarType, numpy_dtype
from teachflow.dialects.paddle.fluid._variable import Variable
from teachflow.dialects.paddle.fluid.layers import arrays
from teachflow.dialects.paddle.fluid.layers.blocks import While
from teachflow.dialects.paddle.fluid.layers.inputs import data
from teachflow.dialects.paddle.fluid.layers.recurrences import StaticRNN
from teachflow.dialects.paddle.fluid.operators.table import TABLE
from teachflow.dialects.paddle.fluid.saving import attributes
from teachflow.dialects.paddle.fluid.saving.schema import message
from teachflow.files.reading import FileError, parsing, quoted, read_file
from teachflow.graphs.nests import leaves

_DEEPEST = 20
_ON_ARRAYS: dict[str, Callable[..., Variable]] = {
    "array_to_lod_tensor": arrays.array_to_lod_tensor,
    "lod_array_length": arrays.array_length,
    "lod_tensor_to_array": arrays.lod_tensor_to_array,
    "read_from_array": arrays.array_read,
    "tensor_array_to_tensor": arrays.stacked,
    "write_to_array": arrays.array_write,
}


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
        types = {op.type for block in desc.blocks for op in block.ops}
        if unknown := sorted(types - {*TABLE, *_ON_ARRAYS, "feed", "fetch", "while", "recurrent"}):
            raise _unsupported(path, f"the operators {', '.join(map(quoted, unknown[:8]))}")
        feed_names = [_slots(op.outputs)["Out"][0] for op in feeds]
        _declare(desc.blocks[0].vars, feed_names)
        with unique_name.guard(_unused_prefix(desc)):
            (reader := _Reader(desc.blocks, path)).block(0)
        targets = [reader.var(_slots(op.inputs)["X"][0]) for op in fetches]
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


def _unused_prefix(desc: Any) -> str:
    """For the variables that we add, even to a model that has been loaded and saved before."""
    names = [str(variable.name) for block in desc.blocks for variable in block.vars]
    return "@" * (1 + max(len(name) - len(name.lstrip("@")) for name in names))


class _Reader:
    def __init__(self, blocks: Any, path: Path) -> None:
        self._blocks, self._path, self._unread = blocks, path, set(range(len(blocks)))
        self._program, self._depth = _program.default_main_program(), 0
        self._renamed: dict[str, str] = {}  # in a `recurrent`, a step and the whole share a name

    def block(self, number: int) -> None:
        if number not in self._unread or self._depth > _DEEPEST:
            raise ValueError(f"a block is missing or repeated, or loops nest over {_DEEPEST} deep")
        self._unread.remove(number)
        self._depth += 1
        for desc in self._blocks[number].vars:
            if desc.type.type == VarType.LOD_TENSOR_ARRAY:
                array = arrays.create_array("float32")  # its first item will tell the dtype
                self._renamed[desc.name] = array.name
        for op in (op for op in self._blocks[number].ops if op.type not in ("feed", "fetch")):
            inputs = {s: list(map(self.var, names)) for s, names in _slots(op.inputs).items()}
            attrs, outputs = dict(map(attributes.decode, op.attrs)), _slots(op.outputs)
            if op.type == "while":
                with While(inputs["Condition"][0]).block():
                    self.block(attrs["sub_block"])
            elif op.type == "recurrent":
                self._recurrent(_slots(op.inputs), outputs["outputs"], attrs)
            elif op.type in _ON_ARRAYS:
                self._on_array(op.type, inputs, outputs["Out"][0], attrs)
            else:
                self._append(op.type, inputs, outputs, attrs)
        self._depth -= 1

    def var(self, name: str) -> Variable:
        variable: Variable = self._program.global_block().var(self._renamed.get(name, name))
        return variable

    def _on_array(self, type: str, inputs: Any, name: str, attrs: dict[str, Any]) -> None:
        given = [*inputs["X"], *inputs.get("I", []), *inputs.get("RankTable", [])]
        if type == "write_to_array":
            given.append(self.var(name))
        elif type == "tensor_array_to_tensor":
            if not attrs.get("use_stack"):
                raise _unsupported(self._path, f"{type} without use_stack")
            given.append(attrs["axis"])
        self._renamed[name] = _ON_ARRAYS[type](*given).name

    def _recurrent(self, inputs: Any, outputs: list[str], attrs: dict[str, Any]) -> None:
        if attrs.get("reverse"):
            raise _unsupported(self._path, "recurrent with reverse")
        rnn, before = StaticRNN(), dict(self._renamed)
        with rnn.step():
            states = [rnn.carry(self.var(name)) for name in inputs.get("initial_states", [])]
            rows = {name: rnn.step_input(self.var(name)).name for name in inputs["inputs"]}
            self._renamed |= rows | {n: state.name for n, state in zip(attrs["ex_states"], states)}
            self.block(attrs["sub_block"])
            for state, name in zip(states, attrs["states"], strict=True):
                rnn.update_memory(state, self.var(name))
            rnn.output(*map(self.var, outputs))
        self._renamed = before | {name: x.name for name, x in zip(outputs, leaves(rnn()))}

    def _append(self, type: str, inputs: Any, outputs: Any, attrs: dict[str, Any]) -> None:
        taken, program, path = attributes.parameters(type), self._program, self._path
        inputs = {slot[:1].upper() + slot[1:]: variables for slot, variables in inputs.items()}
        for slot in inputs:
            if slot not in taken:
                raise _unsupported(path, f"{type} with the input {quoted(slot)}")
        # In the table's order, not the file's: the first input lends its sequences to the outputs.
        arguments: dict[str, Any] = {slot: inputs[slot] for slot in taken if slot in inputs}
        has_parameters = any(v.persistable for variables in arguments.values() for v in variables)
        for name, value in attrs.items():
            if name in taken and not name[0].isupper():
                arguments[name] = value
            elif not attributes.changes_nothing(type, name, value):
                raise _unsupported(path, f"{type} with {quoted(name)} set to {value!r:.60}")

        def output(slot: str, position: int, spec: Spec) -> Variable:
            name = outputs[slot][position] if slot in outputs else unique_name.generate(slot)
            name = self._renamed.get(name, name)
            return program._vars[name] if name in program._vars else Variable(name, spec)

        # The file has no layers, but the names give them away: `fc_0.tmp_1` comes from `fc_0`.
        layer = next(iter(outputs.values()))[0].partition(".")[0] if has_parameters else ""
        try:
            with within(phase="forward", layer=layer, operator=None):
                results = append_operator(type, arguments, output)
        except TeachflowError as error:
            reason = " ".join(error.problem.split())[:200].rstrip(".")
            raise _unsupported(path, f"{type} in a form ({reason})") from None
        if type == "assign":
            results["Out"][0]._element = inputs["X"][0]._element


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
