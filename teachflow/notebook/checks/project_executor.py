import re
import weakref
from types import SimpleNamespace
from typing import Any

import numpy as np

from teachflow.notebook.checks._projects import beside, close, needs, try_op, written
from teachflow.notebook.exercises import Mistake, call, exercise, tr
from teachflow.notebook.projects import autodiff

_FEED = {
    "x": np.array([[1.0, -2.0], [3.0, 0.5]]),
    "w": np.array([[2.0, -1.0], [0.25, 4.0]]),
    "b": np.array([-1.0, 3.0]),
}
_CONSTANTS = {"two": np.array(2.0), "three": np.array(3.0)}
_LAYER = "p = MatMul(x, w); s = Add(p, b); h = ReLU(s)"


def _program(answer: Any, text: str, outputs: str = "") -> Any:
    """A Program of the student's classes. By default its output is that of its last node."""
    nodes = []
    for output, kind, arguments in re.findall(r"(\w+) = (\w+)\((.*?)\)", text):
        inputs = arguments.split(", ")
        if kind == "Reshape":
            op = autodiff.Reshape((int(inputs.pop()), -1))
        elif kind in ("Add", "MatMul", "ReLU"):  # the fusion pass asks for these classes
            op = beside(answer, kind)()
        else:
            op = getattr(autodiff, kind)()
        nodes.append(beside(answer, "Node")(op, inputs, output))
    constants = {name: value for name, value in _CONSTANTS.items() if name in text}
    results = outputs.split() or [nodes[-1].output]
    return beside(answer, "Program")(list(_FEED), constants, nodes, results)


def _feed() -> dict[str, Any]:
    return {name: array.copy() for name, array in _FEED.items()}


def _run(program: Any, tried: str = "") -> list[Any]:
    """The outputs for `_FEED`. It says what is wrong with a Program that cannot run."""
    if not hasattr(program, "nodes"):
        raise Mistake(tr("Return a Program, and not a {name}.", name=type(program).__name__))
    if list(program.inputs) != list(_FEED):
        raise Mistake(tr("The inputs must be the names {feed}, in that order.", feed=list(_FEED)))
    if not all(isinstance(v, np.ndarray | np.number | float) for v in program.constants.values()):
        raise Mistake("The value of a constant must be an array. For a tensor, take its `.data`.")
    values = _feed()

    def define(name: str, value: Any) -> None:
        if name in values:
            raise Mistake(tr("{tried}Your Program defines `{name}` twice.", tried=tried, name=name))
        values[name] = value

    def read(names: Any) -> list[Any]:
        if not isinstance(names, list | tuple) or not all(isinstance(n, str) for n in names):
            raise Mistake("A node's `inputs` and a Program's `outputs` are lists of names.")
        if unknown := [name for name in names if name not in values]:
            raise Mistake(
                tr(
                    "{tried}Your Program reads `{unknown}`, but nothing has defined it.",
                    tried=tried,
                    unknown=unknown[0],
                )
            )
        return [values[name] for name in names]

    for name, value in program.constants.items():
        define(name, np.asarray(value))
    for op, inputs, output in program.nodes:
        if isinstance(op, type):
            raise Mistake(
                tr("A node holds an op, and not its class. Write `{name}()`.", name=op.__name__)
            )
        arrays = read(inputs)
        try:
            result = op.forward(*arrays)
        except (TypeError, ValueError, IndexError, AttributeError) as error:
            node = f"{output} = {type(op).__name__}({', '.join(inputs)})"
            raise Mistake(
                tr("{tried}Your node `{node}` fails: {error}", tried=tried, node=node, error=error)
            ) from None
        define(output, result)
    return read(program.outputs)


def _tried(hint: str, text: str, program: Any) -> str:
    return tr(
        "{hint} The check tried `{text}`, with the outputs {outputs}.",
        hint=tr(hint),
        text=text,
        outputs=program.outputs,
    )


def _agree(results: Any, right: Any) -> bool:
    return len(results) == len(right) and all(map(close, results, right))


def _rewritten(function: Any, program: Any, *arguments: Any) -> Any:
    before = repr(program)
    new = call(function, program, *arguments)
    if repr(program) != before:
        raise Mistake("The old Program is changed. Copy a list or a dictionary before you edit it.")
    return new


