"""Wrong answers to the exercises of the lesson on the compiler."""

import teachflow as flow
from teachflow import ops
from teachflow.compiler import number, rewrite
from teachflow.notebook.checks import compiler as check


def with_rule(rule):
    return lambda program: rewrite(program, rule)


def one_on_the_right(node):
    if node.op is ops.multiply and number(node.inputs[1]) == 1:
        return node.inputs[0]


def one_in_any_op(node):
    if 1 in map(number, node.inputs):
        return next(x for x in node.inputs if number(x) is None)


def any_negative(node):
    return node.inputs[0] if node.op is ops.negative else None


def any_two_negatives(program):
    seen = []

    def rule(node):
        if node.op is ops.negative:
            seen.append(node.inputs[0])
            return seen[0] if len(seen) == 2 else None

    return rewrite(program, rule)


WRONG = {
    check.ops_left: [
        (9, "as written"),
        (8, "two ops"),
        (7, "after pruning"),
        (6, "two `tanh`"),
        (3, "stays"),
    ],
    check.times_one: [
        (lambda program: program, "`x * 1` is still there"),
        (lambda program: None, "End it with `return`"),
        (one_on_the_right, "Put your rule inside"),
        (with_rule(lambda node: node.inputs[0] if node.inputs[1] == 1 else None), "`number"),
        (with_rule(lambda node: node.inputs[0] if number(node.inputs[1]) else None), "one input"),
        (with_rule(one_on_the_right), "either input"),
        (with_rule(one_in_any_op), "`x + 1` is 4. After your pass it is 3"),
    ],
    check.double_negative: [
        (lambda program: program, "is still there"),
        (any_two_negatives, "`-exp(-x)` is"),
        (with_rule(any_negative), "`-x` is -3. After your pass it is 3"),
    ],
}


def test_the_count_of_the_first_exercise():
    with flow.Program() as program:
        x = flow.input("x", [None])
        ops.sqrt(x * x)
        y = ops.tanh(x + 1) * ops.exp(1.0) - ops.tanh(x + 1)
    pruned = flow.optimize(program, y, ["prune"])
    assert (len(program.nodes), len(pruned.nodes)) == (9, 7)
    left = flow.optimize(program, y, ["prune", "fold", "merge"])
    assert check.ops_left(len(left.nodes)).outcome == "Correct"
