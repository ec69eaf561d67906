"""`model.summary()`, drawn by the library that Keras uses."""

import io
import math
import shutil
from collections.abc import Iterator
from typing import Any

from teachflow.dialects.tensorflow.keras._shapes import shapes_of
from teachflow.dialects.tensorflow.keras._symbolic import alone
from teachflow.graphs.nests import leaves


def summary(
    model: Any,
    line_length: int | None = None,
    positions: Any = None,
    print_fn: Any = None,
    expand_nested: bool = False,
    show_trainable: bool = False,
) -> None:
    """Print a table of the layers, with their shapes and their numbers of weights."""
    from rich.console import Console  # which is slow to import
    from rich.table import Column, Table
    from rich.text import Text

    nodes = model._network.nodes if model._network else []
    layers = {node.layer for node in nodes}
    read = [id(x._node) for node in nodes for x in node.inputs]
    is_row = len(set(read)) == len(read) == len(layers) and len(leaves(nodes and model.outputs)) < 2
    is_row |= type(model).__name__ == "Sequential"
    columns: dict[str, Any] = {"Layer (type)": "left", "Output Shape": "left", "Param #": "right"}
    columns |= {} if is_row else {"Connected to": "left"}
    widest, ends = (88, [0.45, 0.8, 1]) if is_row else (108, [0.3, 0.56, 0.74, 1])
    ends = positions or ends
    if show_trainable:
        columns["Trainable"], widest, ends = "center", widest + 12, [0.9 * x for x in ends] + [1]
    width = line_length or min(widest, shutil.get_terminal_size().columns - 4)
    edges = [0, *(int(end * width) for end in ends)]
    sized = zip(columns.items(), edges, edges[1:])
    heads = [Column(name, justify=side, width=b - a) for (name, side), a, b in sized]
    table = Table(*heads, width=width, show_lines=True)
    for row in _rows(model, set(nodes), expand_nested):
        table.add_row(*(Text(row[name]) for name in columns))
    groups = {"Trainable": model.trainable_weights, "Non-trainable": model.non_trainable_weights}
    if model.optimizer and model.optimizer.built:
        groups["Optimizer"] = model.optimizer.variables
    groups = {"Total": [weight for group in groups.values() for weight in group]} | groups
    Console(file=(text := io.StringIO()), width=width, force_jupyter=False).print(table)
    totals = "".join(f" {name} params: {_size(group)}\n" for name, group in groups.items())
    whole = f'Model: "{model.name}"\n{text.getvalue()}{totals}'
    print_fn(whole) if print_fn else print(whole, end="")


def _rows(model: Any, own: set[Any], nested: bool, depth: int = 0) -> Iterator[dict[str, str]]:
    for layer in model._parts():
        nodes = layer._record.nodes
        shapes = shapes_of(nodes[-1].outputs) if nodes else (layer._record.shapes or "??")[1]
        shapes = alone(shapes) if isinstance(shapes, list) else shapes
        sources = [_place(x) for node in nodes if node in own for x in node.inputs]
        yield {
            "Layer (type)": f"{'   ' * depth + '└ ' * bool(depth)}{layer.name} ({layer._kind})",
            "Output Shape": str(shapes).replace(",)", ")").replace("'", ""),
            "Param #": f"{layer.count_params():,}" if layer.built else "0 (unbuilt)",
            "Connected to": ", ".join(sources) or "-",
            "Trainable": "NY"[layer.trainable] if layer.weights else "-",
        }
        if nested and hasattr(layer, "_parts"):
            yield from _rows(layer, own, nested, depth + 1)


def _place(x: Any) -> str:
    layer = x._node.layer
    return f"{layer.name}[{layer._record.nodes.index(x._node)}][{x._number}]"


def _size(weights: list[Any]) -> str:
    counts = [math.prod(weight.shape) for weight in weights]
    size = sum(count * weight.dtype.size for count, weight in zip(counts, weights))
    power = min(max(size.bit_length() - 1, 0) // 10, 3)
    return f"{sum(counts):,} ({size / 1024**power:.2f} {['B', 'KB', 'MB', 'GB'][power]})"
