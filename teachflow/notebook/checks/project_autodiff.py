from typing import Any

import numpy as np

from teachflow.notebook.checks._projects import beside, close, needs, try_op, written
from teachflow.notebook.exercises import Mistake, call, exercise, expect, hinting, tr
from teachflow.notebook.projects import autodiff
from teachflow.notebook.projects.autodiff import Tensor


@exercise
def apply(function: Any) -> str:
    written(function)
    tensor = beside(function, "Tensor")

    class Difference:
        def forward(self, *arrays: Any) -> Any:
            if any(isinstance(array, tensor) for array in arrays):
                raise Mistake("`op.forward` works on arrays. Give it the `.data` of each input.")
            if any(isinstance(array, list | tuple) for array in arrays):
                raise Mistake("Give `op.forward` one argument for each array: `forward(*arrays)`.")
            return arrays[0] - sum(arrays[1:])

    op, x, y = Difference(), tensor([5.0, 7.0]), tensor([1.0, 2.0])
    result = call(function, op, x, y)
    if not isinstance(result, tensor):
        raise Mistake("Return a `Tensor` that holds the array, and not the array itself.")
    expect(result.data, [4, 5], otherwise="Give `op.forward` all the inputs, in their order.")
    if result.op is not op:
        raise Mistake("The result must remember its op. That is the second argument of `Tensor`.")
    if len(result.inputs) != 2:
        raise Mistake("The result must remember its inputs, as the third argument of `Tensor`.")
    if result.inputs[0] is not x or result.inputs[1] is not y:
        raise Mistake("Keep the input tensors themselves in `.inputs`, not their arrays or copies.")
    with hinting(ValueError, "values to unpack", "An op may have any number of inputs."):
        expect(function(op, x, y, y).data, [3, 3], otherwise="An op may have any number of inputs.")
    hint = "An input may be a number or an array, as in `x * 2`. Make a `Tensor` of it first."
    with hinting(AttributeError, "data", hint), hinting(TypeError, "memoryview", hint):
        results = [function(op, x, 2), function(op, np.ones(2), x)]
    if not all(isinstance(t, tensor) for result in results for t in result.inputs):
        raise Mistake("`.inputs` must hold tensors only. Keep the ones that you made from numbers.")
    return "Every result now remembers how it was made. Together, the tensors are a graph."


@exercise
def rules(subtract: Any, multiply: Any, divide: Any, relu: Any) -> str:
    written(subtract, multiply, divide, relu)
    x, y = [3.0, -1.0, 2.0], [2.0, 4.0, -5.0]
    try_op(subtract(), autodiff.Subtract(), x, y, hint="If `y` grows by 1, `x - y` falls by 1.")
    try_op(multiply(), autodiff.Multiply(), x, y, hint="Each factor's slope is the other factor.")
    try_op(
        divide(),
        autodiff.Divide(),
        x,
        y,
        hint="The slope of x / y is 1 / y for x, and −x / y² for y.",
        mistakes=[
            (lambda g, out, x, y: [g / y, g * out / y], "A larger `y` gives a smaller ratio.")
        ],
    )
    try_op(
        relu(),
        autodiff.ReLU(),
        [3.0, -1.0, 2.0, 0.5, -2.0, 4.0],
        hint="The slope is 1 where `x` is above 0, and 0 elsewhere.",
        mistakes=[(lambda g, out, x: [np.maximum(g, 0)], "The sign of `x` decides, not of `g`.")],
    )
    return "Each rule knows one op only. The next three stages join them."


@exercise
def topological_order(function: Any) -> str:
    written(function)
    a, b = Tensor(2.0), Tensor(2.0)
    c = a * b
    d = c + a
    e, f = d * c, c - d
    g = e * e + f
    names = dict(zip([a, b, c, d, e, f, g.inputs[0], g], [*"abcdef", "e * e", "g"]))
    for result, needed in [(c, {a, b, c}), (g, set(names))]:
        answer = call(function, result)
        if not isinstance(answer, list) or not all(isinstance(t, Tensor) for t in answer):
            raise Mistake("Return a list of the tensors themselves.")
        listed = tr(
            "Take c = a * b, d = c + a, e = d * c, f = c - d and g = e * e + f. "
            "For {result} you give: {order}.",
            result=names[result],
            order=", ".join(names.get(tensor, "?") for tensor in answer) or tr("nothing"),
        )
        missing, places = needed - set(answer), {t: i for i, t in enumerate(answer)}
        early = [(t, x) for t in answer for x in t.inputs if places.get(x, -1) > places[t]]
        hints = [
            (set(answer) - needed, "Start each call with an empty list and an empty set."),
            (result in missing, "The result itself belongs in the list, at its end."),
            (missing & {a, b}, "The leaves belong in the list too."),
            (missing, "Follow every input, and the inputs of those."),
            (len(places) < len(answer), "A tensor that is used twice must be listed once."),
            (early and answer[0] is result, "The result comes last, after its inputs."),
            (early, "Add a tensor to the list only after you have visited all of its inputs."),
        ]
        for is_wrong, hint in hints:
            if is_wrong:
                raise Mistake(tr("{tried} {hint}", tried=listed, hint=tr(hint)))
    if len(function(c)) != 3:
        raise Mistake("A second call is wrong. Start each with an empty list and an empty set.")
    return "In reverse, this order reaches a tensor only after every op that uses it."


