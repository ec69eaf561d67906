"""Turns a Program into plain data, with numbered tables for what its nodes share.

    {"op": "add", "inputs": [0, 1], "outputs": [2], "attrs": {}, "operator": 0}

Here 0, 1 and 2 are rows of the table of tensors. Read `deserializing.py` next.
"""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from teachflow.core.errors import UsageError
from teachflow.core.grouping import Operator
from teachflow.core.program import Node, Program
from teachflow.core.session import default_stream, loaded_streams
from teachflow.core.tensor import OPS, Spec, Tensor
from teachflow.core.variable import Variable
from teachflow.graphs.body import Body
from teachflow_kernels.arrays import Offsets, host_copy
from teachflow_kernels.creation import Stream

Record = dict[str, Any]


class _NotData(Exception):
    """A setting that only Python code could restore."""


class Encoder:
    def __init__(self) -> None:
        self.arrays: list[Any] = []
        self._tables: dict[str, list[Record]] = {
            name: [] for name in ("variables", "tensors", "operators", "streams")
        }
        self._rows: dict[int, int] = {}  # by id, since == on tensors is an op

    def program(self, program: Program) -> Record:
        return {
            "inputs": {name: self._tensor(tensor) for name, tensor in program.inputs.items()},
            "reads": self._tensors(program.reads.values()),
            "nodes": [self._node(node) for node in program.nodes],
            "writes": [[self._variable(v), self._tensor(t)] for v, t in program.writes],
            "name_counts": dict(program.name_counts),
            **self._tables,
        }

    def _node(self, node: Node) -> Record:
        try:
            if OPS.get(node.op.name) is not node.op:
                raise _NotData
            attrs = {name: self._value(value) for name, value in node.attrs.items()}
        except _NotData:
            refusal = UsageError(
                f"{node.op.name} holds Python code, and a saved Program holds only data.",
                "Save a Program that is built without it, from the ops in teachflow.ops.",
            )
            refusal.written_at = node.operator.source
            raise refusal from None
        return {
            "op": node.op.name,
            "inputs": self._tensors(node.inputs),
            "outputs": self._tensors(node.outputs),
            "attrs": attrs,
            "operator": self._operator(node.operator),
        }

    def _row(self, table: str, thing: object, describe: Callable[[], Record]) -> int:
        """A thing is described once. Whatever it refers to gets an earlier row."""
        if id(thing) not in self._rows:
            record = describe()
            self._rows[id(thing)] = len(self._tables[table])
            self._tables[table].append(record)
        return self._rows[id(thing)]

    def _variable(self, variable: Variable) -> int:
        def describe() -> Record:
            value = self._value(variable.numpy()) if variable.persistent else None
            return {**_declaration(variable), "trainable": variable.trainable, "value": value}

        return self._row("variables", variable, describe)

    def _tensor(self, tensor: Tensor) -> int:
        def describe() -> Record:
            record = {**_declaration(tensor), "role": tensor.role}
            if tensor.array is not None:
                record["value"] = self._value(host_copy(tensor.array))
            elif tensor.variable is not None:
                record["variable"] = self._variable(tensor.variable)
            return {**record, "stop_gradient": True} if tensor.stop_gradient else record

        return self._row("tensors", tensor, describe)

    def _tensors(self, tensors: Iterable[Tensor]) -> list[int]:
        return [self._tensor(tensor) for tensor in tensors]

    def _operator(self, operator: Operator) -> int:
        def describe() -> Record:
            # Its source stays behind: showing it would read whatever file a stranger had named.
            record = {"name": operator.name, "phase": operator.phase, "layer": operator.layer}
            return {**record, "forward": operator.forward and self._operator(operator.forward)}

        return self._row("operators", operator, describe)

    def _body(self, body: Body) -> Record:
        lists = ("inputs", "arguments", "captures", "outputs", "saved")
        return {
            "title": body.title,
            "taped": body.taped,
            "nodes": [self._node(node) for node in body.nodes],
            **{name: self._tensors(getattr(body, name)) for name in lists},
        }

    def _value(self, value: Any) -> Any:
        """What JSON lacks becomes a dict with one key, which says what it is."""
        match value:
            case np.generic():
                return {"scalar": self._value(np.asarray(value))}
            case np.ndarray() if value.dtype.kind in "biuf":
                self.arrays.append(value)
                return {"array": len(self.arrays) - 1}
            case float() if not np.isfinite(value):
                return {"float": str(value)}
            case None | int() | float() | str():
                return value
            case np.dtype():
                return {"dtype": value.name}
            case Spec():
                return {"spec": _spec(value)}
            case Offsets():
                return {"offsets": [list(map(int, level)) for level in value]}
            case tuple():
                return {"tuple": [self._value(item) for item in value]}
            case list():
                return [self._value(item) for item in value]
            case slice():
                return {"slice": self._value([value.start, value.stop, value.step])}
            case Body():
                return {"body": self._body(value)}
            case Stream() if type(value) is Stream:
                record = {
                    **value.position,
                    "default": value is default_stream or value in loaded_streams,
                }
                return {"stream": self._row("streams", value, lambda: record)}
            case _ if value is ...:
                return {"ellipsis": None}
        raise _NotData


def _spec(spec: Spec) -> Record:
    return {"shape": [n if n is None else int(n) for n in spec.shape], "dtype": spec.dtype.name}


def _declaration(thing: Tensor | Variable) -> Record:
    return {"name": thing.name, **_spec(thing.spec)}
