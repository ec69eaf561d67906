"""Turns plain data back into a Program: the tables first, then one node after another.

Each node is checked as it was when it was first appended, so a file that does not describe a
Program fails here, and not in the middle of a run.
"""

import pkgutil
from importlib import import_module
from typing import Any

import numpy as np

from teachflow import ops
from teachflow.core.grouping import Operator
from teachflow.core.program import Block, Node, Program
from teachflow.core.session import default_stream, loaded_streams
from teachflow.core.source import user_source
from teachflow.core.tensor import OPS, Spec, Tensor, to_dtype, to_shape
from teachflow.core.variable import Parameter, Variable
from teachflow.files.serializing import Record
from teachflow.graphs.body import Body
from teachflow_kernels.arrays import Offsets
from teachflow_kernels.creation import Stream

_MERGED = {"dynamic_index": "index", "dynamic_unindex": "unindex"}  # names in released files


class Decoder:
    def __init__(self, document: Record, arrays: list[Any]) -> None:
        for family in pkgutil.iter_modules(ops.__path__):  # an op enters OPS when it is imported
            import_module(f"{ops.__name__}.{family.name}")
        self._document, self._arrays, self._program = document, arrays, Program()
        self._streams = list(map(_stream, document["streams"]))
        self._variables = [self._variable(record) for record in document["variables"]]
        self._tensors = [self._tensor(record) for record in document["tensors"]]
        self._operators: list[Operator] = []
        for record in document["operators"]:
            self._operators.append(self._operator(record))

    def program(self) -> Program:
        program, document = self._program, self._document
        program.inputs = {name: self._tensors[row] for name, row in document["inputs"].items()}
        for tensor in self._rows(document["reads"]):
            if not isinstance(tensor.variable, Parameter):
                raise ValueError(f"{tensor.name!r} has no saved value")
            program.reads[tensor.variable] = program.latest[tensor.variable] = tensor
        program.tensors.update(program.inputs.values(), program.reads.values())
        self._append(program, document["nodes"])
        for variable, tensor in document["writes"]:
            program.write(self._variables[variable], self._tensors[tensor])
        program.name_counts.update({stem: int(n) for stem, n in document["name_counts"].items()})
        return program

    def _append(self, block: Block, records: list[Record]) -> None:
        for record in records:
            if (op := OPS.get(_MERGED.get(record["op"]) or record["op"])) is None:
                raise ValueError(f"it needs the op {record['op']!r}, which this teachflow lacks")
            inputs, outputs = self._rows(record["inputs"]), self._rows(record["outputs"])
            attrs = {name: self._value(value, block) for name, value in record["attrs"].items()}
            _require_known(block, inputs)
            specs = op.shape_rule(*inputs, **attrs)
            if len(outputs) != (len(specs) if isinstance(specs, list) else 1):
                raise ValueError(f"{op.name} has the wrong number of outputs")
            block.append(Node(op, inputs, outputs, attrs, self._operators[record["operator"]]))

    def _body(self, record: Record, parent: Block) -> Body:
        body = Body(parent, str(record["title"]))
        body.inputs, body.arguments = self._rows(record["inputs"]), self._rows(record["arguments"])
        body.outputs, body.saved = self._rows(record["outputs"]), self._rows(record["saved"])
        body.captures, body.taped = self._rows(record["captures"]), record["taped"]
        body.tensors.update(body.inputs)
        self._append(body, record["nodes"])
        _require_known(body, body.outputs + body.saved)
        return body

    def _rows(self, rows: list[int]) -> list[Tensor]:
        return [self._tensors[row] for row in rows]

    def _variable(self, record: Record) -> Variable:
        name = str(record["name"])
        if record["value"] is None:
            return Variable(name, _spec(record))
        return Parameter(self._contents(record), name, trainable=bool(record["trainable"]))

    def _tensor(self, record: Record) -> Tensor:
        tensor = Tensor.symbolic(_spec(record), str(record["name"]), record["role"])
        tensor.stop_gradient = record.get("stop_gradient", False)
        if "value" in record:
            tensor.array = self._contents(record)
        if "variable" in record:
            tensor.variable = self._variables[record["variable"]]
        return tensor

    def _contents(self, record: Record) -> Any:
        array = self._value(record["value"], self._program)
        if Spec(array.shape, array.dtype) != _spec(record):
            raise ValueError(f"the array for {record['name']!r} has another shape or dtype")
        return array

    def _operator(self, record: Record) -> Operator:
        if record["phase"] not in ("forward", "backward", "update"):
            raise ValueError(f"there is no phase {record['phase']!r}")
        forward = None if record["forward"] is None else self._operators[record["forward"]]
        name, layer = str(record["name"]), str(record["layer"])
        return Operator(name, record["phase"], layer, user_source(), forward)

    def _value(self, data: Any, block: Block) -> Any:
        match data:
            case {"scalar": array}:
                return self._value(array, block)[()]
            case {"array": number}:
                return self._arrays[number]
            case {"float": text}:
                return float(text)
            case {"dtype": name}:
                return _dtype(name)
            case {"spec": record}:
                return _spec(record)
            case {"offsets": levels}:
                return Offsets(map(tuple, levels))
            case {"tuple": items}:
                return tuple(self._value(items, block))
            case {"slice": bounds}:
                return slice(*self._value(bounds, block))
            case {"body": record}:
                return self._body(record, block)
            case {"stream": row}:
                return default_stream if row is None else self._streams[row]
            case {"ellipsis": _}:
                return ...
            case dict():
                raise ValueError(f"it has a setting of the unknown kind {list(data)}")
            case list():
                return [self._value(item, block) for item in data]
        return data


def _require_known(block: Block, tensors: list[Tensor]) -> None:
    for tensor in tensors:
        if tensor not in block.tensors and tensor.array is None:
            raise ValueError(f"{tensor.name!r} is used before it is computed")


def _dtype(name: str) -> np.dtype[Any]:
    return np.dtype(object) if name == "object" else to_dtype(name)  # object: a list or a tape


def _spec(record: Record) -> Spec:
    return Spec(to_shape(record["shape"]), _dtype(record["dtype"]))


def _stream(record: dict[str, Any]) -> Stream:
    stream = Stream(record["seed"])
    if "states" in record:  # version 1 has only the seed
        stream.position = record
    if record.get("default"):
        loaded_streams.add(stream)
    return stream
