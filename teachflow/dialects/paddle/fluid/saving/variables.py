"""Fluid's checkpoints: a folder with one file for each variable, named after it.

>>> from teachflow.dialects.paddle import fluid
>>> prediction = fluid.layers.fc(fluid.data("x", [None, 3]), size=1)
>>> exe = fluid.Executor(fluid.CPUPlace())
>>> _ = exe.run(fluid.default_startup_program())
>>> fluid.io.save_persistables(exe, "checkpoint")  # parameters, and the optimizer's memory
>>> fluid.io.load_persistables(exe, "checkpoint")

With a `filename`, all values go into that one file instead: end to end, in the order of their
names, but without the names. The Program is not saved, so whoever loads must build it again.
"""

import os
import re
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from teachflow.core.errors import UsageError, WrongTypeError, shape_text, suggestion
from teachflow.core.source import user_source
from teachflow.dialects.paddle.fluid._builder import checked_variables
from teachflow.dialects.paddle.fluid._program import Program, default_main_program
from teachflow.dialects.paddle.fluid._scope import global_scope, start_anew
from teachflow.dialects.paddle.fluid._variable import Variable
from teachflow.dialects.paddle.fluid.compiler import CompiledProgram
from teachflow.dialects.paddle.fluid.executor import Executor
from teachflow.dialects.paddle.fluid.lod_tensor import LoDTensor
from teachflow.dialects.paddle.fluid.saving.tensors import read_tensor, tensor_bytes
from teachflow.files.folders import loading_from, locate, write_files
from teachflow.files.ranks import own_folder
from teachflow.files.reading import AnyPath, Cursor, FileError, parsing, quoted, read_file, to_path
from teachflow.ops.shapes import fits

Predicate = Callable[[Variable], Any]
_MEMORY = re.compile(r"(.+)_(velocity|moment[12]?|momentum|mean_(square|grad)|beta._pow_acc)_\d+")
_STEP_COUNTER = "@LR_DECAY_COUNTER@"


def is_parameter(var: Variable) -> bool:
    return var._is_parameter


def is_persistable(var: Variable) -> bool:
    return var.persistable


def save_vars(
    executor: Executor, dirname: AnyPath, main_program: Program | None = None,
    vars: Iterable[Variable] | None = None, predicate: Predicate | None = None,
    filename: AnyPath | None = None,
) -> None:  # fmt: skip
    """Save these `vars`, or else those of the program for which `predicate` is true."""
    check_executor(executor)
    folder, chosen = to_path(dirname), _chosen(main_program, vars, predicate)
    if not chosen:
        warnings.warn_explicit("There is no variable to save.", UserWarning, *user_source())
        return
    folder, name = _split(folder, filename)
    write_values(folder, value_files(chosen, name))


def load_vars(
    executor: Executor, dirname: AnyPath, main_program: Program | None = None,
    vars: Iterable[Variable] | None = None, predicate: Predicate | None = None,
    filename: AnyPath | None = None,
) -> None:  # fmt: skip
    """Load what `save_vars` wrote. If any value is refused, no variable changes."""
    check_executor(executor)
    folder, name = _split(to_path(dirname), filename)
    load_values(existing_folder(folder), _chosen(main_program, vars, predicate), name)


def save_params(
    executor: Executor, dirname: AnyPath, main_program: Program | None = None,
    filename: AnyPath | None = None,
) -> None:  # fmt: skip
    """Save the parameters alone: enough to predict with, but not to resume training exactly."""
    save_vars(executor, dirname, main_program, None, is_parameter, filename)


def load_params(
    executor: Executor, dirname: AnyPath, main_program: Program | None = None,
    filename: AnyPath | None = None,
) -> None:  # fmt: skip
    load_vars(executor, dirname, main_program, None, is_parameter, filename)


def save_persistables(
    executor: Executor, dirname: AnyPath, main_program: Program | None = None,
    filename: AnyPath | None = None,
) -> None:  # fmt: skip
    """Save all that lasts between runs, so that training can go on as if it had never stopped."""
    save_vars(executor, dirname, main_program, None, is_persistable, filename)


def load_persistables(
    executor: Executor, dirname: AnyPath, main_program: Program | None = None,
    filename: AnyPath | None = None,
) -> None:  # fmt: skip
    load_vars(executor, dirname, main_program, None, is_persistable, filename)


def value_files(variables: Iterable[Variable], filename: str | None) -> dict[str, bytes]:
    """The files that hold these variables' present values, by name."""
    files = {name: tensor_bytes(value_of(name)) for name in sorted(v.name for v in variables)}
    return {filename: b"".join(files.values())} if filename and files else files


def write_values(folder: Path, files: dict[str, bytes]) -> None:
    """An optimizer's files from an earlier save must not be loaded with other weights.

    So they are saved again, or removed if this scope has no such optimizer.
    """
    home = own_folder(folder)
    present = set(os.listdir(home) if os.path.isdir(home) else ())
    stale = []
    for name in present - set(files):
        weight = memory[1] if (memory := _MEMORY.fullmatch(name)) else ""
        while weight and weight not in present:  # an optimizer with a name puts that first
            weight = weight.partition("_")[2]
        if weight in files and _changes(home / weight, files[weight]):
            stale.append(name)
    stale += [_STEP_COUNTER] if stale and _STEP_COUNTER in present else []
    renewed = {name: None if (x := _found(name)) is None else tensor_bytes(x) for name in stale}
    write_files(folder, {**renewed, **files})


