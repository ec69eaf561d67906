"""`fluid.save` and `fluid.load`: a Program's values as two pickled dicts, from names to arrays."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from teachflow.core.errors import UsageError
from teachflow.dialects.paddle.fluid._program import Program
from teachflow.dialects.paddle.fluid.lod_tensor import holding
from teachflow.dialects.paddle.fluid.saving import variables
from teachflow.files import pickles
from teachflow.files.folders import loading_from, locate, write_files
from teachflow.files.reading import AnyPath, FileError, parsing, quoted, read_file, to_path


def save(program: Program, model_path: AnyPath) -> None:
    """The parameters go to `model_path`.pdparams, and all else that lasts to `model_path`.pdopt."""
    stem = to_path(model_path)
    if not os.path.basename(model_path):
        raise UsageError(f"{quoted(model_path)} names no file.", "Write 'folder/name'.")
    files = {
        stem.name + suffix: pickles.dumps(
            {v.name: np.array(variables.value_of(v.name)) for v in own}
        )
        for suffix, own in _by_file(variables.checked_program(program).list_vars()).items()
    }
    write_files(stem.parent, files)


def load(program: Program, model_path: AnyPath, executor: Any = None, var_list: Any = None) -> None:
    """Load what `save` wrote, or a folder from `save_persistables`. All values, or none."""
    stem = to_path(model_path)
    stem = stem.with_suffix("") if stem.suffix in (".pdparams", ".pdopt", ".pdmodel") else stem
    chosen = variables.checked_program(program).list_vars() if var_list is None else var_list
    if stem.is_dir() and not Path(f"{stem}.pdparams").exists():
        wanted = [v for v in chosen if v._is_parameter or locate(stem, v.name).exists()]
        return variables.load_values(stem, wanted, None)
    values = {}
    with loading_from(stem.parent):
        for suffix, own in _by_file(chosen).items():
            with parsing(path := locate(stem.parent, stem.name + suffix), "a file from fluid.save"):
                saved = pickles.loads(read_file(path)) if own else {}
                for variable in own:
                    if not isinstance(array := saved.get(variable.name), np.ndarray):
                        raise FileError(
                            f"{quoted(path)} has no value for {quoted(variable.name)}.",
                            "Build the same network as when it was saved, and only once.",
                        )
                    values[variable.name] = variables.fitting(holding(array), variable, path)
    variables.put_in_scope(values)


def _by_file(everything: Any) -> dict[str, list[Any]]:
    return {
        ".pdparams": [v for v in everything if v._is_parameter],
        ".pdopt": [v for v in everything if v.persistable and not v._is_parameter],
    }
