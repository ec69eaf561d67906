"""Writes an ONNX file of the nodes that lead to the outputs, and the weights that they read.

>>> import teachflow as flow
>>> with flow.Program() as program:
...     prediction = flow.input("x", [None, 1]) @ flow.Parameter([[2.0]])
>>> export_onnx(program, "line.onnx", outputs=[prediction])

Labels, loss and optimizer are left behind. Nothing is written until onnxruntime has accepted it.
"""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from teachflow.core.errors import TeachflowError, UsageError, WrongTypeError
from teachflow.core.program import Node, Program
from teachflow.core.pruning import needed_for
from teachflow.core.tensor import OPS, Tensor
from teachflow.core.variable import Variable
from teachflow.extras import import_extra
from teachflow.files.onnx import arithmetic, indexing, layers, reductions, shapes
from teachflow.files.onnx.graph import Graph, Untranslatable
from teachflow.files.reading import AnyPath, to_path
from teachflow.files.writing import write_file
from teachflow.graphs.trace import Trace

RULES = arithmetic.RULES | reductions.RULES | shapes.RULES | indexing.RULES | layers.RULES
OPSET = 18  # the edition of ONNX's operators that the rules are written for
LARGEST_FILE = 2**31 - 2**24  # protobuf's limit, less some room for the nodes
_LEAVE_OUT = "Export the values before it, and do that step outside the file."


class ExportError(TeachflowError, NotImplementedError):
    """ONNX cannot say what the Program does."""


def export_onnx(program: Any, path: AnyPath, outputs: Any) -> None:
    """Write what computes the `outputs` of a core or Fluid Program, as it would in testing.

    `outputs` is a tensor or its name, a list of them, or a dict that gives them new names.
    """
    file = to_path(path)
    whole = program._describe_() if hasattr(type(program), "_describe_") else program
    if not isinstance(whole, Program) or isinstance(whole, Trace):
        raise WrongTypeError(
            f"export_onnx needs a Program first, not a {type(program).__name__}.",
            "Write export_onnx(program, path, outputs). For a Cell, use mindspore.export, and "
            "for a Keras model, model.export(path, format='onnx').",
        )
    testing = whole.clone(for_test=True)
    tensors = {name: _found(item, whole, testing) for name, item in _named(outputs).items()}
    write_onnx(testing, list(testing.inputs.values()), tensors, file)


def write_onnx(
    program: Program, inputs: Sequence[Tensor], outputs: Mapping[str, Tensor], path: Path
) -> None:
    """Those of the `inputs` that the outputs need become the file's."""
    nodes = needed_for(outputs.values(), program.nodes)
    used = {*outputs.values(), *(x for node in nodes for x in node.inputs)}
    fed = [x for x in inputs if x in used]
    for name in {x.name for x in fed} & set(outputs):
        raise UsageError(
            f"{name!r} cannot name both an input and an output.",
            "Give the output a name of its own: outputs={'result': ...}.",
        )
    weights = {x: variable.load() for variable, x in program.reads.items() if x in used}
    graph = Graph(fed, weights, reserved=outputs)
    for node in nodes:
        if node.op.name not in RULES or OPS[node.op.name] is not node.op:  # or a student's namesake
            raise _refusal(node, "", _LEAVE_OUT)
        try:
            graph.translate(node, RULES[node.op.name])
        except Untranslatable as error:
            raise _refusal(node, *error.args) from None
    graph.finish(outputs)
    write_file(path, _checked(_model(graph, fed, outputs), graph))


def _named(outputs: Any) -> dict[str, Any]:
    if isinstance(outputs, Mapping):
        pairs = list(outputs.items())
    else:
        items = outputs if isinstance(outputs, list | tuple) else [outputs]
        pairs = [(getattr(item, "name", item), item) for item in items]
    names = [name for pair in pairs for name in (pair[0], getattr(pair[1], "name", pair[1]))]
    if not names or not all(isinstance(name, str) and name for name in names):
        raise WrongTypeError(
            "outputs must be tensors of the Program, or their names.",
            "Write outputs=[prediction], as you would a fetch_list.",
        )
    if len(dict(pairs)) < len(pairs):
        raise UsageError("Two outputs have one name.", "Name them: outputs={'a': ..., 'b': ...}.")
    return dict(pairs)


