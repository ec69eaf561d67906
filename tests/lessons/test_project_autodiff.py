"""Wrong answers to the project on automatic differentiation, which `test_hints.py` tries."""

from teachflow.notebook.checks import project_autodiff as check
from tests.lessons.projects import solutions_of
from tests.lessons.test_notebooks import printed_after

changed = solutions_of("project_autodiff")
RULES, ARRAY_OPS = "Subtract Multiply Divide ReLU", "MatMul Mean Reshape"
RESULT = "Tensor(op.forward(*arrays), op, tensors)"
WRAP = "[x if isinstance(x, Tensor) else Tensor(x) for x in inputs]"
VISIT = "            for x in tensor.inputs:\n                visit(x)\n"
APPEND = "            order.append(tensor)\n"
ZEROS = "    for tensor in order:\n        tensor.grad = np.zeros_like(tensor.data)\n"
ADD = "x.grad += unbroadcast(gradient, x.data.shape)"
ADD_OR_START = f"""if x.grad is None:
                    {ADD.replace("+=", "=")}
                else:
                    {ADD}"""
PRODUCTS = "[g @ y.swapaxes(-1, -2), x.swapaxes(-1, -2) @ g]"
UPDATE = "parameter.data = parameter.data - rate * parameter.grad"

WRONG = {
    check.apply: [
        (changed("apply", RESULT, "op.forward(*arrays)"), "not the array itself"),
        (changed("apply", "forward(*arrays)", "forward(*tensors)"), "`.data` of each"),
        (changed("apply", "forward(*arrays)", "forward(arrays)"), "one argument for each"),
        (changed("apply", ", op, tensors)", ")"), "remember its op"),
        (changed("apply", ", op, tensors)", ", op)"), "remember its inputs"),
        (changed("apply", ", op, tensors)", ", op, arrays)"), "tensors themselves"),
        (changed("apply", ", op, tensors)", ", op, inputs)"), "tensors only"),
        (changed("apply", WRAP, "inputs"), "a number or an array"),
        (changed("apply", "(*arrays)", "(arrays[0], arrays[1])"), "any number of inputs"),
    ],
    check.rules: [
        (changed(RULES, "[g, -g]", "[g, g]"), "falls by 1"),
        (changed(RULES, "return x - y", "return y - x"), "`Subtract.forward` gives [-1.0, 5.0"),
        (changed(RULES, "return x * y", "return Tensor(x * y)"), "must return a NumPy array"),
        (changed(RULES, "[g * y, g * x]", "[y, x]"), "upstream gradient"),
        (changed(RULES, "[g * y, g * x]", "[g * x, g * y]"), "wrong order"),
        (changed(RULES, "-g * out / y", "g * out / y"), "smaller ratio"),
        (changed(RULES, "-g * out / y", "-g * x / y"), "−x / y²"),
        (changed(RULES, "np.maximum(x, 0)", "max(x, 0)"), "Use `np.maximum`"),
        (changed(RULES, "[g * (x > 0)]", "[g if x > 0 else 0]"), "Use `np.maximum`"),
        (changed(RULES, "[g * (x > 0)]", "g * (x > 0)"), "must return a list"),
        (changed(RULES, "[g * (x > 0)]", "[g * (g > 0)]"), "sign of `x` decides"),
        (changed(RULES, "return [g * (x > 0)]", "g[x <= 0] = 0; return [g]"), "changes an array"),
    ],
    check.topological_order: [
        (changed("topological_order", VISIT + APPEND, APPEND + VISIT), "comes last"),
        (
            changed(
                "topological_order",
                VISIT + APPEND,
                VISIT.join([APPEND, ""]),
                "return order",
                "return order[::-1]",
            ),
            "only after you have visited",
        ),
        (changed("topological_order", "if tensor not in seen", "if True"), "listed once"),
        (changed("topological_order", "not in seen", "not in seen and tensor.op"), "leaves belong"),
        (changed("topological_order", "return order", "return order[:-1]"), "result itself"),
        (changed("topological_order", "append(tensor)", "append(tensor.data)"), "themselves"),
        (
            changed(
                "topological_order",
                "order(result):",
                "order(result, order=[], seen=set()):",
                "order, seen = [], set()",
                "",
            ),
            "empty list",
        ),
    ],
    check.unbroadcast: [
        (changed("unbroadcast", "while g.ndim", "if g.ndim"), "more than one new axis"),
        (changed("unbroadcast", "g.sum(axis=0)", "g.mean(axis=0)"), "Take the sum"),
        (changed("unbroadcast", "if size == 1", "if False"), "axes of size 1 too"),
        (changed("unbroadcast", ", keepdims=True", ""), "their shape is (4,)"),
    ],
    check.backward: [
        (changed("backward", "reversed(order)", "order"), "reverse order"),
        (changed("backward", "np.ones_like(loss.data)", "loss.data"), "and not the loss"),
        (changed("backward", "if tensor.op is not None", "if True"), "A leaf has no op"),
        (changed("backward", "x.grad +=", "x.grad ="), "used twice"),
        (changed("backward", ZEROS, ""), "None when you use it"),
        (changed("backward", ZEROS, "", ADD, ADD_OR_START), "A second `backward`"),
        (
            changed("backward", "np.zeros_like(tensor.data)", "None", ADD, ADD_OR_START),
            "one array to both inputs",
        ),
        (changed("backward", ADD, "x.grad += gradient"), "Use `unbroadcast`"),
        (changed("backward", ADD, "x.grad = x.grad + gradient"), "Use `unbroadcast`"),
        (changed("backward", "return order", "return ..."), "uses stage 3"),
        (changed("backward", "while g.ndim", "if g.ndim"), "uses stage 4"),
    ],
    check.numerical_gradient: [
        (changed("numerical_gradient", "(2 * step)", "step"), "2 × `step` apart"),
        (changed("numerical_gradient", "f(up) - f(down)", "f(down) - f(up)"), "sign"),
        (changed("numerical_gradient", "f(down)) / (2 * step)", "f(x)) / step"), "down as well"),
        (changed("numerical_gradient", "x.copy(), x.copy()", "x, x"), "`x.copy()`"),
        (changed("numerical_gradient", "x.copy(), x.copy()", "x, x.copy()"), "changed afterwards"),
        (changed("numerical_gradient", "np.ndindex(x.shape)", "range(len(x))"), "shape (2, 2)"),
        (changed("numerical_gradient", "return slopes", "return slopes.sum()"), "a slope for each"),
    ],
    check.array_ops: [
        (changed(ARRAY_OPS, PRODUCTS, "[g @ y, x @ g]"), "Find the products"),
        (changed(ARRAY_OPS, PRODUCTS, "[x.T @ g, g @ y.T]"), "shape of its input"),
        (changed(ARRAY_OPS, PRODUCTS, "[g @ y.T, x.T @ g]"), "swap only the last two"),
        (changed(ARRAY_OPS, "np.full(x.shape, g / x.size)", "g / x.size"), "the shape ()"),
        (changed(ARRAY_OPS, "g / x.size", "g"), "rule of a sum"),
        (changed(ARRAY_OPS, "g / x.size", "g / len(x)"), "counts rows"),
        (changed(ARRAY_OPS, "g / x.size", "1 / x.size"), "upstream gradient"),
        (changed(ARRAY_OPS, "g.reshape(x.shape)", "g.reshape(self.shape)"), "shape of its input"),
        (changed(ARRAY_OPS, "g.reshape(x.shape)", "g.T"), "keep their order"),
    ],
    check.train_step: [
        (changed("train_step", "errors * errors", "errors**2"), "has no `**`"),
        (changed("train_step", "errors * errors", "errors"), "Square the errors"),
        (changed("train_step", "    backward(loss)\n    for", "    for"), "until you call"),
        (changed("train_step", "return loss", "return loss.data"), "as a Tensor"),
        (changed("train_step", UPDATE, "parameter = parameter - parameter.grad"), "not changed"),
        (changed("train_step", "- rate *", "+ rate *"), "uphill"),
        (changed("train_step", "- rate *", "-"), "by the learning rate"),
        (changed("train_step", "in (w, b)", "in [w]"), "`b` has not changed"),
        (changed("train_step", "[g, -g]", "[g, g]"), "uses stage 2"),
        (changed("train_step", "g / x.size", "g"), "uses stage 7"),
    ],
}


def test_a_stage_says_which_earlier_one_is_still_blank():
    code = "def backward(loss):\n    topological_order(loss)\n\nprint(check.backward(backward))"
    assert "uses stage 3, which does not pass yet" in printed_after("project_autodiff", code)
