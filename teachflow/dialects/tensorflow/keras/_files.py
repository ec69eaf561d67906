"""Keras's files: `.keras`, `.weights.h5`, and the older `.h5` of a whole model.

A `.keras` file is a zip of config.json, which lists the layers, and of a `.weights.h5`.
"""

import io
import json
import os
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import count, takewhile
from pathlib import Path
from typing import Any

import numpy as np

from teachflow.core.errors import TeachflowError, UsageError
from teachflow.core.journal import all_or_nothing
from teachflow.dialects.surface import note_quirk
from teachflow.dialects.tensorflow.keras._layer import symbols_for
from teachflow.dialects.tensorflow.keras._settings import (
    custom_object_scope,
    find,
    serialize,
    snake_case,
)
from teachflow.dialects.tensorflow.keras._symbolic import sketch
from teachflow.dialects.tensorflow.keras._weights import allowances
from teachflow.dialects.tensorflow.keras.optimizers import Optimizer
from teachflow.files import hdf5
from teachflow.files.reading import MODEL, FileError, Limit, parsing, quoted, read_file, to_path
from teachflow.files.writing import write_file
from teachflow.nn.instances import is_ours
from teachflow.nn.state import load_values
from teachflow.nn.tree import Tree

VERSION = "3.16.0"
CONFIG = Limit(200 * 10**6, "a model's config.json")
DEEPEST, MOST_CALLS = 64, 20_000  # of config.json's brackets, and of what loading it makes
_WEIGHTS, _KIND = "model.weights.h5", "a Keras file"


# Writing


def save_model(
    model: Any,
    filepath: Any,
    overwrite: bool = True,
    include_optimizer: bool = True,
    save_format: Any = None,
) -> None:
    """Save the layers, the weights and what `compile` set, as `.keras` or as the older `.h5`."""
    path = _target(filepath, overwrite)
    if path.suffix not in (".keras", ".h5", ".hdf5") or save_format not in (None, "keras", "h5"):
        fix = "End the name with .keras. teachflow writes no SavedModel."
        raise UsageError(f"A whole model cannot be saved as {quoted(path)}.", fix)
    if model._with_losses:
        note_quirk("The file lacks what model.add_loss was given. Add that again after loading.")
    config, buffer = serialize(model), io.BytesIO()
    config |= {} if include_optimizer else {"compile_config": {}}
    if path.suffix != ".keras":
        return write_file(path, _older_file(model, config))
    members: dict[str, Any] = {
        "metadata.json": json.dumps({"keras_version": VERSION}),
        "config.json": json.dumps(config),
    }
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in {**members, _WEIGHTS: _weights_file(model)}.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    write_file(path, buffer.getvalue())


def save_weights(model: Any, filepath: Any, overwrite: bool = True) -> None:
    """Save the weights and the optimizer's state. Keras wants a name that ends in .weights.h5."""
    path = _target(filepath, overwrite)
    if not model.built and not model.weights:
        raise UsageError(f"{model.name} has no weights yet.", "Call it, or start with an Input.")
    is_older = path.suffix in (".h5", ".hdf5") and not path.name.endswith(".weights.h5")
    write_file(path, _older_file(model) if is_older else _weights_file(model))


def _target(filepath: Any, overwrite: bool) -> Path:
    if not overwrite and os.path.lexists(to_path(filepath)):
        raise FileError(f"{quoted(filepath)} exists.", "Choose another name, or let it overwrite.")
    return to_path(filepath)


def _weights_file(model: Any) -> bytes:
    with hdf5.opened(buffer := io.BytesIO(), "w") as file:
        for place, part in _places(model):
            group = file.create_group(f"{place}vars")
            group.attrs["name"] = _name_of(part)
            for number, cell in enumerate(_cells(part, model)):
                group[str(number)] = cell.numpy()
            if (idf := vars(part).get("idf_weights")) is not None:
                group["idf_weights"] = file[f"{place}_lookup_layer/vars/idf_weights"] = idf
    return buffer.getvalue()


def _older_file(model: Any, config: Any = None) -> bytes:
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


# Reading


