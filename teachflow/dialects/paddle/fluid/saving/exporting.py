"""Finds the operators that a prediction needs, by walking back from the targets to the inputs.

Each operator was given a Description when it was appended, and that is what the file stores.
Read `importing.py` next.
"""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from teachflow.core.errors import UsageError
from teachflow.dialects.paddle.fluid._builder import Description
from teachflow.dialects.paddle.fluid._dtypes import VarType
from teachflow.dialects.paddle.fluid._program import Program
from teachflow.dialects.paddle.fluid._variable import Variable
from teachflow.dialects.paddle.fluid.operators.table import TABLE
from teachflow.dialects.paddle.fluid.saving import attributes
from teachflow.dialects.paddle.fluid.saving.schema import message
from teachflow.watching.steps import Step, steps

_VERSION = 1_008_005  # 1.8.5

# Outputs that only real Paddle fills, and the slot whose name the table spells with a capital.
_SPARE_OUTPUTS = {
    "while": ("StepScopes", VarType.STEP_SCOPES),
    "tensor_array_to_tensor": ("OutIndex", VarType.LOD_TENSOR),
}
_IN_FILES = {"Expand_times_tensor": "expand_times_tensor"}
Slots = Mapping[str, Sequence[str]]
Record = dict[str, Any]


class Exported(NamedTuple):
    content: bytes
    stored: list[Variable]  # those whose values must be saved beside it
    target_names: list[str]


def export(program: Program, feeds: list[Variable], targets: list[Variable]) -> Exported:
    writer, fed = _Writer(program, feeds), [variable.name for variable in feeds]
    main = writer.block(-1)
    for column, variable in enumerate(feeds):
        writer.declare(main, variable)
        main["ops"].append(_op("feed", {"X": ["feed"]}, {"Out": [variable.name]}, {"col": column}))
    for step in _needed(program, feeds, targets):
        writer.write(main, step)
    for target in targets:
        writer.declare(main, target)
    # As in Paddle, each target passes through a `scale` by 1, which gives it a name of its own.
    results = {_unused_name(number, writer.used): x for number, x in enumerate(targets)}
    for name, target in results.items():
        type = "assign" if target.dtype == VarType.BOOL else "scale"  # Paddle scales no booleans
        attrs = attributes.for_testing(type, {})
        main["vars"].append(_var(name, target, persistable=False))
        main["ops"].append(_op(type, {"X": [target.name]}, {"Out": [name]}, attrs))
    for column, name in enumerate(results):
        main["ops"].append(_op("fetch", {"X": [name]}, {"Out": ["fetch"]}, {"col": column}))
    main["vars"][:0] = [
        {"name": "feed", "type": {"type": VarType.FEED_MINIBATCH}, "persistable": True},
        {"name": "fetch", "type": {"type": VarType.FETCH_LIST}, "persistable": True},
    ]
    desc = message("ProgramDesc")(blocks=writer.blocks, version={"version": _VERSION})
    stored = [v for name, v in writer.used.items() if v.persistable and name not in fed]
    return Exported(desc.SerializeToString(), stored, list(results))


class _Writer:
    """Fills in the file's blocks. A variable belongs to the block that first writes it."""

    def __init__(self, program: Program, feeds: list[Variable]) -> None:
        self._program, self._fed = program, {variable.name for variable in feeds}
        self.blocks: list[Record] = []
        self.used: dict[str, Variable] = {}

    def block(self, parent: int) -> Record:
        self.blocks.append({"idx": len(self.blocks), "parent_idx": parent, "vars": [], "ops": []})
        return self.blocks[-1]

    def declare(self, block: Record, variable: Variable, is_table: bool = False) -> None:
        if (name := variable.name) not in self.used:
            self.used[name] = variable
            desc = _var(name, variable, variable.persistable and name not in self._fed)
            desc |= {"type": {"type": VarType.LOD_RANK_TABLE}} if is_table else {}
            self.blocks[0 if variable.persistable else block["idx"]]["vars"].append(desc)

    def write(self, block: Record, step: Step) -> None:
        op = _description(step, self._program)
        for variable in itertools.chain(*op.inputs.values(), *op.outputs.values()):
            self.declare(block, variable, op.type == "lod_rank_table" and not variable._lod)
        inputs, outputs, attrs = _names(op.inputs), _names(op.outputs), op.attrs
        inputs.pop("Out" if op.type == "write_to_array" else "", None)  # Paddle writes in place
        if op.type in TABLE:
            attrs = attributes.for_testing(op.type, attrs)
        if "reduce_all" in attrs and len(attrs["dim"]) == len(op.inputs["X"][0].shape):
            attrs["reduce_all"] = True  # told every axis by number, real Paddle computes nothing
        if op.type in _SPARE_OUTPUTS:
            slot, kind = _SPARE_OUTPUTS[op.type]
            outputs[slot] = [f"@{slot}_{block['idx']}_{len(block['ops'])}"]
            tensor = {"lod_tensor": {"tensor": {"data_type": VarType.INT32}}}
            block["vars"].append({"name": outputs[slot][0], "type": {"type": kind, **tensor}})
        if op.type == "while":
            attrs = {"sub_block": (body := self.block(block["idx"]))["idx"], "is_test": True}
            for inner in steps(step.bodies[0].nodes):
                self.write(body, inner)
        if op.type != "create_array":  # in Paddle, to declare one is enough
            block["ops"].append(_op(op.type, inputs, outputs, attrs))