def _try_pass(function: Any, text: str, outputs: str, count: int, hint: str) -> Any:
    """The pass must keep the results, and leave `count` nodes."""
    program = _program(function, text, outputs)
    new = _rewritten(function, program)
    tried = _tried(hint, text, program) + "\n"
    if not _agree(_run(new, tried), _run(program)):
        raise Mistake(tr("{tried}Your Program gives other results.", tried=tried))
    if len(new.nodes) != count:
        raise Mistake(
            tr(
                "{tried}The number of nodes must be {count}, and yours is {found}.",
                tried=tried,
                count=count,
                found=len(new.nodes),
            )
        )
    return new


@exercise
def trace(function: Any) -> str:
    written(function)
    tensor, apply = beside(function, "Tensor"), beside(function, "apply")

    def compute(x: Any, w: Any, b: Any) -> Any:
        shared = w @ x - 2
        return apply(autodiff.Reshape((4,)), shared * shared + b / 3 + shared)

    examples = {name: tensor(array + 1) for name, array in _FEED.items()}
    program = call(function, compute(**examples), examples)
    right = compute(**{name: tensor(array) for name, array in _FEED.items()})
    results = _run(program)
    if len(program.constants) > 2:
        raise Mistake("Only a leaf that is not in `inputs` becomes a constant.")
    if len(program.nodes) != 7:
        raise Mistake(
            tr(
                "A graph of 7 ops gives {count} nodes. Make one for each op.",
                count=len(program.nodes),
            )
        )
    if not _agree(results, [right.data]):
        raise Mistake(
            "On a new feed, your Program gives another result than the code that was traced. "
            "Keep the order of each op's inputs, and make the name of `result` the only output."
        )
    return "The Program holds no number of the batch that it was traced on."


@exercise
def replay(function: Any) -> str:
    written(function)
    program = _program(function, "a = Subtract(x, two); c = Multiply(a, x); d = MatMul(c, w)")
    tensors = _rewritten(function, program, feed := _feed())
    if list(feed) != list(_FEED) or not all(type(v) is np.ndarray for v in feed.values()):
        raise Mistake("The caller's feed is changed. Keep the tensors in a new dictionary.")
    if not isinstance(tensors, dict):
        raise Mistake("Return the whole dictionary, from names to tensors.")
    for name in ("x", "w", "two", "a", "c", "d"):
        if not isinstance(tensors.get(name), beside(function, "Tensor")):
            raise Mistake(tr("Every name must have a Tensor, and `{name}` has none.", name=name))
    if not _agree([tensors["d"].data], _run(program)):
        raise Mistake("The result is wrong. Give each op its inputs in the node's order.")
    if any(list(tensors[n.output].inputs) != [tensors[x] for x in n.inputs] for n in program.nodes):
        raise Mistake("The tensors are not connected. Call `apply` on those in your dictionary.")
    return "A Program and an eager graph hold the same computation, and you can convert both ways."


def _held_at_each_node(kind: Any) -> list[str]:
    """The results that are still in memory when each node starts. A weak reference keeps none."""
    results: dict[str, Any] = {}
    held: list[str] = []

    def watched(node: Any) -> Any:
        def forward(*arrays: Any) -> Any:
            held.append("".join(name for name, result in results.items() if result() is not None))
            out = node.op.forward(*arrays)
            results[node.output] = weakref.ref(out)
            return out

        return node._replace(op=SimpleNamespace(forward=forward))

    text = "p = ReLU(x); q = ReLU(p); r = ReLU(q); s = Add(r, p); t = ReLU(s); u = ReLU(t)"
    program = _program(kind, text)
    kind(program._replace(nodes=[watched(node) for node in program.nodes])).run(_feed())
    return held


