"""The context, which says how a program runs: compiled or not, on which device, and who watches."""

import json
import re
from pathlib import Path
from typing import Any

from teachflow.core import place as places
from teachflow.core.errors import DeviceError, UsageError, WrongTypeError, suggestion
from teachflow.core.place import CPUPlace, CUDAPlace, Place, set_default_place
from teachflow.core.program import Program
from teachflow.core.session import on_reset
from teachflow.dialects.mindspore import _outputs
from teachflow.dialects.mindspore._compiling import on_compile
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore._parallel import (
    ParallelMode,
    get_auto_parallel_context,
    reset_auto_parallel_context,
    set_auto_parallel_context,
)
from teachflow.watching.profiling import Profile
from teachflow.watching.recording import Recording

GRAPH_MODE, PYNATIVE_MODE = 0, 1
STRICT, COMPATIBLE, LAX = 0, 1, 2  # values of the hint jit_syntax_level

_DEFAULTS: dict[str, Any] = {
    "mode": PYNATIVE_MODE,
    "device_target": "CPU",
    "device_id": 0,
    "max_device_memory": "1024GB",
    "save_graphs": False,
    "save_graphs_path": ".",
    "enable_dump": False,
    "save_dump_path": ".",
    "enable_profiling": False,
    "profiling_options": "training_trace",
}
# These tune MindSpore's compiler and threads. None can change a result, so they are only kept.
_HINTS: dict[str, Any] = {
    "check_bprop": False,
    "deterministic": "OFF",
    "enable_compile_cache": False,
    "enable_graph_kernel": False,
    "inter_op_parallel_num": 0,
    "jit_config": {},
    "jit_syntax_level": 2,
    "max_call_depth": 1000,
    "mempool_block_size": "1GB",
    "pynative_synchronize": False,
    "reserve_class_name_in_scope": True,
    "runtime_num_threads": 30,
}
_DEVICE = ("device_target", "device_id", "max_device_memory")
_options = _DEFAULTS | _HINTS


def set_context(**options: Any) -> None:
    """Set any of these. If one is refused, none changes.

    mode                                  GRAPH_MODE or PYNATIVE_MODE
    device_target, device_id              "CPU", or "GPU" and which one
    max_device_memory                     such as "2GB": the most that a GPU's arrays may take
    save_graphs, save_graphs_path         write each graph that is compiled
    enable_dump, save_dump_path           record what runs, as dump.html
    enable_profiling, profiling_options   time it, as profile.html, in '{"output": "folder"}'
    """
    if "variable_memory_max_size" in options:  # the older name
        options.setdefault("max_device_memory", options.pop("variable_memory_max_size"))
    new = _options | {key: _checked(key, value) for key, value in options.items()}
    if places.cpu_only and new["device_target"] in ("GPU", "Ascend", "Davinci"):
        new["device_target"] = "CPU"  # which is what a program that asks again should hear
    if new["mode"] not in (GRAPH_MODE, PYNATIVE_MODE):
        raise UsageError(f"The mode is GRAPH_MODE or PYNATIVE_MODE, not {new['mode']}.")
    limit = _size(new["max_device_memory"])
    dump = Path(new["save_dump_path"], "dump.html").absolute()
    profile = Path(_output_folder(new["profiling_options"]), "profile.html").absolute()
    if any(new[key] != _options[key] for key in _DEVICE):
        place = _place(new["device_target"], new["device_id"])
        set_default_place(place)
        place.limit_memory(limit)
    _options.update(new)
    _outputs.watch(Recording, dump if new["enable_dump"] else None)
    _outputs.watch(Profile, profile if new["enable_profiling"] else None)


def get_context(attr_key: str) -> Any:
    if attr_key not in _options:
        raise UsageError(
            f"teachflow's context has no option {attr_key!r:.60}.",
            suggestion(str(attr_key), _options) or f"It has: {', '.join(_DEFAULTS)}.",
        )
    return _options[attr_key]


def set_device(device_target: str, device_id: int | None = None) -> None:
    """The newer spelling of `set_context(device_target=..., device_id=...)`."""
    set_context(device_target=device_target, device_id=device_id or 0)


def _checked(key: str, value: Any) -> Any:
    now = get_context(key)
    kind = int if isinstance(now, int) else type(now)  # save_graphs is a bool or a level
    value = str(value) if isinstance(value, Path) else value
    if not isinstance(value, kind):
        example = (_DEFAULTS | _HINTS)[key]
        raise WrongTypeError(f"{key} takes a value such as {example!r}, not {value!r:.40}.")
    return value


def _place(target: str, device: int) -> Place:
    if target in ("Ascend", "Davinci"):
        raise DeviceError(
            "teachflow cannot run on Ascend processors.",
            f"Write device_target='CPU', or 'GPU' for an NVIDIA GPU.\n  {places.HOW_TO_RUN_ON_CPU}",
        )
    if target not in ("CPU", "GPU"):
        raise UsageError(f"device_target is 'CPU' or 'GPU', not {target!r:.40}.")
    try:
        return CUDAPlace(device) if target == "GPU" else CPUPlace()
    except DeviceError as error:
        error.fix = error.fix.replace("CPUPlace()", "device_target='CPU'")
        raise


def _size(text: str) -> int:
    number = re.fullmatch(r"(\d+(\.\d+)?)GB", text)
    if not number or not float(number[1]):
        raise UsageError(f"max_device_memory is a size such as '3.5GB', not {text!r:.40}.")
    return int(float(number[1]) * 2**30)


def _output_folder(options: str) -> str:
    """MindSpore 1.0 named kinds of trace here, and later versions took JSON."""
    if set(options.split(":")) <= {"training_trace", "task_trace", "op_trace"}:
        return "."
    try:
        return str(json.loads(options).get("output", "."))
    except (ValueError, AttributeError):
        raise UsageError('profiling_options is JSON, such as \'{"output": "folder"}\'.') from None


def _save_graph(name: str, graph: Program) -> None:
    if _options["save_graphs"]:
        _outputs.save_graph(Path(_options["save_graphs_path"]), name, graph)


on_compile.append(_save_graph)
on_reset.append(lambda: set_context(**_DEFAULTS, **_HINTS))

__all__ = [
    "COMPATIBLE", "GRAPH_MODE", "LAX", "PYNATIVE_MODE", "STRICT", "ParallelMode",
    "get_auto_parallel_context", "get_context", "reset_auto_parallel_context",
    "set_auto_parallel_context", "set_context", "set_device",
]  # fmt: skip
publish(globals())
