"""`tf.train.Checkpoint`: the variables that some objects hold, by path, in a safetensors file."""

import json
import os
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple, Self

from teachflow.core.arguments import whole_number
from teachflow.core.errors import UsageError, WrongTypeError
from teachflow.dialects.tensorflow._module import Module
from teachflow.dialects.tensorflow._variable import Variable
from teachflow.dialects.tensorflow.keras.metrics import Metric
from teachflow.dialects.tensorflow.keras.optimizers import Optimizer
from teachflow.files import safetensors
from teachflow.files.ranks import as_written
from teachflow.files.reading import DATA, FileError, parsing, quoted, read_file, to_path
from teachflow.files.writing import write_file
from teachflow.nn.state import load_values
from teachflow.nn.tree import Tree, joined
from teachflow_kernels.arrays import host_copy

_LIST, _ENDING = "checkpoints.json", ".safetensors"
_STATE = "#"  # follows an optimizer's path in the names of its state


class Status(NamedTuple):
    """What a restore left out: names in the file, and paths of variables."""

    unused: list[str]
    unrestored: list[str]

    def assert_existing_objects_matched(self) -> Self:
        if self.unrestored:
            raise AssertionError(f"The checkpoint has no value for {self.unrestored}.")
        return self

    def assert_consumed(self) -> Self:
        if self.unused:
            raise AssertionError(f"Nothing took the checkpoint's {self.unused}.")
        return self.assert_existing_objects_matched()

    def expect_partial(self) -> Self:
        return self


class Checkpoint(Module):
    """Give it variables, modules, layers and optimizers, each under a name."""

    def __init__(self, root: Any = None, **things: Any) -> None:
        super().__init__()
        for name, thing in {"root": root, **things}.items():
            if isinstance(thing, Variable | Tree | Optimizer | Metric | list | tuple | dict):
                setattr(self, name, thing)
            elif thing is not None:
                raise WrongTypeError(f"A Checkpoint cannot keep {name}, a {type(thing).__name__}.")
        self.save_counter = Variable(0, False, name="save_counter", dtype="int64")

    def write(self, file_prefix: Any) -> str:
        cells = _cells(self, lambda optimizer, name, cell: cell in optimizer._rule.memory)
        arrays = {name: host_copy(cell.load()) for name, cell in cells.items()}
        safetensors.write(_file(file_prefix), arrays, {})
        return str(file_prefix)

    def save(self, file_prefix: Any) -> str:
        """Write `PREFIX-1`, then `PREFIX-2` and so on, and make that the folder's latest."""
        return self._saved(file_prefix, None, None)

    def _saved(self, prefix: Any, number: Any, manager: "CheckpointManager | None") -> str:
        folder, count = to_path(prefix).parent, int(self.save_counter.assign_add(1))
        path = self.write(f"{prefix}-{count if number is None else int(number)}")
        listed = {name: x for name, x in _listed(folder).items() if name != Path(path).name}
        listed[Path(path).name] = manager and manager._name
        dropped = manager._own(listed)[: -manager._most] if manager and manager._most else []
        kept = {name: x for name, x in listed.items() if name not in dropped}
        write_file(folder / _LIST, json.dumps(kept).encode())
        for name in dropped:
            as_written(_file(folder / name)).unlink(missing_ok=True)
        return path

    def restore(self, save_path: Any) -> Status:
        """Give each variable its saved value. None, from an empty folder, changes nothing."""
        if save_path is not None and Path(f"{save_path}.index").exists():
            raise _foreign(save_path)
        arrays = {} if save_path is None else safetensors.read(_file(save_path))[0]
        cells = _cells(self, lambda optimizer, name, cell: f"{name}.0" in arrays)
        unused = [name for name in arrays if name not in cells]
        modules = tuple(f"{path}." for path, _ in _modules(self) if path)
        if early := [name for name in unused if name.startswith(modules) and _STATE not in name]:
            raise UsageError(
                f"The checkpoint has {early[0]!r}, for which there is no variable yet.",
                "Call the model once, so that it makes its variables, and then restore.",
            )
        load_values((name, cell, arrays[name]) for name, cell in cells.items() if name in arrays)
        return Status(unused, [name for name in cells if name not in arrays])

    read = restore