@exercise
def unbroadcast(function: Any) -> str:
    written(function)
    g = np.arange(24.0).reshape(2, 4, 3) ** 2
    cases = [
        (g[0], (4, 3), "If nothing was broadcast, `g` is the answer already."),
        (g[0], (3,), "Sum over the axis that was put in front."),
        (g, (3,), "There may be more than one new axis in front."),
        (g[0], (4, 1), "Sum over the axes of size 1 too, with `keepdims=True`."),
        (g, (1, 4, 1), "There may be more than one axis of size 1."),
        (g, (4, 1), "Remove the new axes first, and then look for sizes of 1."),
        (g[0], (), "The shape of one number is (), so every axis is new."),
        (g[0, 1, 1], (), "If nothing was broadcast, `g` is the answer already."),
    ]
    for given, shape, hint in cases:
        answer, right = call(function, given.copy(), shape), autodiff.unbroadcast(given, shape)
        tried = tr(
            "Try a `g` of shape {g_shape} and an input of shape {shape}.",
            g_shape=given.shape,
            shape=shape,
        )
        mean = right * right.size / given.size
        otherwise = tr("{tried} {hint}", tried=tried, hint=tr(hint))
        expect(answer, right, (mean, "Paths add up. Take the sum."), otherwise=otherwise)
        if np.shape(answer) != shape:
            raise Mistake(
                tr(
                    "{tried} Your numbers are right, but their shape is {shape}. `keepdims=True` "
                    "keeps an axis that you sum over. Use it only for sizes of 1.",
                    tried=tried,
                    shape=np.shape(answer),
                )
            )
    return "An element that was used many times gets the sum of the gradients of its uses."


@exercise
def backward(function: Any) -> str:
    written(function)
    needs(function, 3, topological_order, "topological_order")
    needs(function, 4, unbroadcast, "unbroadcast")

    def gradient(loss: Tensor, of: Tensor) -> Any:
        with (
            hinting(AttributeError, "'backward'", "A leaf has no op. Skip it: its `.op` is None."),
            hinting(TypeError, "NoneType", _START),
            hinting(ValueError, "broadcast", _BROADCAST),
        ):
            function(loss)
        if isinstance(of.grad, Tensor | beside(function, "Tensor")):
            raise Mistake("A `.grad` is an array. Give each rule the `.data` of the tensors.")
        if of.grad is None:
            raise Mistake("A leaf's `.grad` is still None. Store each gradient in its input.")
        return of.grad

    w = Tensor(3.0)
    expect(
        gradient((w - 1) * 5, w),
        5,
        (0, "For (w − 1) × 5, `w.grad` is 0. Start from 1 at the loss, and go in reverse order."),
        (50, "The gradient of the loss with respect to itself is 1, and not the loss."),
        otherwise="For (w − 1) × 5, `w.grad` must be 5. Give each rule its own output's `.grad`.",
    )
    w = Tensor(3.0)
    loss, twice = w * (w + 1), "`w` is used twice in w × (w + 1). Add up the two gradients."
    expect(gradient(loss, w), 7, (3, twice), (4, twice), otherwise=twice)
    again = "A second `backward` gives other gradients. Set each `.grad` to zeros first."
    expect(gradient(loss, w), 7, otherwise=again)

    w, b = Tensor([[1.0, 2.0], [3.0, 4.0]]), Tensor([1.0, -1.0])
    if not close(gradient(autodiff.mean(w * b), b), [1.0, 1.5]):
        raise Mistake(_BROADCAST)
    w, b = Tensor([1.0, 2.0]), Tensor([1.0, -1.0])
    if not close(gradient(autodiff.mean(w * 3 + (w + b)), b), [0.5, 0.5]):
        raise Mistake(
            "`Add` gives one array to both inputs, and `+=` changes it. Start from zeros."
        )
    return "This is reverse-mode automatic differentiation, and it works for any graph of your ops."


_START = (
    "A `.grad` is None when you use it. "
    "Start with zeros for every tensor and 1 for the loss, and go in reverse order."
)
_BROADCAST = "An input was broadcast. Use `unbroadcast` on each gradient before you add it."


