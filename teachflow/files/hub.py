"""Finds a file of a pretrained model: in a folder, in Hugging Face's cache, or on its Hub."""

import os
import re
from pathlib import Path

from teachflow.extras import import_extra
from teachflow.files.downloading import is_offline
from teachflow.files.reading import AnyPath, FileError, quoted, to_path

_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*", re.ASCII)  # `owner/model`


def find(name_or_folder: AnyPath, file: str) -> Path | None:
    """None if the model has no such file. One that is in the cache needs no network."""
    folder, name = to_path(name_or_folder), name_or_folder
    if os.path.isdir(folder):
        return folder / file if os.path.lexists(folder / file) else None
    if not isinstance(name, str) or not _NAME.fullmatch(name):
        raise FileError(
            f"There is no folder {quoted(name)}.",
            "Give the folder that holds the model's files, or a name like 'distilbert/distilgpt2'.",
        )
    hub = import_extra("huggingface_hub", "hub", "Loading a model by its name")
    try:
        if cached := hub.try_to_load_from_cache(name, file):
            return Path(cached) if isinstance(cached, str) else None  # it remembers absence too
        if is_offline():
            raise ValueError("it is not in the cache, and TEACHFLOW_OFFLINE forbids downloads")
        return Path(hub.hf_hub_download(name, file))
    except Exception as error:  # its kinds differ with the version of its HTTP library
        is_unreachable = isinstance(error, hub.errors.LocalEntryNotFoundError)
        if isinstance(error, hub.errors.EntryNotFoundError) and not is_unreachable:
            return None
        reason = str(error).strip().partition("\n")[0][:200].rstrip(".")
        raise FileError(
            f"Cannot get {file} of {quoted(name)}: {reason}.",
            "Check the name and the network, or copy the model's files to a folder and pass that.",
        ) from None
