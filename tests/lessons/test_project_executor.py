"""Wrong answers to the project on Programs and passes, which `test_hints.py` tries."""

import nbformat

from lessons.store import execute
from teachflow.notebook.checks import project_executor as check
from tests.lessons.projects import solutions_of
from tests.lessons.test_notebooks import read, verdicts

changed = solutions_of("project_executor")
FOLD, MERGE, BACK = "fold_constants", "merge_repeats", "append_backward"
APPLY = "apply(op, *[tensors[name] for name in inputs])"
VALUES = "values = self.program.constants | feed"
RESULTS = "[values[name] for name in self.program.outputs]"
SAME = "same_op(earlier.op, op)"
MASK = "g = g * (out > 0)"
ONCE = " and uses.count(name) == 1"
USES = "for node in program.nodes for name in node.inputs] + program.outputs"

WRONG = {
    check.trace: [
        (changed("trace", "] = tensor.data", "] = tensor"), "take its `.data`"),
        (changed("trace", "[names[x] for x in tensor.inputs]", "tensor.inputs"), "lists of names"),
        (changed("trace", "[names[result]]", "names[result]"), "lists of names"),
        (changed("trace", "if tensor in names:", "if False:"), "Only a leaf that is not"),
        (changed("trace", "t{position}", "t{len(nodes)}"), "twice"),
        (changed("trace", "Node(tensor.op,", "Node(type(tensor.op),"), "not its class"),
        (changed("trace", "x in tensor.inputs]", "x in tensor.inputs[::-1]]"), "Keep the order"),
        (changed("trace", "Program(list(inputs)", "Program(sorted(inputs)"), "in that order"),
    ],
    check.replay: [
        (changed("replay", "return tensors", "return tensors[output]"), "whole dictionary"),
        (changed("replay", "name: Tensor(array)", "name: array"), "`x` has none"),
        (changed("replay", APPLY, f"Tensor({APPLY}.data)"), "not connected"),
        (changed("replay", APPLY, APPLY.replace("inputs", "inputs[::-1]")), "node's order"),
    ],
    check.executor: [
        (changed("Executor", VALUES, "values = dict(feed)"), "from the constants"),
        (changed("Executor", VALUES, "values = feed"), "new dictionary"),
        (
            changed("Executor", "last_use[name] = number", "last_use.setdefault(name, number)"),
            "last use",
        ),
        (changed("Executor", "in set(inputs)", "in inputs"), "only once"),
        (changed("Executor", " and name not in self.program.outputs", ""), "Never free an output"),
        (changed("Executor", RESULTS, "values[output]"), "list of arrays"),
        (changed("Executor", "del values[name]", "pass"), "too long"),
        (changed("Executor", "in set(inputs)", "in inputs[:1]"), "too long"),
    ],
    check.fold_constants: [
        (changed(FOLD, "dict(program.constants)", "program.constants"), "old Program is changed"),
        (changed(FOLD, "all(name in known", "all(name in program.constants"), "constant too"),
        (changed(FOLD, "all(name in known", "any(name in known"), "only if all"),
        (changed(FOLD, " if name in used", ""), "Remove unused"),
        (changed(FOLD, "+ program.outputs\n    constants", "\n    constants"), "is an output"),
        (changed(FOLD, "constants=constants, nodes", "nodes"), "nothing has defined it"),
        (changed(FOLD, "program._replace(constants=constants, nodes=nodes)", "nodes"), "a Program"),
    ],
    check.merge_repeats: [
        (changed(MERGE, SAME, "True"), "Different ops"),
        (changed(MERGE, SAME, "earlier.op == op"), "Remove the repeat"),
        (changed(MERGE, SAME, "type(earlier.op) is type(op)"), "settings"),
        (changed(MERGE, "earlier.inputs == inputs", "set(earlier.inputs) == set(inputs)"), "order"),
        (changed(MERGE, "nodes=nodes, outputs=outputs", "nodes=nodes"), "Rename the outputs"),
        (changed(MERGE, "earlier in nodes", "earlier in nodes[-1:]"), "every node"),
        (
            changed(
                MERGE, "inputs = [renamed", "old, inputs = inputs, [renamed", "== inputs", "== old"
            ),
            "before you compare",
        ),
    ],
    check.linear_relu: [
        (changed("LinearReLU", "np.maximum(x @ w + b, 0)", "np.maximum(x @ w, 0) + b"), "forward"),
        (changed("LinearReLU", MASK, "pass"), "the mask"),
        (changed("LinearReLU", "(out > 0)", "(out >= 0)"), "the mask"),
        (changed("LinearReLU", "(out > 0)", "(x > 0)"), "rule of ReLU"),
        (changed("LinearReLU", "(out > 0)", "(x @ w + b > 0)"), "computed again"),
        (changed("LinearReLU", MASK, "g *= out > 0"), "changes an array"),
        (changed("LinearReLU", "x.swapaxes(-1, -2)", "x.T"), "may be a stack"),
    ],
    check.fuse: [
        (changed("fuse", " if node.output not in removed", ""), "three nodes with one"),
        (changed("fuse", "Node(LinearReLU(),", "Node(LinearReLU,"), "`LinearReLU()`"),
        (changed("fuse", ONCE, ""), "another reader"),
        (changed("fuse", USES, USES.removesuffix(" + program.outputs")), "a use too"),
        (changed("fuse", USES, USES.replace("node.inputs", "set(node.inputs)")), "two in one"),
        (changed("fuse", "name in makers and ", ""), "no node makes it"),
        (changed("fuse", "(product, MatMul)", "(product, object)"), "must be a MatMul"),
        (changed("fuse", MASK, "pass"), "uses stage 6"),
    ],
    check.append_backward: [
        (changed(BACK, "reversed(program.nodes)", "program.nodes"), "Go backwards"),
        (changed(BACK, "gradients[output], output,", "gradients[output],"), "`g`, `out` and"),
        (changed(BACK, "Item(index)", "Item(0)"), "position of the name"),
        (changed(BACK, "if name in gradients:", "if False:"), "reads twice"),
        (changed(BACK, "[loss] + [gradients", "[gradients"), "the loss, and then"),
        (
            changed(BACK, "for name in wanted]", "for name in program.inputs if name in wanted]"),
            "order of `wanted`",
        ),
        (changed(BACK, "= set(wanted)", "= set(program.inputs)"), "nothing reads"),
        (changed(BACK, "list(program.nodes)", "program.nodes"), "old Program is changed"),
    ],
}


def test_it_trains_on_a_students_own_framework_as_eager_code_does():
    project = read("solutions/28_project_executor.ipynb")
    own = "%%capture\n%run solutions/04_project_autodiff.ipynb"
    project.cells.insert(2, nbformat.v4.new_code_cell(own))
    execute(project)
    assert project.cells[-1].outputs[0].text.count(": True") == 2
    assert [verdict for verdict in verdicts(project) if not verdict.startswith("Correct")] == []
