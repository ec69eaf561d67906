"""Downloads a file, whole and checked or not at all. `TEACHFLOW_OFFLINE=1` forbids it."""

import io
import os
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlsplit

from teachflow.files.reading import FileError, Limit, open_file, quoted
from teachflow.files.writing import UNFINISHED, saving

DOWNLOAD = Limit(4 * 10**9, "a download or an unpacked archive")


def download(url: str, path: Path, checksum: str | None, otherwise: str = "") -> None:
    """Put the file at `path`. `otherwise` is a sentence that offers another way, if it fails."""
    try:
        is_local = urlsplit(url).scheme == "file"
        if not is_local and is_offline():
            raise ValueError("TEACHFLOW_OFFLINE forbids downloads")
        with saving(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(prefix=UNFINISHED, dir=path.parent) as scratch:
                draft = Path(scratch, path.name)
                with io.BufferedWriter(_LimitedFile(draft, "w")) as file:
                    (_copy if is_local else _receive)(url, file)
                if checksum and not has_checksum(draft, checksum):
                    raise ValueError(f"what arrived does not have the checksum {checksum}")
                os.replace(draft, path)
    except ValueError as error:
        reason = error.problem if isinstance(error, FileError) else str(error)
        raise FileError(
            f"Cannot download {quoted(path.name)}: {reason.rstrip('.')}.",
            f"Get the file from {url}\n  and save it as {quoted(path)}.\n  {otherwise}".strip(),
        ) from None


def is_offline() -> bool:
    return os.environ.get("TEACHFLOW_OFFLINE", "") not in ("", "0")


def has_checksum(path: Path, checksum: str) -> bool:
    """Its length tells SHA-256 from MD5."""
    from pooch import file_hash  # slow to import, and seldom needed

    return bool(file_hash(path, "sha256" if len(checksum) == 64 else "md5") == checksum.lower())


def _receive(url: str, file: Any) -> None:
    from pooch import HTTPDownloader
    from requests import RequestException
    from tqdm import tqdm

    print(f"Downloading {url}", file=sys.stderr)
    try:
        with tqdm(total=1, unit="B", unit_scale=True) as bar:  # pooch sets the total
            HTTPDownloader(progressbar=bar, chunk_size=1 << 16)(url, file, None)
    except RequestException as error:
        if error.response is not None:
            raise ValueError(f"the server answered {error.response.status_code}") from None
        raise ValueError(f"the connection failed ({type(error).__name__})") from None


def _copy(url: str, file: Any) -> None:
    from urllib.request import url2pathname

    with open_file(Path(url2pathname(urlsplit(url).path)), DOWNLOAD) as source:
        shutil.copyfileobj(source, file)


class _LimitedFile(io.FileIO):
    def write(self, data: Any, /) -> int:
        if self.tell() + len(data) > DOWNLOAD.size:
            raise ValueError(f"it is larger than {DOWNLOAD}")
        return super().write(data)