@exercise
def executor(kind: Any) -> str:
    written(kind)
    cases = [
        ("a = Subtract(x, w); c = MatMul(a, b)", "c", "Run the nodes in order, on the feed."),
        ("a = Add(x, two)", "a", "Start each run from the constants and the feed."),
        ("a = ReLU(x); c = ReLU(a); d = Add(c, a)", "d", "Free a value after its last use."),
        ("a = ReLU(x); c = Add(a, a)", "c", "A node may read a name twice. Delete it only once."),
        ("a = ReLU(x); c = Add(a, w)", "c a", "Never free an output, and return them in order."),
    ]
    for text, outputs, hint in cases:
        program = _program(kind, text, outputs)
        tried = _tried(hint, text, program)
        right, before, made = _run(program), repr(program), kind(program)
        for feed in ({name: -array for name, array in _FEED.items()}, _feed()):
            try:
                results = call(made.run, feed)
            except KeyError as error:
                raise Mistake(
                    tr("{tried} `run` does not find {error}.", tried=tried, error=error)
                ) from None
            if list(feed) != list(_FEED) or repr(program) != before:
                raise Mistake("The feed or the Program is changed. Work in a new dictionary.")
        if not isinstance(results, list) or not all(type(r) is np.ndarray for r in results):
            raise Mistake("`run` must return a list of arrays, even if there is only one output.")
        if not _agree(results, right):
            raise Mistake(tr("{tried} The second run gives wrong results.", tried=tried))
    if _held_at_each_node(kind) != ["", "p", "pq", "pr", "s", "t"]:
        raise Mistake(
            "The results are right, but values stay in memory too long. After each node, delete "
            "every input for which that node was the last use."
        )
    return "Each value is freed as soon as its last reader has run."


@exercise
def fold_constants(function: Any) -> str:
    written(function)
    chain = "a = Subtract(two, three); c = Multiply(a, two); d = Multiply(x, c)"
    cases = [
        ("a = Add(x, two)", "", 1, "Fold a node only if all of its inputs are constants."),
        ("a = Divide(two, three); c = Add(x, a)", "", 1, "Turn the result into a constant."),
        ("a = Add(two, three); c = ReLU(x)", "c a", 1, "Keep a constant that is an output."),
        (chain, "", 1, "A folded result is a constant too, so its readers may be folded."),
    ]
    try:
        for case in cases:
            new = _try_pass(function, *case)
    except KeyError as error:
        raise Mistake(
            tr("{name} has no value yet. {hint}", name=error, hint=tr(cases[0][-1]))
        ) from None
    if len(new.constants) != 1:
        raise Mistake(
            tr(
                "`{chain}` leaves the constants {constants}. Remove unused ones.",
                chain=chain,
                constants=list(new.constants),
            )
        )
    return "Those nodes now run once, and not in every step."


@exercise
def merge_repeats(function: Any) -> str:
    written(function)
    twice = "a = Add(x, w); c = Add(x, w)"
    cases = [
        ("a = Add(x, w); c = Multiply(x, w)", "a c", 2, "Different ops have different results."),
        ("a = Subtract(x, w); c = Subtract(w, x)", "a c", 2, "The order of the inputs matters."),
        ("a = Reshape(x, 1); c = Reshape(x, 4)", "a c", 2, "Compare settings too: use `same_op`."),
        (f"{twice}; d = Multiply(a, c)", "", 2, "Remove the repeat, and rename it in its readers."),
        (twice, "c a", 1, "Rename the outputs of the Program too."),
        ("a = ReLU(x); c = ReLU(w); d = ReLU(x)", "a c d", 2, "Compare with every node you kept."),
        (f"{twice}; d = ReLU(a); e = ReLU(c)", "d e", 2, "Rename the inputs before you compare."),
    ]
    for case in cases:
        _try_pass(function, *case)
    return "One merge can make the next one possible, and a single loop finds them all."


class _LinearReLU:
    def forward(self, x: Any, w: Any, b: Any) -> Any:
        return np.maximum(x @ w + b, 0)

    def backward(self, g: Any, out: Any, x: Any, w: Any, b: Any) -> list[Any]:
        return _linear_gradients(g * (out > 0), x, w, b)


def _linear_gradients(g: Any, x: Any, w: Any, b: Any) -> list[Any]:
    gradients = [*autodiff.MatMul().backward(g, g, x, w), g]
    return [autodiff.unbroadcast(dx, of.shape) for dx, of in zip(gradients, (x, w, b))]


@exercise
def linear_relu(kind: Any) -> str:
    written(kind)
    x, w, b = _FEED.values()
    unmasked = (
        lambda g, out, *inputs: _linear_gradients(g, *inputs),
        "No gradient passes where the output is 0. Multiply `g` by the mask `out > 0`.",
    )
    hint = "Apply the rule of ReLU to `g`, and give its result to the rules of Add and MatMul."
    try_op(kind(), _LinearReLU(), -x, w, b, hint=hint, mistakes=[unmasked])
    stack = np.stack([x, -x, x + 1])
    try_op(kind(), _LinearReLU(), stack, w, b, hint="`x` may be a stack. Use `swapaxes(-1, -2)`.")
    g, out = np.ones((2, 2)), _LinearReLU().forward(x, w, b)
    if not _agree(kind().backward(g, out, x, w, b + 100), kind().backward(g, out, x, w, b)):
        raise Mistake("The gradients are right, but the sum is computed again. Use `out`.")
    return "The backward pass needs neither the product nor the sum."