def _modules(module: Tree, path: str = "", seen: Any = None) -> Iterator[tuple[str, Any]]:
    """A Sequential's layers go by position, since `dense_3` is `dense_7` when it is made again."""
    seen = set() if seen is None else seen
    if id(module) not in seen:
        seen.add(id(module))
        yield path, module
        for position, (name, child) in enumerate(module._named_children()):
            is_attribute = name.partition(".")[0] in vars(module)
            yield from _modules(child, joined(path, name if is_attribute else str(position)), seen)


def _cells(checkpoint: Checkpoint, has_memory: Any) -> dict[str, Any]:
    """`has_memory` says whether an optimizer keeps, or is to keep, anything for a variable."""
    weights: dict[str, Any] = {}
    for owner, module in _modules(checkpoint):
        for name, variable in module._own_weights():
            path = joined(owner, name)
            while path in weights:  # a layer may have several weights of one name
                path += "'"
            weights[path] = variable._cell
    cells = dict(weights)
    for path, thing in _holders(checkpoint):
        if isinstance(thing, Metric):
            cells |= {f"{path}{_STATE}{n}": x._cell for n, x in enumerate(thing.variables)}
            continue
        cells |= {f"{path}{_STATE}{n}": cell for n, cell in enumerate(thing._cells([]))}
        for name, cell in ((f"{path}{_STATE}{name}", cell) for name, cell in weights.items()):
            if has_memory(thing, name, cell):
                cells |= {f"{name}.{n}": x for n, x in enumerate(thing._rule.memory_of(cell))}
    return cells


def _holders(checkpoint: Checkpoint) -> Iterator[tuple[str, Any]]:
    """The optimizers and metrics, which have variables but are no modules."""
    for path, module in _modules(checkpoint):
        parts = {"optimizer": vars(module).get("optimizer"), **dict(module._own_attributes())}
        for name, part in parts.items():
            if isinstance(part, Optimizer | Metric):
                yield joined(path, name), part


class CheckpointManager:
    """Numbers the checkpoints in a folder, and keeps the last `max_to_keep` of its own."""

    def __init__(
        self,
        checkpoint: Checkpoint,
        directory: Any,
        max_to_keep: int | None,
        *,
        checkpoint_name: str = "ckpt",
    ) -> None:
        self.checkpoint, self.directory, self._name = checkpoint, directory, checkpoint_name
        self._most = None if max_to_keep is None else whole_number("max_to_keep", max_to_keep)

    def save(self, checkpoint_number: Any = None) -> str:
        prefix = os.path.join(self.directory, self._name)
        return self.checkpoint._saved(prefix, checkpoint_number, self)

    def _own(self, listed: dict[str, Any]) -> list[str]:
        return [name for name, owner in listed.items() if owner == self._name]

    @property
    def checkpoints(self) -> list[str]:
        names = self._own(_listed(to_path(self.directory)))
        return [os.path.join(self.directory, name) for name in names]

    @property
    def latest_checkpoint(self) -> str | None:
        return own[-1] if (own := self.checkpoints) else latest_checkpoint(self.directory)

    def restore_or_initialize(self) -> str | None:
        self.checkpoint.restore(latest := self.latest_checkpoint)
        return latest


def latest_checkpoint(checkpoint_dir: Any) -> str | None:
    folder = to_path(checkpoint_dir)
    if names := _listed(folder):
        return os.path.join(checkpoint_dir, [*names][-1])
    if (folder / "checkpoint").is_file():  # or training would start afresh, and say nothing
        raise _foreign(folder)
    return None


def _listed(folder: Path) -> dict[str, Any]:
    """The folder's checkpoints, the oldest first, each with its manager's name if it has one."""
    if not as_written(path := folder / _LIST).exists():
        return {}
    with parsing(path, "a list of checkpoints"):
        listed = json.loads(read_file(path, DATA)).items()
        return {PureWindowsPath(name).name: x for name, x in listed}  # none leads out of the folder


def _file(prefix: Any) -> Path:
    return Path(f"{to_path(prefix)}{_ENDING}")


def _foreign(path: Any) -> FileError:
    return FileError(
        f"{quoted(path)} was saved by the real TensorFlow, in a format that teachflow lacks.",
        "Bring the weights over with model.save_weights('NAME.weights.h5'), or use another folder.",
    )