def _needed(program: Program, feeds: list[Variable], targets: list[Variable]) -> list[Step]:
    wanted = {program.global_block().var(target.name).name for target in targets}
    cut = {variable.name for variable in feeds if not variable.is_data}  # fed, not computed
    kept = []
    for step in reversed(steps([n for n in program._core.nodes if n.operator.phase == "forward"])):
        written = {tensor.name for node in step.nodes for tensor in node.outputs}
        if written & (wanted - cut):
            kept.append(step)
            wanted -= written
            wanted.update(*_names(_description(step, program).inputs).values())
    for name in sorted(wanted - {variable.name for variable in feeds}):
        variable = program.global_block().var(name)
        if variable.is_data:
            raise UsageError(
                f"The targets need the input {name!r}, which is not in feeded_var_names.",
                "Add it there. If it is the label, make the prediction the target, not the loss.",
            )
        if not variable.persistable:
            raise UsageError(
                f"The targets need {name!r}, which the forward pass does not compute.",
                "An inference model holds no gradients. Choose a prediction as the target.",
            )
    return kept[::-1]


def _description(step: Step, program: Program) -> Description:
    operator = step.operator
    if isinstance(operator.details, Description) and operator.details.type == operator.name:
        return operator.details
    if operator.name == "while":  # its condition is the first that it reads and that it writes
        [loop], variables = step.nodes, program._vars
        read, carried = (
            [variables[x.name] for x in tensors if x.name in variables]
            for tensors in (loop.attrs["body"].inputs, loop.outputs)
        )
        return Description("while", {"X": read, "Condition": read[:1]}, {"Out": carried}, {})
    if operator.name == "print":  # the printing is left out, and the value passed on
        ends = step.nodes[0].inputs[0], step.nodes[-1].outputs[0]
        x, out = (program.global_block().var(tensor.name) for tensor in ends)
        return Description("assign", {"X": [x]}, {"Out": [out]}, {})
    refusal = UsageError(
        f"The targets need {operator.name!r}, which teachflow cannot put into an inference model.",
        "Branches and ops of your own stay in Python: save the values with save_params, and "
        "build the network again before load_params.",
    )
    refusal.written_at = operator.source
    raise refusal


def _unused_name(number: int, used: Mapping[str, Variable]) -> str:
    names = (f"save_infer_model/scale_{number}.tmp_{n}" for n in itertools.count())
    return next(name for name in names if name not in used)


def _names(slots: Mapping[str, list[Variable]]) -> dict[str, list[str]]:
    return {slot: [variable.name for variable in variables] for slot, variables in slots.items()}


def _var(name: str, like: Variable, persistable: bool) -> dict[str, Any]:
    if name in ("feed", "fetch"):
        raise UsageError(f"Paddle's files reserve the name {name!r}.", "Rename that variable.")
    tensor = {"tensor": {"data_type": like.dtype, "dims": like.shape}, "lod_level": like.lod_level}
    is_array = like._element is not None
    kind = VarType.LOD_TENSOR_ARRAY if is_array else VarType.LOD_TENSOR
    return {
        "name": name,
        "type": {"type": kind, "tensor_array" if is_array else "lod_tensor": tensor},
        "persistable": persistable,
        "need_check_feed": like._checks_feed,
    }


def _op(type: str, inputs: Slots, outputs: Slots, attrs: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "type": type,
        "inputs": [{"parameter": _IN_FILES.get(s, s), "arguments": x} for s, x in inputs.items()],
        "outputs": [{"parameter": slot, "arguments": names} for slot, names in outputs.items()],
        "attrs": [attributes.encode(name, value) for name, value in attrs.items()],
    }
