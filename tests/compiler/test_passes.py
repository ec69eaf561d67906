import tracemalloc

import numpy as np
import pytest

import teachflow as flow
from teachflow import ops
from teachflow.compiler import fold, fuse, merge, number, prune, rewrite
from teachflow.dialects.paddle import fluid

XS = np.float32([[1, 2], [3, -4]])


def names(program):
    return [node.op.name for node in program.nodes]


def built(f, shape=(None, 2)):
    with flow.Program() as program:
        return program, f(flow.input("x", shape))


def run(program, fetches, x=XS):
    return flow.Executor().run(program, {"x": x}, fetches)


@pytest.mark.parametrize(
    ("name", "f", "left"),
    [
        ("prune", lambda x: [ops.exp(x) + 1, -x][1], ["negative"]),
        ("prune", lambda x: [ops.tap(ops.exp(x), id), -x][1], ["exp", "tap", "negative"]),
        ("prune", lambda x: [ops.normal([2]) * 2, -x][1], ["normal", "negative"]),
        ("prune", lambda x: [ops.dropout(x, training=False), -x][1], ["negative"]),
        ("prune", lambda x: [flow.cond(True, lambda: x, lambda: x + 1), -x][1], ["negative"]),
        ("prune", lambda x: [flow.grad(lambda y: ops.exp(y).sum())(x), -x][1], ["negative"]),
        ("fold", lambda x: x * -ops.transpose(ops.fill([2, 2], 1.0)), ["multiply"]),
        ("fold", lambda x: x * ops.sqrt(ops.fill([2], 1.0) + 3), ["multiply"]),
        ("fold", lambda x: x * ops.sum(ops.fill([999, 999], 1.0)), ["fill", "sum", "multiply"]),
        ("fold", lambda x: x * -flow.Parameter(1.0), ["negative", "multiply"]),
        ("merge", lambda x: ops.exp(x + 1) * ops.exp(x + 1), ["add", "exp", "multiply"]),
        ("merge", lambda x: (x + 1) * (x + 2), ["add", "add", "multiply"]),
        ("merge", lambda x: [-x, -x][1], ["negative", "identity"]),
        ("fuse", lambda x: (y := x + 1) * ops.sigmoid(y), ["fused"]),
        ("fuse", lambda x: (y := x + 1) @ -ops.exp(y), ["add", "fused", "matmul"]),
    ],
)
def test_what_a_pass_leaves(name, f, left):
    program, y = built(f)
    optimized = flow.optimize(program, [y], [name])
    assert names(optimized) == left
    np.testing.assert_array_equal(run(optimized, [y]), run(program, [y]))


def test_fetches_by_name_and_a_fetch_that_was_not_listed():
    program, (inner, y) = built(lambda x: (inner := x + 1, inner * 2))
    optimized = flow.optimize(program, y.name)
    assert run(optimized, y.name)[0].tolist() == [[4, 6], [8, -6]]
    with pytest.raises(flow.TeachflowError, match="fetch_list that you give to optimize"):
        run(optimized, [inner])


def test_a_variable_never_gives_an_earlier_value_for_a_pruned_one():
    x = fluid.data("x", [None, 2])
    kept = fluid.layers.assign(x)
    y = kept * 2
    fluid.layers.assign(x + 1, kept)
    optimized = flow.optimize(fluid.default_main_program(), [y])
    with pytest.raises(flow.TeachflowError, match="not in this"):
        fluid.Executor().run(optimized, {"x": XS}, [kept])


def test_a_rate_can_still_be_set():
    w, sgd = flow.Parameter(0.0), flow.optimizers.SGD(1.0)
    program, _ = built(lambda x: sgd.minimize(w * ops.sum(x)))
    optimized = flow.optimize(program, [])
    run(optimized, [])
    sgd.learning_rate = 0.5
    run(optimized, [])
    assert (w.item(), sgd.steps) == (-3, 2)


@pytest.mark.parametrize("passes", [None, ["fold"], ["fuse"]])
@pytest.mark.parametrize("constant", [False, True])
def test_an_error_names_the_op_and_the_line(passes, constant):
    with flow.Program() as program:
        x = flow.input("x", [None], "int64")
        quotient = (flow.Tensor(3) if constant else x + 1) // 0
        y = quotient * x
    with pytest.raises(flow.TeachflowError, match=r"(?s)^floor_divide: .*Written at.*quotient = "):
        run(flow.optimize(program, [y], passes), [y], [1, 2])


@pytest.mark.parametrize("layout", [np.ascontiguousarray, np.asfortranarray])
def test_a_large_fused_op_gives_the_same_bits(layout):
    row = flow.Parameter(np.arange(301, dtype="float32"))
    program, y = built(lambda x: ops.sum(ops.tanh(x * 3) + ops.exp(x) * row, axis=0), [None, 301])
    x = layout(np.random.default_rng(0).normal(size=(1001, 301)).astype("float32"))
    np.testing.assert_array_equal(run(flow.optimize(program, y), y, x), run(program, y, x))


