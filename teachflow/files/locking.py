"""A lock on a folder, among processes and threads. The system frees it if its holder is killed."""

import os
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

_held: set[tuple[int, int, str]] = set()  # process, thread and folder


@contextmanager
def locked(folder: Path, shared: bool = False) -> Iterator[None]:
    """Wait for the folder. Those who only read it can share the lock."""
    path = os.path.realpath(folder)
    holder = os.getpid(), threading.get_ident(), path
    with ExitStack() as stack:
        if holder not in _held:  # a signal handler that saves would wait for its own thread
            stack.callback(_held.discard, holder)
            _held.add(holder)
            with suppress(OSError):  # some network drives have no locks, and a save must not fail
                stack.enter_context(_system_lock(path, shared))
        yield


@contextmanager
def _system_lock(folder: str, shared: bool) -> Iterator[None]:
    if sys.platform == "win32":  # which locks only files
        from filelock import FileLock

        with FileLock(Path(tempfile.gettempdir(), f"teachflow-{os.stat(folder).st_ino}.lock")):
            yield
    else:
        import fcntl

        # The folder itself is locked, so it gains no file, and may be read-only.
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_SH if shared else fcntl.LOCK_EX)
            yield
        finally:
            with suppress(OSError):
                fcntl.flock(descriptor, fcntl.LOCK_UN)  # a forked child shares the descriptor
            os.close(descriptor)
