"""Runs a notebook cell by cell, in a kernel of its own.

Whatever the cells do, the kernel is gone afterwards.
"""

import asyncio
import os
from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from contextlib import asynccontextmanager
from pathlib import Path
from subprocess import DEVNULL
from typing import Any, TypeVar

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError
from tqdm import tqdm

Item = TypeVar("Item")
Result = TypeVar("Result")

_WIDGET = "application/vnd.jupyter.widget-view+json"


class Stopped(Exception):
    """A notebook did not reach its end. `index` is that of the running cell, if any was."""

    def __init__(self, reason: str, index: int | None) -> None:
        super().__init__(reason)
        self.index = index


async def run(client: NotebookClient, folder: Path, seconds: float, setup: str = "") -> None:
    """Run the client's notebook in `folder`. The clock starts after the kernel has run `setup`."""
    async with _kernel(client, folder, setup):
        index, limit = 0, asyncio.timeout(seconds)
        try:
            async with limit:
                for index, cell in enumerate(client.nb.cells):
                    await client.async_execute_cell(cell, index, client.code_cells_executed + 1)
        except CellExecutionError as error:
            raise Stopped(f"{error.ename}: {error.evalue}", index) from error
        except (DeadKernelError, TimeoutError):
            # nbclient reports every cancelled wait as a dead kernel, even that of a Ctrl-C.
            if (task := asyncio.current_task()) and task.cancelling():
                raise asyncio.CancelledError from None
            reason = f"Out of time ({seconds:g} s)" if limit.expired() else "The kernel died"
            raise Stopped(reason, index) from None


async def refresh(notebook: Any, folder: Path, seconds: float, allow_errors: bool = False) -> None:
    """Give the notebook fresh outputs, of the kind that can be shown with no kernel."""
    client = NotebookClient(notebook, record_timing=False, coalesce_streams=True)
    client.allow_errors = allow_errors
    await run(client, folder, seconds)
    for cell in notebook.cells:
        if "outputs" in cell:  # a widget needs its kernel, and ours have a picture after them
            cell.outputs = [out for out in cell.outputs if _WIDGET not in out.get("data", {})]


@asynccontextmanager
async def _kernel(client: NotebookClient, folder: Path, setup: str) -> AsyncIterator[None]:
    # With no folders to search, the only kernel is this Python's own.
    client.km = manager = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    finished = False
    try:
        await _start(client, folder, setup)
        yield
        finished = True
    finally:
        if manager.has_kernel:
            await manager.shutdown_kernel(now=not finished)
        if client.kc is not None:
            client.kc.stop_channels()


async def _start(client: NotebookClient, folder: Path, setup: str) -> None:
    try:
        await client.async_start_new_kernel(
            cwd=str(folder),
            # So that `open` reads a course's files in the same way on Windows as elsewhere.
            env={"PYTHONUTF8": "1", **os.environ},
            # A kernel also echoes to the terminal what its subprocesses print.
            stdout=DEVNULL,
            stderr=DEVNULL,
        )
        kernel: Any = await client.async_start_new_kernel_client()
        reply = await kernel.execute(setup, silent=True, reply=True, timeout=client.startup_timeout)
    except (OSError, RuntimeError) as error:
        raise Stopped(f"The kernel did not start ({error})", None) from None
    if (content := reply["content"])["status"] != "ok":
        reason = f"{content.get('ename')}: {content.get('evalue')}"
        raise Stopped(f"The course's checks did not load ({reason})", None)


def several_at_once(
    work: Callable[[Item], Awaitable[Result]],
    items: Collection[Item],
    jobs: int,
    progress: bool = False,
) -> list[Result]:
    """The result for each item, in order, with at most `jobs` of them under way at a time."""
    free = asyncio.Semaphore(jobs)

    async def one(item: Item) -> Result:
        async with free:
            result = await work(item)
        bar.update()
        return result

    async def everything() -> list[Result]:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(one(item)) for item in items]
        return [task.result() for task in tasks]

    hidden = None if progress else True  # None shows it only in a terminal
    with (
        tqdm(total=len(items), unit="notebook", leave=False, disable=hidden) as bar,
        # Windows's default loop, the Proactor, cannot wait on pyzmq's sockets.
        asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner,
    ):
        return runner.run(everything())
