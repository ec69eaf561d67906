"""`tf.compat.v1`: enough of TensorFlow 1 to build a graph and run it in a Session."""

from teachflow.core.program import open_blocks
from teachflow.core.session import on_reset
from teachflow.dialects.tensorflow._graphs import (
    INITIALIZED,
    Graph,
    Session,
    get_default_graph,
    placeholder,
)
from teachflow.dialects.tensorflow._names import publish


def disable_eager_execution() -> None:
    """From now on, ops go into a default graph."""
    if not open_blocks.get():
        open_blocks.push(Graph())


def enable_eager_execution() -> None:
    open_blocks.set(tuple(block for block in open_blocks.get() if type(block) is not Graph))


def global_variables_initializer() -> object:
    """Something for a Session to run. It changes nothing, since a graph assigns to no variable."""
    return INITIALIZED


on_reset.append(enable_eager_execution)

__all__ = [
    "Graph", "Session", "disable_eager_execution", "enable_eager_execution", "get_default_graph",
    "global_variables_initializer", "placeholder",
]  # fmt: skip
publish(globals())
