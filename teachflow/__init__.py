"""A small deep-learning framework that you can watch run.

>>> import teachflow as flow
>>> w = flow.Parameter(0.0)
>>> for _ in range(50):
...     flow.optimizers.SGD(0.25).minimize((w - 3) ** 2)
>>> round(w.item(), 3)
3.0

To read how it works, start with `core/__init__.py`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from teachflow import nn, ops, views  # noqa: F401 (views sets how things show themselves)
from teachflow.compiler import optimize
from teachflow.core import errors as _errors
from teachflow.core import habits as _habits
from teachflow.core.errors import TeachflowError
from teachflow.core.executor import Executor
from teachflow.core.place import CPUPlace, CUDAPlace
from teachflow.core.program import Program, input
from teachflow.core.session import reset, seed
from teachflow.core.tensor import Tensor
from teachflow.core.variable import Parameter
from teachflow.dialects import enable
from teachflow.files.programs import load, save
from teachflow.graphs.branches import cond
from teachflow.graphs.jit import jit
from teachflow.graphs.loops import while_loop
from teachflow.ops.custom import define_op
from teachflow.training import callbacks, optimizers, parallel, schedules
from teachflow.training.checking import check_gradient
from teachflow.training.checkpoints import load_checkpoint, save_checkpoint
from teachflow.training.fitting import evaluate, fit
from teachflow.training.forward_mode import jvp
from teachflow.training.gradients import grad, gradients, no_grad, value_and_grad
from teachflow.training.recomputing import recompute
from teachflow.watching.numerics import check_numerics
from teachflow.watching.profiling import profile
from teachflow.watching.recording import record

if TYPE_CHECKING:
    from teachflow import data, models, text
    from teachflow.data import datasets
    from teachflow.files.onnx.export import export_onnx
    from teachflow.languages import set_language
    from teachflow.views.attention_maps import attention_maps
    from teachflow.views.code import python_code
    from teachflow.views.live import live
    from teachflow.views.passes import show_passes
    from teachflow.views.playground import playground
    from teachflow.views.show import show

__all__ = [
    "CPUPlace", "CUDAPlace", "Executor", "Parameter", "Program", "TeachflowError", "Tensor",
    "attention_maps", "callbacks", "check_gradient", "check_numerics", "cond", "data", "datasets",
    "define_op", "enable", "evaluate", "export_onnx", "fit", "grad", "gradients", "input", "jit",
    "jvp", "live", "load", "load_checkpoint", "models", "nn", "no_grad", "ops", "optimize",
    "optimizers", "parallel", "playground", "profile", "python_code", "recompute", "record",
    "reset", "save", "save_checkpoint", "schedules", "seed", "set_language", "show", "show_passes",
    "text", "value_and_grad", "while_loop",
]  # fmt: skip

# What is slow to import loads on first use.
_MODULES = {"data": "data", "datasets": "data.datasets", "models": "models", "text": "text"}
_FUNCTIONS = {"export_onnx": "files.onnx.export", "show_passes": "views.passes"}
_FUNCTIONS |= {"python_code": "views.code", "set_language": "languages"}
_FUNCTIONS |= {name: f"views.{name}" for name in ("attention_maps", "live", "playground", "show")}


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"{__name__}.{_MODULES[name]}")
    if name in _FUNCTIONS:
        return getattr(import_module(f"{__name__}.{_FUNCTIONS[name]}"), name)
    fix = f"Write teachflow.ops.{name}." if name in ops.__all__ else _habits.PACKAGE.get(name)
    raise _errors.UnsupportedName(
        f"teachflow has no {name!r}.", fix or _errors.suggestion(name, __all__)
    )


def __dir__() -> list[str]:
    return __all__


def load_ipython_extension(ipython: Any) -> None:
    """What `%load_ext teachflow` calls."""
    enable()
    import_module("teachflow.notebook.magics").load(ipython)