@exercise
def fuse(function: Any) -> str:
    written(function)
    needs(function, 6, linear_relu, "LinearReLU")
    second = "q = MatMul(h, w); t = Add(q, b); k = ReLU(t)"
    late_bias = "p = MatMul(x, w); c = Multiply(b, two); s = Add(p, c); h = ReLU(s)"
    cases = [
        (_LAYER, "", 1, "Replace the three nodes with one, which reads `x`, `w` and `b`."),
        (f"{_LAYER}; {second}", "", 2, "Fuse every layer, and not only the first."),
        (late_bias, "", 2, "The nodes may be apart. Put the fused one where the ReLU was."),
        (_LAYER.replace("Add", "Subtract"), "", 3, "The middle op must be an Add."),
        (_LAYER.replace("MatMul", "Multiply"), "", 3, "The first op must be a MatMul."),
        (_LAYER.replace("ReLU", "Mean"), "", 3, "The last op must be a ReLU."),
        (f"{_LAYER}; k = Add(h, p)", "", 4, "Do not fuse if the product has another reader."),
        (f"{_LAYER}; k = Add(h, s)", "", 4, "Do not fuse if the sum has another reader."),
        (_LAYER.replace("p, b", "p, p"), "", 3, "Count every use, even two in one node."),
        (_LAYER, "h s", 3, "Being an output of the Program is a use too."),
    ]
    for case in cases:
        _try_pass(function, *case)
    try:
        _try_pass(function, "h = ReLU(x); s = Add(x, b); k = ReLU(s)", "h k", 3, "Keep the nodes.")
    except KeyError as error:
        raise Mistake(
            tr("{error} is an input, so no node makes it. Test for that first.", error=error)
        ) from None
    return "It fuses only where no other node can notice."


@exercise
def append_backward(function: Any) -> str:
    written(function)
    cases = [
        ("a = Multiply(w, x)", "w", "Go backwards. `Backward` reads `g`, `out` and the inputs."),
        ("a = MatMul(x, w)", "w", "Give `Item` the position of the name among the node's inputs."),
        (_LAYER, "b w", "Return the gradients in the order of `wanted`."),
        ("a = Multiply(w, w)", "w", "Add up the gradients of a name that a node reads twice."),
        ("a = ReLU(w); c = Multiply(a, x); d = Add(c, a)", "w", "Add up all the paths to a name."),
        ("a = Divide(x, two); c = MatMul(a, w)", "w", "`a` does not depend on `w`: skip its node."),
    ]
    for text, names, hint in cases:
        program = _program(function, text)
        program = _program(function, f"{text}; loss = Mean({program.outputs[0]})")
        wanted = names.split()
        tried = tr(
            "{hint} The check tried `{text}` and then a Mean, with wanted = {wanted}.",
            hint=tr(hint),
            text=text,
            wanted=wanted,
        )
        tried += "\n"
        try:
            new = _rewritten(function, program, list(wanted))
        except KeyError as error:
            raise Mistake(
                tr("{tried}Your function does not find {error}.", tried=tried, error=error)
            ) from None
        tensors = {name: autodiff.Tensor(a) for name, a in (_FEED | _CONSTANTS).items()}
        for op, inputs, output in program.nodes:
            tensors[output] = autodiff.apply(op, *[tensors[name] for name in inputs])
        autodiff.backward(tensors["loss"])
        results = _run(new, tried)
        if len(results) != 1 + len(wanted) or not close(results[0], tensors["loss"].data):
            raise Mistake("The outputs are the loss, and then a gradient for each wanted name.")
        if not _agree(results[1:], [tensors[name].grad for name in wanted]):
            raise Mistake(tr("{tried}Your gradients differ from those of `backward`.", tried=tried))
    used = {name for node in new.nodes for name in node.inputs} | set(new.outputs)
    if unused := [node.output for node in new.nodes if node.output not in used]:
        raise Mistake(
            tr(
                "The gradients are right, but nothing reads {unused}. Add nodes only for the "
                "names that are wanted, or are computed from a wanted one.",
                unused=unused,
            )
        )
    return "The Executor can now run a backward pass, and free its values like any others."
