"""SummaryRecord, to which a training loop adds values, step by step, for TensorBoard."""

import re
from collections.abc import Callable
from typing import Any, Self

from teachflow.core.arguments import one_of, whole_number
from teachflow.core.errors import UsageError, WrongTypeError
from teachflow.core.source import warn
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore.ops._summaries import waiting
from teachflow.dialects.surface import refuse_unless_default
from teachflow.files.reading import AnyPath
from teachflow.files.tensorboard import Entry, EventFile, Kind, entry


class SummaryRecord:
    """Writes what `add_value` and the summary operators were given, at each `record(step)`."""

    def __init__(
        self,
        log_dir: AnyPath,
        file_prefix: str = "events",
        file_suffix: str = "_MS",
        num_process: int = 32,
        network: None = None,
        max_file_size: None = None,
        raise_exception: bool = False,
        export_options: None = None,
    ) -> None:
        refuse_unless_default(
            "SummaryRecord",
            network=(network, None),
            max_file_size=(max_file_size, None),
            export_options=(export_options, None),
        )
        for part in (file_prefix, file_suffix):
            if not isinstance(part, str) or re.search(r"[/\\\0]", part):
                raise UsageError(f"{part!r:.60} cannot be part of a file's name.")
        self._file = EventFile(log_dir, file_prefix, file_suffix)
        self._added: list[Entry] = []
        self._mode, self._closed = "train", False
        waiting.clear()  # those are from before this record

    @property
    def log_dir(self) -> str:
        """The path of the file, as in MindSpore."""
        return str(self._file.path)

    def set_mode(self, mode: str) -> None:
        """In 'eval' mode, the values of the summary operators are left out."""
        self._mode = one_of("mode", mode, ["train", "eval"])

    def add_value(self, plugin: Kind, name: str, value: Any) -> None:
        self._require_open()
        one_of("plugin", plugin, ["scalar", "histogram", "image"])
        self._added.append(entry(plugin, name, value))

    def record(
        self,
        step: int,
        train_network: None = None,
        plugin_filter: Callable[[str], bool] | None = None,
    ) -> bool:
        """Write all that has come since the last record, or the kinds that the filter passes."""
        self._require_open()
        refuse_unless_default("SummaryRecord.record", train_network=(train_network, None))
        if plugin_filter is not None and not callable(plugin_filter):
            raise WrongTypeError(
                f"plugin_filter is a function, not {plugin_filter!r:.40}.",
                "Write plugin_filter=lambda kind: kind == 'scalar'.",
            )
        entries = self._added[:]
        if self._mode == "train":
            entries += [(kind, name, array) for (kind, name), array in waiting.items()]
        wanted = [e for e in entries if plugin_filter is None or plugin_filter(e[0])]
        self._file.write(whole_number("step", step, least=0), wanted)
        self._added.clear()
        waiting.clear()
        return True

    def flush(self) -> None:
        """Each record is in the file already."""

    def close(self) -> None:
        unrecorded, self._added, self._closed = self._added, [], True
        if unrecorded:
            _, name, _ = unrecorded[0]
            warn(f"{name!r:.40} was added but never written. Call record(step) after add_value.")

    def __enter__(self) -> Self:
        self._require_open()
        return self

    def __exit__(self, kind: object, *exception: object) -> None:
        if kind is not None:  # that error is the news
            self._added.clear()
        self.close()

    def _require_open(self) -> None:
        if self._closed:
            raise UsageError("This SummaryRecord is closed.", "Record inside its `with` block.")


__all__ = ["SummaryRecord"]
publish(globals())
