import numpy as np
from numpy.testing import assert_array_equal

import teachflow as flow
from teachflow import ops
from teachflow.core.program import current_block
from teachflow.core.pruning import needed_for
from tests.support.refusals import refused


def test_building_appends_nodes_and_computes_nothing():
    seen = []
    with flow.Program() as program:
        y = ops.tap(flow.input("x", [-1, 3]) * 2, seen.append)
    assert [node.op.name for node in program.nodes] == ["multiply", "tap"]
    assert (y.shape, y.dtype, seen) == ((None, 3), np.float32, [])
    assert "tap_0 = tap(multiply_0)" in repr(program)


def test_a_node_remembers_the_line_that_made_it():
    with flow.Program() as program:
        ops.mean(flow.input("x", [3]))
    source = program.nodes[0].operator.source
    assert (source.filename, source.text) == (__file__, 'ops.mean(flow.input("x", [3]))')


def test_an_error_while_building_closes_the_program_and_adds_no_node():
    with refused("[2, 3]", "[4]", "Fix:"), flow.Program() as program:
        flow.input("a", [2, 3]) + flow.input("b", [4])
    assert current_block() is None
    assert program.nodes == []


def test_a_tensor_in_a_program_has_no_value():
    with flow.Program():
        x = flow.input("x", [1])
    for peek in (bool, float, np.asarray, lambda x: x + 1):
        with refused("part of a Program", "fetch_list"):
            peek(x)


def test_a_tensor_of_another_program_is_refused():
    with flow.Program():
        x = flow.input("x", [1])
    with refused("another Program"), flow.Program():
        x + 1


def test_inputs_are_checked_when_declared():
    with refused("needs a Program"):
        flow.input("x", [1])
    with flow.Program():
        assert flow.input("x", [None, 1]) is flow.input("x", [-1, 1])
        with refused("already has an input 'x'", "reset()"):
            flow.input("x", [None, 2])
        with refused("no shape"):
            flow.input("y", 3)
        with refused("no dtype"):
            flow.input("y", [3], "float33")


def test_a_test_clone_shares_parameters_and_never_trains():
    with flow.Program() as program:
        w = flow.Parameter([3.0])
        loss = ops.sum(w * w)
        flow.optimizers.SGD(0.25).minimize(loss)
    tester, executor = program.clone(for_test=True), flow.Executor()
    order = [tester, tester, program, tester, program.clone(), tester]
    losses = [executor.run(p, fetch_list=[loss])[0] for p in order]
    assert_array_equal(losses, [9, 9, 9, 2.25, 2.25, 0.5625])


def test_a_clone_grows_apart_from_its_original():
    with flow.Program() as program:
        x = flow.input("x", [1])
    with program.clone() as twin:
        x + flow.input("extra", [1])
    assert (len(program.nodes), list(program.inputs)) == (0, ["x"])
    assert (len(twin.nodes), list(twin.inputs)) == (1, ["x", "extra"])


def test_needed_for_keeps_only_what_a_target_depends_on():
    with flow.Program() as program:
        x = flow.input("x", [1])
        wanted, _ = ops.exp(ops.sin(x)), ops.cos(x)
    assert [node.op.name for node in needed_for([wanted], program.nodes)] == ["sin", "exp"]
