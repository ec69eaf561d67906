"""Does a Cell run as Python does, or is it compiled first? The context says."""

from typing import Any

from teachflow.core.errors import UsageError
from teachflow.core.session import on_reset
from teachflow.dialects.mindspore._names import publish

GRAPH_MODE, PYNATIVE_MODE = 0, 1
_DEFAULTS = {"mode": PYNATIVE_MODE, "device_target": "CPU"}
_options: dict[str, Any] = dict(_DEFAULTS)
on_reset.append(lambda: _options.update(_DEFAULTS))


def set_context(mode: int | None = None, device_target: str = "CPU") -> None:
    if mode not in (None, GRAPH_MODE, PYNATIVE_MODE) or device_target != "CPU":
        raise UsageError("The mode is GRAPH_MODE or PYNATIVE_MODE, and the device is 'CPU'.")
    if mode is not None:
        _options["mode"] = mode


def get_context(attr_key: str) -> Any:
    return _options[attr_key]


__all__ = ["GRAPH_MODE", "PYNATIVE_MODE", "get_context", "set_context"]
publish(globals())
