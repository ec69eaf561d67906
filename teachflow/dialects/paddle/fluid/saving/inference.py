"""Inference models: the operators that lead from the inputs to a prediction, and their values.

>>> from teachflow.dialects.paddle import fluid
>>> prediction = fluid.layers.fc(fluid.data("x", [None, 3]), size=1)
>>> exe = fluid.Executor(fluid.CPUPlace())
>>> _ = exe.run(fluid.default_startup_program())
>>> _ = fluid.io.save_inference_model("model", ["x"], [prediction], exe)
>>> program, feed_names, targets = fluid.io.load_inference_model("model", exe)

Unlike a checkpoint, it runs without the code that built it. Labels, loss and optimizer are gone.
"""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from teachflow.core import program as core
from teachflow.core.errors import UsageError
from teachflow.dialects.paddle.fluid._builder import checked_variables
from teachflow.dialects.paddle.fluid._program import Program
from teachflow.dialects.paddle.fluid._variable import Variable
from teachflow.dialects.paddle.fluid.executor import Executor
from teachflow.dialects.paddle.fluid.saving import variables
from teachflow.dialects.paddle.fluid.saving.exporting import export
from teachflow.dialects.paddle.fluid.saving.importing import Model, read_model
from teachflow.dialects.surface import refuse_unless_default
from teachflow.files.folders import loading_from, locate
from teachflow.files.reading import AnyPath, FileError, quoted, to_path


def save_inference_model(
    dirname: AnyPath,
    feeded_var_names: str | Sequence[str],
    target_vars: Variable | Sequence[Variable],
    executor: Executor,
    main_program: Program | None = None,
    model_filename: AnyPath | None = None,
    params_filename: AnyPath | None = None,
    export_for_deployment: bool = True,
    program_only: bool = False,
) -> list[str]:
    """Save what computes the targets from the named inputs. Returns the targets' new names."""
    refuse_unless_default(
        "save_inference_model", export_for_deployment=(export_for_deployment, True)
    )
    folder, program = to_path(dirname), variables.checked_program(main_program)
    program._core.require_as_written("saved")
    variables.check_executor(executor)
    given: Any = feeded_var_names
    names = given if isinstance(given, list | tuple) else [given]
    if not all(isinstance(name, str) for name in names):
        raise UsageError("feeded_var_names is a list of names.", "Write [x.name], not [x].")
    feeds = [program.global_block().var(name) for name in names]
    model = export(program, feeds, checked_variables("target_vars", target_vars))
    files = {} if program_only else variables.value_files(model.stored, _name(params_filename))
    model_name = _name(model_filename) or "__model__"
    if model_name in files:
        raise UsageError(
            f"The operators and the values cannot both go into {model_name!r}.",
            "Choose another model_filename.",
        )
    variables.write_values(folder, {**files, model_name: model.content})
    return model.target_names


def load_inference_model(
    dirname: AnyPath,
    executor: Executor,
    model_filename: AnyPath | None = None,
    params_filename: AnyPath | None = None,
    pserver_endpoints: Sequence[str] | None = None,
) -> list[Any]:
    """Put the values into the global scope, and return [program, names to feed, targets].

    `pserver_endpoints` concerns only operators that talk to servers, and those are refused.
    """
    folder = variables.existing_folder(to_path(dirname))
    variables.check_executor(executor)
    with loading_from(folder):
        model = _model_in(folder, _name(model_filename) or "__model__")
        stored = filter(variables.is_persistable, model.program.list_vars())
        variables.load_values(folder, stored, _name(params_filename))
    return list(model)


def program_at(path: Path) -> core.Program:
    """What `teachflow.show` draws for a model's folder, or for its model file."""
    with loading_from(path if path.is_dir() else path.parent):
        model = _model_in(path, "__model__") if path.is_dir() else read_model(path)
    return model.program._core


def _model_in(folder: Path, name: str) -> Model:
    path = locate(folder, name)
    if not os.path.exists(path):
        raise FileError(
            f"{quoted(folder)} has no {name!r}, so it is no inference model.",
            "If it was saved with a model_filename, name that file. A folder from save_params or "
            "save_persistables holds values only: build the network, then load them.",
        )
    return read_model(path)


def _name(filename: AnyPath | None) -> str | None:
    """Paddle uses only the last part of these names."""
    return None if filename is None else to_path(filename).name