def test_a_large_fused_op_holds_only_its_result():
    program, y = built(lambda x: ops.sum(ops.exp(x) * (ops.sin(x) + ops.cos(x))), [None])
    optimized, x = flow.optimize(program, y), np.ones(2_000_000, "float32")
    tracemalloc.start()
    run(optimized, y, x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.3 * x.nbytes


def test_a_view_sees_a_fused_op_as_one_with_its_formula(stepper_data):
    program, y = built(lambda x: ops.tanh(x * 2 + 1))
    with flow.record() as recording:
        run(flow.optimize(program, y), y)
    [step] = stepper_data(flow.show(recording).drawing.page())["steps"]
    assert step["name"] == "multiply+add+tanh"
    assert "tanh((x · 2) + 1)" in str(step)


def test_a_test_clone_that_demands_labels_points_to_optimize():
    x, label = fluid.data("x", [None, 2]), fluid.data("label", [None, 1], "int64")
    scores = fluid.layers.dropout(fluid.layers.fc(x, 3, act="softmax"), 0.5)
    fluid.optimizer.SGD(0.1).minimize(fluid.layers.mean(fluid.layers.cross_entropy(scores, label)))
    exe, testing = fluid.Executor(), fluid.default_main_program().clone(for_test=True)
    exe.run(fluid.default_startup_program())
    with pytest.raises(flow.TeachflowError, match=r"teachflow.optimize\(program, fetch_list\)"):
        exe.run(testing, {"x": XS}, [scores])
    wanted = exe.run(testing, {"x": XS, "label": np.int64([[0], [1]])}, [scores])
    got = exe.run(flow.optimize(testing, [scores]), {"x": XS}, [scores])
    np.testing.assert_array_equal(got, wanted)


def test_fluid_sequences_keep_their_lengths():
    y = fluid.layers.tanh(fluid.data("x", [None, 2], lod_level=1) * 2)
    optimized = flow.optimize(fluid.default_main_program(), [y])
    x = fluid.create_lod_tensor(XS, [[1, 1]], fluid.CPUPlace())
    [got] = fluid.Executor().run(optimized, {"x": x}, [y], return_numpy=False)
    assert got.recursive_sequence_lengths() == [[1, 1]]
    np.testing.assert_allclose(np.array(got), np.tanh(XS * 2), rtol=1e-6)


def test_an_optimized_program_is_only_for_running(tmp_path):
    program, y = built(lambda x: -x)
    optimized = flow.optimize(program, y)
    z = fluid.layers.fc(fluid.data("x", [None, 2]), 1)
    (exe := fluid.Executor()).run(fluid.default_startup_program())
    in_fluid = flow.optimize(fluid.default_main_program(), z)
    for refused in [
        lambda: flow.save(optimized, tmp_path / "a.flow"),
        lambda: flow.export_onnx(optimized, tmp_path / "a.onnx", [y]),
        lambda: optimized.clone(for_test=True),
        lambda: fluid.io.save_inference_model(str(tmp_path), ["x"], [z], exe, in_fluid),
        optimized.__enter__,
    ]:
        with pytest.raises(flow.TeachflowError, match="only for running"):
            refused()
    assert list(tmp_path.iterdir()) == []


def squares(program):
    def rule(node):
        if node.op is ops.power and number(node.inputs[1]) == 2:
            return node.inputs[0] * node.inputs[0]

    return rewrite(program, rule)


def test_a_pass_of_ones_own():
    program, y = built(lambda x: x**2 + x**3)
    optimized = flow.optimize(program, y, [squares])
    assert names(optimized) == ["multiply", "power", "add"]
    assert "x**2 + x**3" in optimized.nodes[0].operator.source.text
    assert run(optimized, y)[0].tolist() == [[2, 12], [36, -48]]


def test_a_rule_that_returns_its_node_keeps_it():
    program, y = built(lambda x: ops.exp(-x))
    kept = flow.optimize(program, y, [lambda p: rewrite(p, lambda node: node)])
    assert names(kept) == ["negative", "exp"]


def test_a_pass_that_changes_nodes_leaves_the_original_alone():
    def subtracts(program):
        program.nodes[0].op = ops.subtract
        return program

    program, y = built(lambda x: x + 1)
    assert names(flow.optimize(program, y, [subtracts])) == ["subtract"]
    assert names(program) == ["add"]


@pytest.mark.parametrize(
    ("passes", "words"),
    [
        (["fuze"], "Did you mean 'fuse'"),
        ([3], "There is no pass 3"),
        ("prune", "passes is a list"),
        ([lambda p: None], "returned NoneType"),
        ([lambda p: p.with_nodes(p.nodes[1:])], "'negative_0' is needed before"),
        ([lambda p: p.with_nodes(p.nodes[:1])], "'exp_0' is needed before"),
        ([lambda p: rewrite(p, lambda node: 0)], r"float32\[\?, 2\], but .* int64\[\]"),
    ],
)
def test_wrong_passes(passes, words):
    program, y = built(lambda x: ops.exp(-x))
    with pytest.raises(flow.TeachflowError, match=words):
        flow.optimize(program, y, passes)


def test_wrong_arguments():
    (program, _), (_, other) = built(ops.exp), built(ops.exp)
    for call, words in [
        (lambda: flow.optimize(ops.exp, []), "use jit"),
        (lambda: flow.optimize(program, [XS]), "not a ndarray"),
        (lambda: flow.optimize(program, [other]), "another Program"),
    ]:
        with pytest.raises(flow.TeachflowError, match=words):
            call()


@pytest.mark.parametrize("a_pass", [prune, fold, merge, fuse, squares])
def test_a_pass_called_on_a_plain_program_points_to_optimize(a_pass):
    with pytest.raises(flow.TeachflowError, match=r"passes=.your_pass"):
        a_pass(built(ops.exp)[0])


def test_what_recompute_repeats_is_not_merged():
    w = flow.Parameter(np.eye(2, dtype="float32"))
    layer = flow.recompute(lambda x: ops.tanh(x @ w))
    program, [g] = built(lambda x: flow.gradients(ops.sum(layer(layer(x))), [w]))
    assert names(flow.optimize(program, g, ["merge"])).count("tanh") == 4
