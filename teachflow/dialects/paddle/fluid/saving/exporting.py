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
from teachflow.dialects.paddle.fluid.saving import attributes
from teachflow.dialects.paddle.fluid.saving.schema import message
from teachflow.watching.steps import Step, steps

_VERSION = 1_008_005  # 1.8.5

Slots = Mapping[str, Sequence[str]]


class Exported(NamedTuple):
    content: bytes
    stored: list[Variable]  # those whose values must be saved beside it
    target_names: list[str]


def export(program: Program, feeds: list[Variable], targets: list[Variable]) -> Exported:
    operators = _needed(program, feeds, targets)
    slots = [slot for op in operators for slot in (*op.inputs.values(), *op.outputs.values())]
    used = {v.name: v for v in itertools.chain(feeds, targets, *slots)}
    # As in Paddle, each target passes through a `scale` by 1, which gives it a name of its own.
    results = {_unused_name(number, used): target for number, target in enumerate(targets)}
    fed = [variable.name for variable in feeds]
    stored = [v for name, v in used.items() if v.persistable and name not in fed]

    variables = [
        {"name": "feed", "type": {"type": VarType.FEED_MINIBATCH}, "persistable": True},
        {"name": "fetch", "type": {"type": VarType.FETCH_LIST}, "persistable": True},
        *(_var(name, v, v.persistable and name not in fed) for name, v in used.items()),
        *(_var(name, target, persistable=False) for name, target in results.items()),
    ]
    ops = [_op("feed", {"X": ["feed"]}, {"Out": [n]}, {"col": i}) for i, n in enumerate(fed)]
    for op in operators:
        attrs = attributes.for_testing(op.type, op.attrs)
        if "reduce_all" in attrs and len(attrs["dim"]) == len(op.inputs["X"][0].shape):
            attrs["reduce_all"] = True  # told every axis by number, real Paddle computes nothing
        ops.append(_op(op.type, _names(op.inputs), _names(op.outputs), attrs))
    for name, target in results.items():
        type = "assign" if target.dtype == VarType.BOOL else "scale"  # Paddle scales no booleans
        attrs = attributes.for_testing(type, {})
        ops.append(_op(type, {"X": [target.name]}, {"Out": [name]}, attrs))
    ops += [_op("fetch", {"X": [n]}, {"Out": ["fetch"]}, {"col": i}) for i, n in enumerate(results)]

    block = {"idx": 0, "parent_idx": -1, "vars": variables, "ops": ops}
    desc = message("ProgramDesc")(blocks=[block], version={"version": _VERSION})
    return Exported(desc.SerializeToString(), stored, list(results))


def _needed(program: Program, feeds: list[Variable], targets: list[Variable]) -> list[Description]:
    wanted = {program.global_block().var(target.name).name for target in targets}
    cut = {variable.name for variable in feeds if not variable.is_data}  # fed, not computed
    kept = []
    for step in reversed(steps([n for n in program._core.nodes if n.operator.phase == "forward"])):
        written = {tensor.name for node in step.nodes for tensor in node.outputs}
        if written & (wanted - cut):
            kept.append(_description(step, program))
            wanted -= written
            wanted.update(*_names(kept[-1].inputs).values())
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
    if operator.name == "print":  # the printing is left out, and the value passed on
        ends = step.nodes[0].inputs[0], step.nodes[-1].outputs[0]
        x, out = (program.global_block().var(tensor.name) for tensor in ends)
        return Description("assign", {"X": [x]}, {"Out": [out]}, {})
    refusal = UsageError(
        f"The targets need {operator.name!r}, which teachflow cannot put into an inference model.",
        "Loops, branches, tensor arrays and ops of your own stay in Python: save the values with "
        "save_params, and build the network again before load_params.",
    )
    refusal.written_at = operator.source
    raise refusal


def _unused_name(number: int, used: Mapping[str, Variable]) -> str:
    names = (f"save_infer_model/scale_{number}.tmp_{n}" for n in itertools.count())
    return next(name for name in names if name not in used)


def _names(slots: Mapping[str, list[Variable]]) -> Slots:
    return {slot: [variable.name for variable in variables] for slot, variables in slots.items()}


def _var(name: str, like: Variable, persistable: bool) -> dict[str, Any]:
    if name in ("feed", "fetch"):
        raise UsageError(f"Paddle's files reserve the name {name!r}.", "Rename that variable.")
    tensor = {"tensor": {"data_type": like.dtype, "dims": like.shape}, "lod_level": like.lod_level}
    return {
        "name": name,
        "type": {"type": VarType.LOD_TENSOR, "lod_tensor": tensor},
        "persistable": persistable,
        "need_check_feed": like._checks_feed,
    }


def _op(type: str, inputs: Slots, outputs: Slots, attrs: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "type": type,
        "inputs": [{"parameter": slot, "arguments": names} for slot, names in inputs.items()],
        "outputs": [{"parameter": slot, "arguments": names} for slot, names in outputs.items()],
        "attrs": [attributes.encode(name, value) for name, value in attrs.items()],
    }
