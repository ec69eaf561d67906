"""Where Keras puts each weight in an HDF5 file, in its present layout and in the older one."""

import io
import json
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import count, takewhile
from pathlib import Path
from typing import Any

import numpy as np

from teachflow.dialects.surface import note_quirk
from teachflow.dialects.tensorflow.keras._settings import (
    snake_case,
)
from teachflow.dialects.tensorflow.keras.optimizers import Optimizer
from teachflow.files import hdf5
from teachflow.files.reading import FileError, quoted
from teachflow.nn.state import load_values
from teachflow.nn.tree import Tree

VERSION = "3.16.0"


def weights_file(model: Any) -> bytes:
    with hdf5.opened(buffer := io.BytesIO(), "w") as file:
        for place, part in _places(model):
            group = file.create_group(f"{place}vars")
            group.attrs["name"] = _name_of(part)
            for number, cell in enumerate(_cells(part, model)):
                group[str(number)] = cell.numpy()
            if (idf := vars(part).get("idf_weights")) is not None:
                group["idf_weights"] = file[f"{place}_lookup_layer/vars/idf_weights"] = idf
    return buffer.getvalue()


def older_file(model: Any, config: Any = None) -> bytes:
    with hdf5.opened(buffer := io.BytesIO(), "w") as file:
        root = file.create_group("model_weights") if config else file
        root.attrs["layer_names"] = [layer.name for layer in model.layers]
        file.attrs["keras_version"] = root.attrs["keras_version"] = VERSION
        groups = [(root.create_group(name), cells) for name, cells in _by_layer(model)]
        if config:
            for first in config["config"].get("layers", [])[:1]:
                del first["module"]  # or Keras would leave a Sequential unbuilt
            file.attrs["model_config"] = json.dumps(config)
        if config and (compiled := dict(config["compile_config"])):
            compiled["optimizer_config"] = compiled.pop("optimizer")
            file.attrs["training_config"] = json.dumps(compiled)
            groups.append((file.create_group("optimizer_weights"), _cells(model.optimizer, model)))
        for group, cells in groups:
            group.attrs["weight_names"] = [str(number) for number in range(len(cells))]
            for number, cell in enumerate(cells):
                group[str(number)] = cell.numpy()
    return buffer.getvalue()


def _places(thing: Any, place: str = "", seen: Any = None) -> Iterator[tuple[str, Any]]:
    """Each layer and optimizer, with the folder that Keras gives it in a file."""
    seen = set() if seen is None else seen
    if id(thing) in seen:
        return
    seen.add(id(thing))
    if isinstance(thing, Tree | Optimizer):
        yield place, thing
        parts = dict(vars(thing)) if isinstance(thing, Tree) else {}
        parts |= (
            {"layers": thing.layers} if hasattr(thing, "layers") and hasattr(thing, "fit") else {}
        )
        first = "layers" if parts.get("_network") or "_row" in parts else ""
        named = sorted(parts.items(), key=lambda x: (x[0] != first, x[0][0] == "_", x[0]))
        named = [(name, part) for name, part in named if name != "_arguments"]
    else:
        counts: Counter[str] = Counter()
        named = []
        for part in filter(_is_saved, thing.values() if isinstance(thing, dict) else thing):
            stem = (
                snake_case(type(part).__name__)
                if isinstance(part, Tree | Optimizer)
                else "container"
            )
            named.append((f"{stem}_{counts[stem]}" if counts[stem] else stem, part))
            counts[stem] += 1
    for name, part in named:
        yield from _places(part, f"{place}{name}/", seen) if _is_saved(part) else ()


def _name_of(part: Any) -> str:
    return str(getattr(part, "name", type(part).__name__))  # a tf.Module may have none


def _is_saved(part: Any) -> bool:
    return isinstance(part, Tree | Optimizer | list | tuple | dict)


def _cells(part: Any, model: Any) -> list[Any]:
    if isinstance(part, Optimizer):
        is_whole = part is model.optimizer and part.built  # then some may have had no gradient
        return part._cells(model.trainable_weights if is_whole else None)
    return [weight._cell for _, weight in part._own_weights()]


def _by_layer(model: Any) -> list[tuple[str, list[Any]]]:
    own = [
        (layer.name, layer.trainable_weights + layer.non_trainable_weights)
        for layer in model.layers
    ]
    held = {id(weight) for _, weights in own for weight in weights}
    own.append(("top_level_model_weights", [w for w in model.weights if id(w) not in held]))
    return [(name, [weight._cell for weight in weights]) for name, weights in own]


def take_weights(path: Path, model: Any, file: Any, members: Any, skips: bool = False) -> None:
    entries = []
    for part, title, group, names, cells in _stored(model, file):
        shapes = [hdf5.shape_at(group, name) for name in names]
        if isinstance(part, Optimizer) and part is model.optimizer and len(names) > 2:
            cells = part._cells(model.trainable_weights)
        if shapes == [cell.shape for cell in cells]:
            entries += [(c.name, c, hdf5.array_at(group, name)) for c, name in zip(cells, names)]
        elif isinstance(part, Optimizer) or skips:
            note_quirk(
                f"The file's values do not fit {title}, which keeps its own."
            ) if names else None
        else:
            raise FileError(
                f"{title} has weights of the shapes {[cell.shape for cell in cells][:6]}, but "
                f"{quoted(path)} has {shapes[:6]} for it.",
                "Make the model with the layers and sizes that it was saved with, and build it.",
            )
    load_values(entries)
    for place, part in _places(model):
        if words := members.get(f"assets/{place}vocabulary.txt"):
            part.set_vocabulary(words.decode().rstrip("\n").split("\n"))
        if hdf5.member(file, idf := f"{place}vars/idf_weights"):
            part.idf_weights = hdf5.array_at(file, idf)


def _stored(model: Any, file: Any) -> Iterator[tuple[Any, str, Any, list[str], list[Any]]]:
    """For each owner of variables: its title, its group, the names in that, and the variables."""
    root = hdf5.member(file, "model_weights") or file
    if "layer_names" not in root.attrs:
        for place, part in _places(model):
            group = hdf5.member(file, f"{place}vars")
            names = list(takewhile(partial(hdf5.member, group), map(str, count())))
            yield part, _name_of(part), group, names, _cells(part, model)
        return

    def listed(group: Any, key: str = "weight_names") -> list[str]:
        names = () if group is None else group.attrs.get(key, ())
        return [name.decode() if isinstance(name, bytes) else name for name in np.ravel(names)]

    stored = [
        hdf5.member(root, name)
        for name in [*listed(root, "layer_names"), "top_level_model_weights"]
    ]
    groups, layers = [g for g in stored if listed(g)], [x for x in _by_layer(model) if x[1]]
    if len(groups) != len(layers):
        raise FileError(
            f"The model has {len(layers)} layers with weights, but the file {len(groups)}."
        )
    for group, (name, cells) in zip(groups, layers):
        yield None, name, group, listed(group), cells
    if model.optimizer and (group := hdf5.member(file, "optimizer_weights")):
        yield (
            model.optimizer,
            model.optimizer.name,
            group,
            listed(group),
            _cells(model.optimizer, model),
        )
