"""Saving and loading a network's parameters, each under its name.

>>> from teachflow.dialects.mindspore import nn
>>> save_checkpoint(nn.Dense(3, 2), "net.ckpt")
>>> load_param_into_net(nn.Dense(3, 2), load_checkpoint("net.ckpt"))  # not loaded, and not used
([], [])

`_ckpt.py` has the format.
"""

import warnings
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from teachflow.core.errors import UsageError, WrongTypeError
from teachflow.core.source import user_source
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore._tensor import Tensor
from teachflow.dialects.mindspore.common.parameter import Parameter
from teachflow.dialects.mindspore.nn.cell import Cell
from teachflow.dialects.mindspore.train import _ckpt
from teachflow.dialects.mindspore.train._onnx import export
from teachflow.dialects.surface import refuse_unless_default
from teachflow.files.reading import AnyPath, FileError, quoted, to_path

Choice = Callable[[str], bool]


def save_checkpoint(
    save_obj: Any,
    ckpt_file_name: AnyPath,
    integrated_save: bool = True,
    async_save: bool = False,
    append_dict: Mapping[str, Any] | None = None,
    enc_key: None = None,
    enc_mode: str = "AES-GCM",
    choice_func: Choice | None = None,
    crc_check: bool = False,
    format: str = "ckpt",
) -> None:
    """Save a Cell, a dict, or a list of Parameters or of {'name': ..., 'data': ...}."""
    refuse_unless_default("save_checkpoint", enc_key=(enc_key, None), format=(format, "ckpt"))
    path = _with_suffix(ckpt_file_name)
    chosen = [pair for pair in _named(save_obj) if not choice_func or choice_func(pair[0])]
    values = {}
    for name, value in [*chosen, *(append_dict or {}).items()]:
        if not isinstance(name, str) or not isinstance(value, Tensor | str | int | float):
            raise WrongTypeError(
                f"A checkpoint cannot hold a {type(value).__name__} named {name!r:.60}.",
                "Name each value with a string, and give a Tensor, a number or a string.",
            )
        if name in values:
            raise UsageError(
                f"Two values are named {quoted(name)}, so a checkpoint could not tell them apart.",
                "Give each Parameter a name of its own.",
            )
        values[name] = value if isinstance(value, str) else Tensor(value).asnumpy()
    if not values:
        raise UsageError("There is nothing to save: no parameter was given or chosen.")
    _ckpt.write(path, values, crc_check)


def _with_suffix(name: AnyPath) -> Path:
    path = to_path(name)
    if path.is_dir() and path.suffix != ".ckpt":
        raise FileError(f"{quoted(path)} is a folder.", "Name a file in it, such as 'net.ckpt'.")
    return path if path.name.endswith(".ckpt") else Path(f"{path}.ckpt")


def _named(things: Any) -> list[tuple[str, Any]]:
    if isinstance(things, Mapping):
        return list(things.items())
    if isinstance(things, Cell):
        things = list(things.get_parameters())
    if isinstance(things, list | tuple):
        if all(isinstance(item, Parameter) for item in things):
            return [(parameter.name, parameter) for parameter in things]
        if all(isinstance(item, dict) and {"name", "data"} <= set(item) for item in things):
            return [(item["name"], item["data"]) for item in things]
    raise WrongTypeError(
        f"save_checkpoint cannot save this {type(things).__name__}.",
        "Give the network first, or a list or a dict of Parameters, and then the file's name.",
    )


def load_checkpoint(
    ckpt_file_name: AnyPath,
    net: Cell | None = None,
    strict_load: bool = False,
    filter_prefix: Any = None,
    dec_key: None = None,
    dec_mode: str = "AES-GCM",
    specify_prefix: Any = None,
    choice_func: Choice | None = None,
    crc_check: bool = False,
    format: str = "ckpt",
) -> dict[str, Any]:
    """The file's values by name, as Parameters. Given a `net`, they are loaded into it too."""
    refuse_unless_default("load_checkpoint", dec_key=(dec_key, None), format=(format, "ckpt"))
    path = to_path(ckpt_file_name)
    loaded = {
        name: value if isinstance(value, str) else Parameter(Tensor(value), name)
        for name, value in _ckpt.read(path).items()
        if not name.startswith(_prefixes(filter_prefix))
        and name.startswith(_prefixes(specify_prefix) or "")
        and (not choice_func or choice_func(name))
    }
    if not loaded:
        raise UsageError(f"None of the names in {quoted(path)} was chosen.", "Check the filters.")
    if net is not None:
        load_param_into_net(net, loaded, strict_load)
    return loaded


def _prefixes(given: Any) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given or ())


def load_param_into_net(
    net: Cell, parameter_dict: Mapping[str, Any], strict_load: bool = False
) -> tuple[list[str], list[str]]:
    """Returns the names that only the net has, and those that only the dict has.

    If a value does not fit, none is loaded. Without `strict_load`, a float fits any size of float.
    """
    if not isinstance(net, Cell) or not isinstance(parameter_dict, Mapping):
        raise WrongTypeError(
            "load_param_into_net takes a Cell, and then a dict of Parameters.",
            "Write load_param_into_net(net, load_checkpoint('net.ckpt')).",
        )
    ours = list(net.get_parameters())
    names = {parameter.name for parameter in ours}
    prefix = "" if strict_load else _extra_prefix(names, parameter_dict)
    found = {
        name: parameter_dict[prefix + name] for name in names if prefix + name in parameter_dict
    }
    pairs = [(p, found[p.name]) for p in ours if p.name in found]
    for parameter, value in pairs:
        _require_fit(parameter, value, strict_load)
    for parameter, value in pairs:
        parameter.set_data(value)
    missing = [p.name for p in ours if p.name not in found]
    if missing:
        message = f"{len(missing)} of the net's parameters, from {quoted(missing[0])} on, are not "
        warnings.warn_explicit(message + "in the checkpoint.", UserWarning, *user_source())
    return missing, [name for name in parameter_dict if name not in names]


def _extra_prefix(names: set[str], saved: Mapping[str, Any]) -> str:
    """If the net was saved as part of another, what stands before each of its names."""
    if not names or not names.isdisjoint(saved):
        return ""
    one = min(names)
    candidates = [name.removesuffix(one) for name in saved if name.endswith(f".{one}")]
    return next((c for c in candidates if all(c + name in saved for name in names)), "")


def _require_fit(parameter: Parameter, value: Any, strict: bool) -> None:
    if not isinstance(value, Tensor):
        raise WrongTypeError(
            f"{quoted(parameter.name)} is a {type(value).__name__}, not a Parameter."
        )
    ours, theirs = parameter.dtype.dtype, value.dtype.dtype
    if value.shape != parameter.shape or (ours != theirs if strict else ours.kind != theirs.kind):
        raise FileError(
            f"{quoted(parameter.name)} is {parameter.dtype} {parameter.shape} in the net, but "
            f"{value.dtype} {value.shape} in the checkpoint. Nothing was loaded.",
            "Build the net as it was when saved, or leave this name out with choice_func.",
        )


__all__ = ["export", "load_checkpoint", "load_param_into_net", "save_checkpoint"]
publish(globals())
