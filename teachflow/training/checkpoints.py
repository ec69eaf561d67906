"""Checkpoints: a model, and perhaps its optimizer, in one safetensors file.

The model's entries have their `state_dict` names, as in PyTorch. The optimizer's are named
`optimizer/<parameter>/<memory>`. Its counts and the random streams are JSON in the metadata.
"""

import json
import random
from typing import Any

import numpy as np

from teachflow.core.errors import UsageError, WrongTypeError
from teachflow.core.journal import about_to_change, all_or_nothing, change, global_generators
from teachflow.core.session import default_stream
from teachflow.core.variable import Variable
from teachflow.files import safetensors
from teachflow.files.reading import AnyPath, FileError, parsing, quoted, to_path
from teachflow.graphs.jit import Jitted, unjitted
from teachflow.nn.module import Module
from teachflow.nn.state import check_names, load_values
from teachflow.training.optimizer import Optimizer

_OPTIMIZER = "optimizer/"
_TRAINING = "teachflow.training"


def save_checkpoint(
    path: AnyPath, model: Module | Jitted, optimizer: Optimizer | None = None
) -> None:
    """Write the model's state. With the optimizer, training can go on exactly from here."""
    file = to_path(path)
    model = _checked_module(model, optimizer)
    variables = model._saved_variables()
    metadata = {"format": "pt"}  # which PyTorch's libraries look for
    if optimizer is not None:
        if strays := [p.name for p in optimizer._rule.memory if p not in set(variables.values())]:
            raise UsageError(
                f"The optimizer also trains {strays[0]!r}, which is not part of this model.",
                "Put all that it trains in one Module, such as nn.ModuleList([a, b]).",
            )
        variables |= _memory(variables, optimizer, trained=optimizer._rule.memory)
        metadata[_TRAINING] = json.dumps(_progress(optimizer))
    safetensors.write(file, {name: v.numpy() for name, v in variables.items()}, metadata)


@all_or_nothing
def load_checkpoint(
    path: AnyPath, model: Module | Jitted, optimizer: Optimizer | None = None, strict: bool = True
) -> None:
    """Take the model's state from the file. With the optimizer, also its state and the streams.

    Unless `strict`, entries that only the model or only the file has are passed over.
    """
    file = to_path(path)
    model = _checked_module(model, optimizer)
    arrays, metadata = safetensors.read(file)
    remembered = {name: arrays.pop(name) for name in list(arrays) if name.startswith(_OPTIMIZER)}
    model.load_state_dict(arrays, strict)
    if optimizer is None:
        return
    if _TRAINING not in metadata:
        raise FileError(
            f"{quoted(file)} holds a model, but no optimizer.", "Load it without the optimizer."
        )
    with parsing(file, "a checkpoint"):
        _resume(optimizer, json.loads(metadata[_TRAINING]), quoted(file))
    state = model._saved_variables()
    paths = {name.removeprefix(_OPTIMIZER).rpartition("/")[0] for name in remembered}
    memory = _memory(state, optimizer, trained={state[path] for path in paths & state.keys()})
    check_names(memory, remembered, strict)
    optimizer._rule.forget()
    load_values((name, v, remembered[name]) for name, v in memory.items() if name in remembered)


def _memory(state: dict[str, Variable], optimizer: Optimizer, trained: Any) -> dict[str, Variable]:
    first_paths = {parameter: path for path, parameter in reversed(state.items())}
    return {
        f"{_OPTIMIZER}{path}/{kind.name}": variable
        for parameter, path in first_paths.items()
        if parameter in trained
        for kind, variable in zip(optimizer._rule.remembers, optimizer._rule.memory_of(parameter))
    }


def _progress(optimizer: Optimizer) -> dict[str, Any]:
    kind, key, *rest = np.random.get_state()
    return {
        "optimizer": type(optimizer).__name__,
        "steps": optimizer.steps,
        "epochs": optimizer._epochs,
        "best": optimizer._best_saved,
        "rates": [rate.fixed for rate in optimizer._rates],
        "streams": {
            "teachflow": default_stream.position,
            "numpy": [kind, np.asarray(key).tolist(), *rest],
            "random": random.getstate(),
        },
    }


def _resume(optimizer: Optimizer, progress: dict[str, Any], file: str) -> None:
    saved_kind, kind = progress["optimizer"], type(optimizer).__name__
    if saved_kind != kind:
        raise FileError(
            f"{file} was saved with {quoted(saved_kind)}, not {kind}.",
            "Use that optimizer, or load the model without one.",
        )
    saved_rates = progress["rates"]
    if len(saved_rates) != len(optimizer._rates) or any(
        saved is None and rate.fixed is not None
        for saved, rate in zip(saved_rates, optimizer._rates)
    ):
        raise FileError(
            f"{file} was saved with a schedule, or with groups, that this optimizer lacks.",
            "Make the optimizer as you did before saving.",
        )
    optimizer._steps.store(np.int64(progress["steps"]))
    change(optimizer, _epochs=int(progress["epochs"]), _best_saved=dict(progress["best"]))
    for saved, rate in zip(saved_rates, optimizer._rates):
        if saved is not None and rate.fixed is not None:
            rate.fix(saved)
    about_to_change(default_stream, "state")
    about_to_change(global_generators, "state")
    default_stream.position = progress["streams"]["teachflow"]
    np.random.set_state(tuple(progress["streams"]["numpy"]))
    version, words, spare = progress["streams"]["random"]
    random.setstate((version, tuple(words), spare))


def _checked_module(model: Any, optimizer: Any) -> Module:
    module = unjitted(model)
    if not isinstance(module, Module) or not isinstance(optimizer, Optimizer | None):
        raise WrongTypeError(
            "A checkpoint is of an nn.Module, and perhaps its optimizer.",
            "Give the path, the model itself and the optimizer, in that order.",
        )
    return module