def load_model(
    filepath: Any, custom_objects: Any = None, compile: bool = True, safe_mode: bool = True
) -> Any:
    """The model in a `.keras` or `.h5` file. No code in it is run, whatever `safe_mode` says."""
    path = to_path(filepath)
    members = _read(path)
    with parsing(path, _KIND), hdf5.opened(io.BytesIO(members[_WEIGHTS])) as file:
        text = members.get("config.json") or file.attrs.get("model_config")
        if not text:
            fix = "Make the model in your program, and then call model.load_weights."
            raise FileError(f"{quoted(path)} has only weights.", fix)
        config = _plain_data(path, text)
        compiled = config.get("compile_config")
        if "training_config" in file.attrs:
            compiled = _plain_data(path, file.attrs["training_config"])
            compiled["optimizer"] = compiled.pop("optimizer_config")
        try:
            with custom_object_scope(custom_objects):
                with allowances.pushed(_allowance(len(members[_WEIGHTS]))):
                    model = _built(find(config, "models"), config.get("build_config") or {})
                if compile and compiled:
                    _compile(model, compiled)
        except TeachflowError as error:
            raise FileError(f"Cannot load {quoted(path)}. {error.problem}", error.fix) from None
        _load_values(path, model, file, members)
    return model


def load_weights(model: Any, filepath: Any, skip_mismatch: bool = False) -> None:
    """Take the weights from any of Keras's files: all of them, or none if one does not fit."""
    path = to_path(filepath)
    members = _read(path)
    if not model.built and not model.weights:
        raise UsageError(f"{model.name} has no weights yet.", "Call it, or start with an Input.")
    with parsing(path, _KIND), hdf5.opened(io.BytesIO(members[_WEIGHTS])) as file:
        all_or_nothing(_load_values)(path, model, file, members, skip_mismatch)


def _read(path: Path) -> dict[str, bytes]:
    data = read_file(path)
    if data.startswith(hdf5.MARK):
        return {_WEIGHTS: data}
    with parsing(path, _KIND), zipfile.ZipFile(io.BytesIO(data)) as archive:
        entries = archive.infolist()
        MODEL.check(path, size := sum(entry.file_size for entry in entries))
        if size > 100 * len(data) + 10**6 or any(e.compress_type not in (0, 8) for e in entries):
            raise ValueError("it is compressed far more than weights can be")
        if not {"config.json", _WEIGHTS} <= set(archive.namelist()):
            raise ValueError(f"it has no config.json, or no {_WEIGHTS}")
        return {entry.filename: archive.open(entry).read(entry.file_size) for entry in entries}


def _plain_data(path: Path, text: Any) -> Any:
    CONFIG.check(path, len(text))
    data = json.loads(text, object_hook=_without_tags)
    level = [data]
    for _ in range(DEEPEST):
        nests = (x.values() if isinstance(x, dict) else x for x in level)
        level = [x for nest in nests for x in nest if isinstance(x, dict | list)]
    if level:
        raise ValueError(f"its config is nested more than {DEEPEST} deep")
    return data


def _without_tags(data: dict[str, Any]) -> Any:
    is_tuple = data.get("class_name") == "__tuple__"
    return data.get("items", data.get("config", {}).get("value")) if is_tuple else data


def _allowance(size: int) -> Callable[[int], None]:
    """A few bytes of config must not ask for gigabytes of weights, or for hours of work."""
    room, calls = 2 * size + 10**7, MOST_CALLS

    def spend(size: int) -> None:
        nonlocal room, calls
        room, calls = room - size, calls - 1
        if room < 0:
            raise UsageError("It asks for more weights than it holds.")
        if calls < 0:
            raise UsageError(f"It has over {MOST_CALLS:,} weights and calls of layers.")

    return spend


def _built(model: Any, config: dict[str, Any]) -> Any:
    """A subclass makes its weights when it is called. A file has the shapes, but no dtype."""
    if not hasattr(model, "fit"):
        raise UsageError("It holds no model.")
    if not model._network and config.get("input_shape"):
        for dtype in model._input_dtype, "int32":
            with suppress(TeachflowError):
                sketch(model, symbols_for(config["input_shape"], dtype))
                break
    return model


def _compile(model: Any, config: dict[str, Any]) -> None:
    def revived(x: Any, *families: str) -> Any:
        if isinstance(x, list):
            return [revived(part, *families) for part in x]
        if isinstance(x, dict) and "class_name" not in x:
            return {key: revived(part, *families) for key, part in x.items()}
        return find(x, *families) if isinstance(x, dict) else x

    if not is_ours(type(model).compile):
        return note_quirk(f"{type(model).__name__} has its own compile: call it after loading.")
    names = "metrics", "weighted_metrics"
    metrics = [revived(config.get(name), "metrics", "losses") for name in names]
    loss = revived(config.get("loss"), "losses")
    model.compile(config["optimizer"], loss, config.get("loss_weights"), *metrics)


def _load_values(path: Path, model: Any, file: Any, members: Any, skips: bool = False) -> None:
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
