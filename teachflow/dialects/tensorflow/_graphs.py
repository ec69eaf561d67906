"""`tf.Graph`, which is a Program of one's own, and the Session that runs parts of it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

from teachflow.core import tensor as core
from teachflow.core.autodiff import depending_on
from teachflow.core.errors import TeachflowError, UsageError, WrongTypeError
from teachflow.core.executor import Compiled
from teachflow.core.program import current_block, outside_blocks
from teachflow.core.pruning import keeping, needed_for
from teachflow.core.variable import Variable
from teachflow.dialects.tensorflow._arrays import to_numpy
from teachflow.dialects.tensorflow._names import missing_attribute
from teachflow.dialects.tensorflow._shapes import TensorShape, TensorSpec
from teachflow.dialects.tensorflow._tensor import is_tensor, unwrap, wrap
from teachflow.dialects.tensorflow._tracing import DIALECT
from teachflow.dialects.tensorflow.errors import InvalidArgumentError, StateError, translated
from teachflow.graphs.nests import leaves, refill
from teachflow.graphs.trace import Trace

_ARITHMETIC = {"add", "subtract", "multiply", "divide", "square"}  # any shapes will do for these


class _AnyTrace(type):
    def __instancecheck__(cls, thing: object) -> bool:
        return isinstance(thing, Trace)  # a concrete function's graph is a tf.Graph too


class Graph(Trace, metaclass=_AnyTrace):
    """Inside `with graph.as_default():`, ops are written down for a Session to run."""

    def __init__(self) -> None:
        with outside_blocks():
            super().__init__(DIALECT)
        self.unshaped: set[core.Tensor] = set()  # placeholders that were given no shape

    @contextmanager
    def as_default(self) -> Iterator[Self]:
        with self:
            yield self

    def write(self, variable: Variable, tensor: core.Tensor) -> None:
        if variable.persistent:
            raise UsageError(
                "In teachflow, a tf.Graph can read variables but not assign to them.",
                "Train with tf.GradientTape, and for a graph use tf.function.",
            )
        super().write(variable, tensor)


def get_default_graph() -> Graph:
    block = current_block()
    if block is None or type(block.root) is not Graph:
        raise StateError(
            "TensorFlow 2 computes at once, so there is no graph here.",
            "Build inside `with graph.as_default():`, or first call "
            "tf.compat.v1.disable_eager_execution().",
        )
    return block.root


def placeholder(dtype: Any, shape: Any = None, name: str | None = None) -> Any:
    """A tensor that each run is fed. With no shape it is a scalar, or any array in arithmetic."""
    graph = get_default_graph()
    spec = TensorSpec([] if shape is None else shape, dtype)._core
    tensor = graph.declare(graph.new_name(name or "Placeholder"), spec)
    if shape is None:
        graph.unshaped.add(tensor)
    return wrap(tensor)


class Session:
    """Runs the part of a Graph that the fetches need."""

    def __init__(self, *, graph: Graph | None = None) -> None:
        self.graph = get_default_graph() if graph is None else graph

    def run(self, fetches: Any, feed_dict: Any = None) -> Any:
        """The values of a tensor, or of a list or dict of them."""
        if not all(is_tensor(x) or x is INITIALIZED for x in leaves(fetches)):
            raise WrongTypeError(f"A Session fetches tensors, not {fetches!r:.60}.")
        with self.graph:  # in which variables are read
            targets = [unwrap(x) for x in leaves(fetches) if x is not INITIALIZED]
        with outside_blocks():
            feed = {
                unwrap(x): self._fed(unwrap(x), value) for x, value in (feed_dict or {}).items()
            }
            unfed_nodes = [n for n in self.graph.nodes if feed.keys().isdisjoint(n.outputs)]
            nodes = needed_for(targets, unfed_nodes)
            used = {*targets, *(x for node in nodes for x in node.inputs)}
            if unfed := [n for n, x in self.graph.inputs.items() if x in used and x not in feed]:
                raise InvalidArgumentError(f"{unfed[0]!r} needs a value.", "Put it in feed_dict.")
            loose = [x for x in self.graph.unshaped if x in feed and feed[x].shape]
            varying = depending_on(loose, nodes)
            if any(n.outputs[0] in varying and n.op.name not in _ARITHMETIC for n in nodes):
                raise UsageError(
                    f"{loose[0].name!r} needs a shape, since more than arithmetic is done with it.",
                    "Give the placeholder one, with None for any size: shape=[None, 3].",
                )
            part = keeping(self.graph, nodes)
            part.tensors.update(feed)
            try:
                arrays = iter(Compiled(part, targets, list(feed)).run(list(feed.values())))
            except TeachflowError as error:
                raise translated(error) from None
        values = [None if x is INITIALIZED else to_numpy(next(arrays)) for x in leaves(fetches)]
        return refill(fetches, values)

    def _fed(self, tensor: core.Tensor, value: Any) -> Any:
        if tensor not in self.graph.tensors or tensor.variable is not None:
            raise UsageError("feed_dict takes the placeholders and results of the Session's graph.")
        array = unwrap(value, tensor.dtype).array
        if tensor not in self.graph.unshaped:
            TensorShape(tensor.shape).assert_is_compatible_with(array.shape)
        return array

    def close(self) -> None:
        """It holds nothing."""

    def __enter__(self) -> Self:
        self.graph.__enter__()
        return self

    def __exit__(self, *exception: object) -> None:
        self.graph.__exit__()

    def __getattr__(self, name: str) -> Any:
        raise missing_attribute(self, "Session", name)


INITIALIZED = object()  # what initializes the variables: each has its value from the start
