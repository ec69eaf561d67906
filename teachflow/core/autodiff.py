"""Where do gradients come from? From walking the nodes backwards and applying the chain rule.

Each op's gradient rule turns the gradient of its output into the gradients of its inputs. The
rules are written with ordinary ops, so in a Program this walk appends nodes, and elsewhere it
computes. It can even be differentiated again. Read `plan.py` next.
"""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Sequence
from functools import cache, reduce
from itertools import groupby
from operator import attrgetter

from teachflow.core.errors import UsageError
from teachflow.core.grouping import Operator, operator, within
from teachflow.core.history import History
from teachflow.core.program import Node, current_block, next_serial, outside_blocks
from teachflow.core.tensor import OPS, Tensor
from teachflow_kernels.precision import FLOAT16, FLOAT32

Gradients = Sequence[Tensor | None]
Shares = list[tuple[Tensor, Tensor]]  # inputs, each with its gradient from one use
# From a node, the gradients of its outputs and which inputs want one, to those inputs' gradients.
GradientRule = Callable[[Node, Gradients, Sequence[bool]], Gradients]

MANY_USES = 8  # past so many, the gradient of `x[t]` is a patch: see `ops/patches.py`


def backward(
    nodes: Sequence[Node],
    seeds: Iterable[tuple[Tensor, Tensor]],
    sources: Iterable[Tensor],
    ends: Container[Tensor] = frozenset(),
    as_patches: Container[Tensor] = frozenset(),
    keep_all: bool = False,
) -> dict[Tensor, Tensor]:
    """The gradient of each source and, with `keep_all`, of every tensor on the way to the seeds.

    The `ends` get their gradients, but pass none on to what they were computed from. Nor does a
    parameter's new value: it is a starting point, as it is outside a Program. The gradient of a
    tensor in `as_patches` is left as patches, if it has no other kind of share.
    """
    sources = dict.fromkeys(sources)
    varying = depending_on(list(sources), nodes)
    runs = groupby(nodes, attrgetter("segment"))  # what `recompute` has marked counts as one node
    nodes = [node for join, run in runs for node in (join([*run], sources) if join else run)]
    shares: dict[Tensor, list[Tensor]] = defaultdict(list)  # one for each use of a tensor
    gradients: dict[Tensor, Tensor] = {}
    gradient_operator = cache(_gradient_operator)
    for tensor, seed in seeds:
        shares[tensor].append(seed)

    def add_up(tensor: Tensor) -> Tensor | None:
        if tensor not in shares:
            return None
        total = _total(tensor, shares.pop(tensor), tensor in as_patches)
        if keep_all or tensor in sources:  # any other is freed as soon as it has been passed on
            gradients[tensor] = total
        return total

    def _shares_of_inputs(node: Node, arriving: Gradients, wanted: list[bool]) -> Shares:
        if node.op is OPS["index"] or node.op is OPS["take"]:
            x, *positions = node.inputs
            if x in as_patches or len(shares.get(x, ())) >= MANY_USES:
                return [(x, OPS["patch"](arriving[0], *positions, x, **node.attrs))]
        return _by_rule(node, arriving, wanted)

    with within(phase="backward", operator=None):
        for node in reversed(nodes):
            arriving = [None if y in ends else add_up(y) for y in node.outputs]
            wanted = [x in varying for x in node.inputs]
            if any(wanted) and any(g is not None for g in arriving):
                with within(operator=gradient_operator(node.operator)):
                    for x, share in _shares_of_inputs(node, arriving, wanted):
                        shares[x].append(share)
        for source in sources:
            add_up(source)
    return gradients


def depending_on(sources: list[Tensor], nodes: Sequence[Node]) -> set[Tensor]:
    """The tensors that would move if a source did. No others are worth a gradient."""
    varying = {source for source in sources if not source.stop_gradient}
    for node in nodes:
        passes_on = node.op.gradient is not flat and node.operator.phase != "update"
        if passes_on and not varying.isdisjoint(node.data_inputs):
            varying.update(y for y in node.outputs if is_differentiable(y) and not y.stop_gradient)
    return varying


def is_differentiable(tensor: Tensor) -> bool:
    return tensor.dtype.kind in "fO"  # floats, and lists of tensors


def is_patches(gradient: Tensor, of: Tensor) -> bool:
    return gradient.dtype.kind == "O" and of.dtype.kind == "f"