def _changes(path: Path, content: bytes) -> bool:
    return path.is_file() and (path.stat().st_size != len(content) or path.read_bytes() != content)


def _found(name: str) -> LoDTensor | None:
    found = global_scope().find_var(name)
    return None if found is None or found.get_tensor()._array is None else found.get_tensor()


def load_values(folder: Path, variables: Iterable[Variable], filename: str | None) -> None:
    by_name = {variable.name: variable for variable in variables}
    ordered = [by_name[name] for name in sorted(by_name)]
    with loading_from(folder):
        if filename and ordered:
            values = _read(locate(folder, filename), ordered)
        else:
            values = [_read(_file_of(variable, folder), [variable])[0] for variable in ordered]
    put_in_scope({variable.name: value for variable, value in zip(ordered, values)})


def put_in_scope(values: dict[str, LoDTensor]) -> None:
    """Call it only once every value has passed its checks."""
    start_anew(values)
    for name, value in values.items():
        tensor = global_scope().var(name).get_tensor()
        tensor._array = value._array
        tensor.set_lod(value.lod())


def value_of(name: str) -> LoDTensor:
    if (tensor := _found(name)) is None:
        raise UsageError(
            f"{name!r} has no value to save.",
            "Run the startup program first. Only persistable variables keep a value between runs.",
        )
    return tensor


def _file_of(variable: Variable, folder: Path) -> Path:
    path = locate(folder, variable.name)
    if not os.path.exists(path):
        present = sorted(os.listdir(folder))
        raise FileError(
            f"{quoted(folder)} has no file for {quoted(variable.name)}. It holds: "
            f"{', '.join(map(quoted, present[:6])) or 'nothing'}{', ...' * (len(present) > 6)}",
            "Build the same network as when it was saved, and only once: each rebuild numbers its "
            "layers on (fc_0, fc_1...) until teachflow.reset(). If all the values are in one file, "
            "pass its name.",
        )
    return path


def _read(path: Path, variables: list[Variable]) -> list[LoDTensor]:
    kind = "a Paddle tensor" if len(variables) == 1 else f"these {len(variables)} Paddle tensors"
    with parsing(path, kind):
        cursor = Cursor(read_file(path))
        values = [fitting(read_tensor(cursor), variable, path) for variable in variables]
        cursor.finish()
    return values


def fitting(value: LoDTensor, variable: Variable, path: Path) -> LoDTensor:
    (shape, dtype), array = variable._cell.spec, value._array
    if array.dtype == "float16" and dtype == "float32" and not variable._is_parameter:
        array = value._array = array.astype(dtype)  # an optimizer's memory of float16 weights
    if dtype != array.dtype or not fits(array, shape):
        raise FileError(
            f"{quoted(variable.name)} is {dtype}{shape_text(shape)} in this network, but "
            f"{array.dtype}{shape_text(array.shape)} in {quoted(path)}.",
            "The file is for another network. Build the one that it was saved from.",
        )
    return value


def _chosen(program: Program | None, vars: Any, predicate: Predicate | None) -> list[Variable]:
    everything = checked_program(program).list_vars()
    if vars is None:
        if not (predicate is None or callable(predicate)):
            raise WrongTypeError("predicate is a function that is given each Variable.")
        return list(filter(predicate, everything))
    listed = [vars] if isinstance(vars, Variable | str) else list(vars)
    return checked_variables("vars", listed) if listed else []


def _split(folder: Path, filename: AnyPath | None) -> tuple[Path, str | None]:
    """The user's own `filename` may lead into another folder, as it may in Paddle."""
    if filename is None:
        return folder, None
    path = folder / to_path(filename)
    return path.parent, path.name


def existing_folder(folder: Path) -> Path:
    if not os.path.isdir(folder):
        beside = os.listdir(folder.parent) if os.path.isdir(folder.parent) else []
        near = suggestion(folder.name, set(beside) - {folder.name})
        raise FileError(
            f"There is no folder {quoted(folder)}.",
            near or f"Name the folder that was saved. The current one is {quoted(Path.cwd())}.",
        )
    return folder


def checked_program(program: Any) -> Program:
    program = program._program if isinstance(program, CompiledProgram) else program
    if not isinstance(program, Program | None):
        raise WrongTypeError(
            f"main_program needs a Program, but got a {type(program).__name__}.",
            "Write fluid.default_main_program(), with brackets, or leave it out.",
        )
    return program or default_main_program()


def check_executor(executor: Any) -> None:
    """Real Paddle saves by running operators. We have no use for it, but a mix-up shows here."""
    if not isinstance(executor, Executor):
        raise WrongTypeError(
            f"Expected an Executor, but got a {type(executor).__name__}.",
            "Check the order: save_params(exe, folder), but load_inference_model(folder, exe).",
        )
