"""Keras's files: `.keras`, `.weights.h5`, and the older `.h5` of a whole model.

A `.keras` file is a zip of config.json, which lists the layers, and of a `.weights.h5`.
`_layout.py` has the inside of that.
"""

import io
import json
import os
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from teachflow.core.errors import TeachflowError, UsageError
from teachflow.core.journal import all_or_nothing
from teachflow.dialects.surface import note_quirk
from teachflow.dialects.tensorflow.keras._layout import (
    VERSION,
    older_file,
    take_weights,
    weights_file,
)
from teachflow.dialects.tensorflow.keras._settings import (
    custom_object_scope,
    find,
    numbered,
    revived,
    serialize,
)
from teachflow.dialects.tensorflow.keras._shapes import symbols_for
from teachflow.dialects.tensorflow.keras._symbolic import sketch
from teachflow.dialects.tensorflow.keras._weights import allowances
from teachflow.files import hdf5
from teachflow.files.reading import MODEL, FileError, Limit, parsing, quoted, read_file, to_path
from teachflow.files.writing import write_file
from teachflow.nn.instances import is_ours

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
    with numbered.pushed({}):
        config, buffer = serialize(model), io.BytesIO()
    config |= {} if include_optimizer else {"compile_config": {}}
    if path.suffix != ".keras":
        return write_file(path, older_file(model, config))
    members: dict[str, Any] = {
        "metadata.json": json.dumps({"keras_version": VERSION}),
        "config.json": json.dumps(config),
    }
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in {**members, _WEIGHTS: weights_file(model)}.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    write_file(path, buffer.getvalue())


def save_weights(model: Any, filepath: Any, overwrite: bool = True) -> None:
    """Save the weights and the optimizer's state. Keras wants a name that ends in .weights.h5."""
    path = _target(filepath, overwrite)
    model._require_built(model.built or model.weights)
    is_older = path.suffix in (".h5", ".hdf5") and not path.name.endswith(".weights.h5")
    write_file(path, older_file(model) if is_older else weights_file(model))


def _target(filepath: Any, overwrite: bool) -> Path:
    if not overwrite and os.path.lexists(to_path(filepath)):
        raise FileError(f"{quoted(filepath)} exists.", "Choose another name, or let it overwrite.")
    return to_path(filepath)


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
            with custom_object_scope(custom_objects), revived.pushed({}):
                with allowances.pushed(_allowance(len(members[_WEIGHTS]))):
                    model = _built(find(config, "models"), config.get("build_config") or {})
                if compile and compiled:
                    _compile(model, compiled)
        except TeachflowError as error:
            raise FileError(f"Cannot load {quoted(path)}. {error.problem}", error.fix) from None
        take_weights(path, model, file, members)
    return model


def load_weights(model: Any, filepath: Any, skip_mismatch: bool = False) -> None:
    """Take the weights from any of Keras's files: all of them, or none if one does not fit."""
    path = to_path(filepath)
    members = _read(path)
    model._require_built(model.built or model.weights)
    with parsing(path, _KIND), hdf5.opened(io.BytesIO(members[_WEIGHTS])) as file:
        all_or_nothing(take_weights)(path, model, file, members, skip_mismatch)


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
    def found(x: Any, *families: str) -> Any:
        if isinstance(x, list):
            return [found(part, *families) for part in x]
        if isinstance(x, dict) and "class_name" not in x:
            return {key: found(part, *families) for key, part in x.items()}
        return find(x, *families) if isinstance(x, dict) else x

    if not is_ours(type(model).compile):
        return note_quirk(f"{type(model).__name__} has its own compile: call it after loading.")
    names = "metrics", "weighted_metrics"
    metrics = [found(config.get(name), "metrics", "losses") for name in names]
    loss = found(config.get("loss"), "losses")
    model.compile(config["optimizer"], loss, config.get("loss_weights"), *metrics)