@exercise
def numerical_gradient(function: Any) -> str:
    written(function)
    for x in (np.array([1.0, 2.0, 3.0]), np.array([[1.0, 2.0], [3.0, -1.0]])):
        given, step, total = x.copy(), 0.5, x.sum()
        answer = call(function, lambda x: np.sum(x**3) + np.sum(x) ** 2, given, step)
        if not close(given, x):
            raise Mistake("`x` is changed afterwards. Work on a copy, or put each element back.")
        if np.shape(answer) != x.shape:
            raise Mistake(
                tr(
                    "For an `x` of shape {shape} you return the shape {found}. Move one element "
                    "at a time, and keep a slope for each.",
                    shape=x.shape,
                    found=np.shape(answer),
                )
            )
        right = 3 * x**2 + step**2 + 2 * total
        expect(
            answer,
            right,
            (2 * right, "The two points are 2 × `step` apart. Divide by that."),
            (-right, "The sign is wrong. Subtract the value at the lower point."),
            (right + 3 * x * step + step, "Move the element down as well as up."),
            (right - step**2, "Use the argument `step`, and not a number of your own."),
            (0 * x, "Every slope is 0. `up = x` is another name for `x`: use `x.copy()`."),
            otherwise=tr(
                "Try an `x` of shape {shape}. Move one element, and leave all the others as they "
                "were at the start. `np.ndindex(x.shape)` gives the index of each.",
                shape=x.shape,
            ),
        )
    return "It calls `f` twice for each element: too slow for training, but it needs no rules."


@exercise
def array_ops(matmul: Any, mean: Any, reshape: Any) -> str:
    written(matmul, mean, reshape)
    x, y = np.arange(12.0).reshape(2, 2, 3) - 4, np.arange(12.0).reshape(3, 4) % 5
    hint = "`g` is (n, m). Find the products that have the shapes (n, k) and (k, m)."
    try_op(matmul(), autodiff.MatMul(), x[0], y, hint=hint)
    try_op(matmul(), autodiff.MatMul(), x[0, :, :2], y[:2, :2], hint=hint)
    hint = "`.T` reverses all the axes. For a stack of matrices, swap only the last two."
    try_op(matmul(), autodiff.MatMul(), x, y, hint=hint)
    try_op(matmul(), autodiff.MatMul(), x, np.stack([y, -y]), hint=hint)
    try_op(
        mean(),
        autodiff.Mean(),
        x[0],
        hint="Every element has the same effect on the mean.",
        mistakes=[
            (lambda g, out, x: [g + 0 * x], "That is the rule of a sum. A mean also divides."),
            (lambda g, out, x: [g / len(x) + 0 * x], "`len(x)` counts rows. Use `x.size`."),
        ],
    )
    for shape in [(3, 2), (-1,)]:
        hint = "Give `g` the shape of `x`. The elements keep their order."
        try_op(reshape(shape), autodiff.Reshape(shape), x[0], hint=hint)
    return "These eight ops are enough for a neural network."


@exercise
def train_step(function: Any) -> str:
    written(function)
    needs(function, 1, apply, "apply")
    needs(function, 2, rules, "Subtract", "Multiply", "Divide", "ReLU")
    needs(function, 3, topological_order, "topological_order")
    needs(function, 4, unbroadcast, "unbroadcast")
    needs(function, 5, backward, "backward")
    needs(function, 7, array_ops, "MatMul", "Mean", "Reshape")
    tensor = beside(function, "Tensor")
    x, y = np.array([[1.0, 2.0], [3.0, -1.0], [0.0, 1.0]]), np.array([[4.0], [0.0], [-1.0]])
    w, b = tensor([[1.0], [2.0]]), tensor([0.5])
    old_w, old_b, errors = w.data.copy(), b.data.copy(), x @ w.data + b.data - y
    with (
        hinting(
            TypeError, "** or pow", "Your Tensor has no `**`. Multiply the errors by themselves."
        ),
        hinting(TypeError, "NoneType", "`.grad` is None until you call `backward(loss)`."),
    ):
        loss = call(function, w, b, x, y, 0.1)
    if not isinstance(loss, tensor):
        raise Mistake("Return the loss as a Tensor, and not its `.data`.")
    expect(
        loss.data,
        np.mean(errors**2),
        (np.mean(errors), "Square the errors before you take their mean."),
        (errors**2, "The loss is one number: the `mean` of the squared errors."),
        otherwise="Return the loss from before the update. The predictions are `x @ w + b`.",
    )
    for name, now, old, gradient in [
        ("w", w.data, old_w, 2 * x.T @ errors / 3),
        ("b", b.data, old_b, 2 * errors.mean(axis=0)),
    ]:
        expect(
            now,
            old - 0.1 * gradient,
            (
                old,
                tr(
                    "`{name}` has not changed. Assign to `{name}.data`, and not to `{name}`.",
                    name=name,
                ),
            ),
            (old + 0.1 * gradient, tr("`{name}` goes uphill. Subtract the gradient.", name=name)),
            (old - gradient, "Multiply the gradient by the learning rate."),
            otherwise=tr(
                "The new `{name}.data` is the old one, less `rate` times its gradient.", name=name
            ),
        )
    return "Your framework can train a model. Run the next cells to give it real data."
