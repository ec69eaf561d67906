"""Every case of the op table is either refused by name, or gives our answers in onnxruntime."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import teachflow as flow
from teachflow.core.pruning import needed_for
from teachflow.files.onnx.export import RULES
from teachflow.ops.functions import fast_tanh
from teachflow.ops.reductions import broadcast_like
from tests.files.onnx.running import run
from tests.ops.test_table import CASES, inputs_as, listed
from tests.support.cases import Case, floats, integers
from tests.support.refusals import refused

# Their ops have rules, which refuse this use of them.
REFUSED_WITH = {
    "fake_quantize-per_channel": "depends on the input",
    "fake_quantize-straight_through": "beyond 8 bits",
}
KEYS = [
    np.s_[-1], np.s_[::-1], np.s_[:, -9::-1], np.s_[1:, 3:0:-2], np.s_[None, ..., 2, None],
    np.s_[:, 9:], np.s_[0, -2, 1], np.s_[...], np.s_[:-1, None, -9:9],
]  # fmt: skip
EXTRA = [
    *(Case(f"index-{key}", lambda x, key=key: x[key], None, floats(3, 4, 3)) for key in KEYS),
    Case("whole-relu", flow.ops.relu, None, integers(9, 5) - 4),
    Case("fast_tanh-far", fast_tanh, None, np.linspace(-7, 7, 99)),
    Case("any", lambda x: flow.ops.max(x > 1, 1), None, floats(4, 3)),
    Case("no-axes", lambda x: flow.ops.sum(x, ()), None, floats(4, 3)),
    Case("where-bool", lambda x: flow.ops.where(x > 0, x > 1, x < -1), None, floats(4, 3)),
    Case("whole-//", lambda x: [x // 3, x % 3, x // -3, x % -3], None, np.arange(-5, 6)),
    Case("spread", broadcast_like, None, floats(3), floats(4, 3)),
    Case("softmax-gap", lambda x: flow.ops.softmax(x, 0, max_gap=1.0), None, floats(4, 3)),
]


def built(case, declare):
    arrays = inputs_as("float32", case)
    with flow.Program() as program:
        inputs = [flow.input(f"x{i}", declare(x.shape), x.dtype) for i, x in enumerate(arrays)]
        outputs = listed(case.function(*inputs))
    program = program.clone(for_test=True)
    names = [node.op.name for node in needed_for(outputs, program.nodes)]
    return program, {x.name: array for x, array in zip(inputs, arrays)}, outputs, names


def open_batch(shape):
    return (None, *shape[1:]) if shape else ()


@pytest.mark.parametrize("declare", [tuple, open_batch])
@pytest.mark.parametrize("case", CASES + EXTRA, ids=repr)
def test_onnxruntime_gives_our_answers_or_the_op_is_refused(case, declare, tmp_path):
    program, feed, outputs, op_names = built(case, declare)
    path, named = tmp_path / "case.onnx", {f"y{i}": y for i, y in enumerate(outputs)}
    reason = REFUSED_WITH.get(case.name) or next((n for n in op_names if n not in RULES), None)
    if reason:
        with refused(reason, "cannot be exported"):
            flow.export_onnx(program, path, named)
        assert list(tmp_path.iterdir()) == []
        return
    flow.export_onnx(program, path, named)
    for theirs, ours in zip(
        run(path, feed), flow.Executor().run(program, feed, outputs), strict=True
    ):
        assert_allclose(theirs, ours, rtol=1e-5, atol=1e-5, strict=True)


def test_every_rule_is_reached_by_a_case():
    reached = set()
    for case in CASES + EXTRA:
        op_names = set(built(case, tuple)[-1])
        reached |= op_names if op_names <= set(RULES) else set()
    assert set(RULES) - reached == set()