def _gradient_operator(forward: Operator) -> Operator:
    return Operator(f"{forward.name}_grad", "backward", forward.layer, forward.source, forward)


def _by_rule(node: Node, arriving: Gradients, wanted: list[bool]) -> Shares:
    if node.op.gradient is None:
        raise UsageError(
            f"{node.operator.name} has no gradient, so nothing can be differentiated through it.",
            "Stop the gradient before it, or write it with simpler ops.",
        )
    results = node.op.gradient(node, arriving, wanted)
    taken = {*arriving, *node.inputs, *node.outputs}  # a share gets a name, so it must be new
    shares = []
    for x, share, want in zip(node.inputs, results, wanted):
        if want and share is not None:
            shares.append((x, OPS["identity"](share) if share in taken else share))
            taken.add(share)
    return shares


def _total(tensor: Tensor, shares: list[Tensor], as_patches: bool) -> Tensor:
    """A tensor that was used several times gets the sum of what comes back from each use."""
    if patches := [share for share in shares if is_patches(share, tensor)]:
        with operator("sum"):
            joined = OPS["join_patches"](*patches) if patches[1:] else patches[0]
            shares = [share for share in shares if not is_patches(share, tensor)]
            stays = as_patches and not shares
            shares.append(joined if stays else OPS["add_patches"](joined, tensor))
    total = shares[0]
    if len(shares) > 1:
        for number, share in enumerate(shares, 1):
            _name(share, tensor, f"@GRAD:{number}")
        with operator("sum"):
            total = add_all(shares)
    _name(total, tensor, "@GRAD")
    if tensor.variable is not None and tensor.variable.trainable:
        total.gradient_of = tensor.variable
    return total


def add_all(terms: Sequence[Tensor]) -> Tensor:
    """float16 is added up in float32, since 2,048 + 1 is 2,048 in it."""
    if len(terms) > 2 and all(term.dtype == "float16" for term in terms):
        wide = [OPS["cast"](term, dtype=FLOAT32) for term in terms]
        return OPS["cast"](add_all(wide), dtype=FLOAT16)
    return reduce(OPS["add"], terms)


def _name(gradient: Tensor, of: Tensor, suffix: str) -> None:
    if of.name and gradient.role == "result":
        gradient.name, gradient.is_named = of.name + suffix, True
        gradient.alias = "" if of.label == of.name else of.label + suffix


def seed_gradient(loss: Tensor) -> tuple[Tensor, Tensor]:
    """Where a backward pass starts: the gradient of the loss with respect to itself is 1."""
    with within(phase="backward"):
        return loss, OPS["seed_gradient"](loss)


def nodes_before(tensor: Tensor, since: int = 0) -> list[Node]:
    """The nodes to walk for this tensor's gradient, leaving out those older than `since`."""
    block = current_block()
    if block:
        block.use(tensor)
        return [node for node in block.nodes if node.serial >= since]
    return nodes_in_history([tensor], since)


def nodes_in_history(tensors: list[Tensor], since: int) -> list[Node]:
    found, pending = set(), list(tensors)
    while pending:
        history = pending.pop().history
        if history and history.serial >= since and history not in found:
            found.add(history)
            pending += history.inputs
    return list(map(History.node, sorted(found, key=attrgetter("serial"))))


def comes_from(sources: list[Tensor], since: int, tensor: Tensor) -> bool:
    """Whether an eager result would move if one of the sources did."""
    with outside_blocks():
        return tensor in depending_on(sources, nodes_before(tensor, since))


def now() -> int:
    """A mark for `nodes_before(..., since=mark)`."""
    return next_serial()


def each(*rules: Callable[..., Tensor] | None) -> GradientRule:
    """A gradient rule from one small function for each input: `f(g, out, *inputs, **attrs)`.

    `g` is the gradient of the output `out`. None, or no function, means that nothing flows back.
    """

    def rule(node: Node, arriving: Gradients, wanted: Sequence[bool]) -> Gradients:
        g, out = arriving[0], node.outputs[0]
        return [
            f(g, out, *node.inputs, **node.attrs) if f and want and g is not None else None
            for f, want in zip(rules, wanted)
        ]

    return rule


def flat(node: Node, arriving: Gradients, wanted: Sequence[bool]) -> Gradients:
    """The gradient rule of an op whose output stays put when its input moves a little."""
    return []