def _found(item: Any, whole: Program, testing: Program) -> Tensor:
    found = item if isinstance(item, Tensor | Variable) else whole.find(getattr(item, "name", item))
    if isinstance(found, Variable) and testing.knows(found):
        return testing.read(found)
    if isinstance(found, Tensor) and found in testing.tensors:
        return found
    raise UsageError(
        f"{found.name!r} is not computed by this Program's forward pass.",
        "Choose a prediction of this Program. An ONNX file holds no gradients.",
    )


def _refusal(node: Node, way: str, fix: str) -> ExportError:
    op, layer = node.op.name, node.operator.name
    what = op if op == layer else f"{layer} (the op {op})"
    refusal = ExportError(f"{what} cannot be exported to ONNX {way}".rstrip() + ".", fix)
    refusal.written_at = node.operator.source
    return refusal


def _model(graph: Graph, inputs: Sequence[Tensor], outputs: Mapping[str, Tensor]) -> Any:
    onnx = import_extra("onnx", "onnx", "Exporting to ONNX")
    make, code_of = onnx.helper, onnx.helper.np_dtype_to_tensor_dtype
    if sum(array.nbytes for array in graph.constants.values()) > LARGEST_FILE:
        raise ExportError("The weights take over 2 GB, which one ONNX file cannot hold.")

    def declared(name: str, tensor: Tensor, sizes: Sequence[Any]) -> Any:
        return make.make_tensor_value_info(name, code_of(tensor.dtype), sizes)

    def open_sizes(x: Tensor) -> list[int | str]:
        """Sizes of one name are promised to be equal, so each gets its own."""
        names = ["batch" if x is inputs[0] else f"{x.name}_batch"]
        names += [f"{x.name}_axis_{axis}" for axis in range(1, x.ndim)]
        return [name if size is None else size for name, size in zip(names, x.shape)]

    nodes = []
    for number, (kind, reads, makes, attrs, _, note) in enumerate(graph.operations):
        settings = {key: code_of(v) if isinstance(v, np.dtype) else v for key, v in attrs.items()}
        nodes.append(make.make_node(kind, reads, makes, f"{kind}@{number}{note}", **settings))
    body = make.make_graph(
        nodes,
        "teachflow",
        [declared(x.name, x, open_sizes(x)) for x in inputs],
        [declared(name, y, y.shape) for name, y in outputs.items()],
        [onnx.numpy_helper.from_array(array, name) for name, array in graph.constants.items()],
    )
    opsets = [make.make_opsetid("", OPSET)]
    return make.make_model_gen_version(body, opset_imports=opsets, producer_name="teachflow")


def _checked(model: Any, graph: Graph) -> bytes:
    """The standard allows each operator only some dtypes and settings, and a runtime has fewer."""
    onnx = import_extra("onnx", "onnx", "Exporting to ONNX")
    runtime = import_extra("onnxruntime", "onnx", "Exporting to ONNX")
    content: bytes = model.SerializeToString()
    options = runtime.SessionOptions()
    options.graph_optimization_level = runtime.GraphOptimizationLevel.ORT_DISABLE_ALL  # keep names
    options.log_severity_level, options.intra_op_num_threads = 4, 1
    try:
        onnx.checker.check_model(content, full_check=True)
        runtime.InferenceSession(content, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # each has a dozen kinds, with no common base
        named = re.search(r"[A-Z]\w+@(\d+)", str(error))
        origin = graph.operations[int(named[1])].origin if named else None
        if origin is None:
            reason = str(error).strip().splitlines()[0][-200:]
            raise ExportError(f"onnxruntime cannot run this model: {reason}") from None
        dtypes = " and ".join(dict.fromkeys(str(x.dtype) for x in origin.inputs))
        fix = "onnxruntime runs most ops on float32. Cast to that."
        raise _refusal(origin, f"on {dtypes} with these settings", fix) from None
    return content
