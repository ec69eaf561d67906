"""A notebook made the way that Colab is: a real kernel, and an iframe for each output."""

import re
import sysconfig
from contextlib import contextmanager
from pathlib import Path

import zmq
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager
from playwright.sync_api import expect

from tests.browser.lab import PATIENCE

HERE = Path(__file__).with_suffix("")
EXTENSIONS = Path(sysconfig.get_path("data"), "share/jupyter/nbextensions")
WIDGET = "application/vnd.jupyter.widget-view+json"
# Playwright answers for both. As in Colab, an output cannot reach into the page around it.
NOTEBOOK, OUTPUTS = "https://notebook.invalid/", "https://outputs.invalid/"
FILES = {
    NOTEBOOK: HERE / "notebook.html",
    OUTPUTS: HERE / "output.html",
    f"{OUTPUTS}widgets.js": HERE / "widgets.js",
    f"{OUTPUTS}ipywidgets.js": EXTENSIONS / "jupyter-js-widgets/extension.js",
    f"{OUTPUTS}anywidget.js": EXTENSIONS / "anywidget/index.js",
}


@contextmanager
def kernel_in(folder):
    """With no folders to search, the only kernel is this Python's own."""
    manager = KernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    manager.start_kernel(cwd=str(folder))
    client = manager.client()
    try:
        client.start_channels()
        client.wait_for_ready(PATIENCE)
        yield client
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


class Frames:
    def __init__(self, page, kernel):
        self.page, self._kernel = page, kernel
        # The client's own socket would need an event loop inside Playwright's.
        self._from_kernel = zmq.Socket.shadow(kernel.iopub_channel.socket.underlying)
        self.outputs = []  # each as it now stands
        self._widget_messages = []
        page.set_default_timeout(PATIENCE * 1000)
        for url, path in FILES.items():
            page.route(url, lambda route, _, path=path: route.fulfill(path=path))
        page.expose_function("changes", self._changes)
        page.expose_function("outputNumbered", lambda number: self.outputs[int(number)])
        page.expose_function("widgetMessages", lambda seen: self._widget_messages[seen:])
        page.expose_function("tellKernel", self._tell_kernel)
        page.goto(NOTEBOOK)

    def start(self, source):
        """Add a cell and run it, without waiting for it."""
        cell = self._kernel.execute(source, stop_on_error=False)
        self.page.evaluate("([id, source]) => addCell(id, source)", [cell, source])
        return self.page.locator(f"[id='{cell}']")

    def run(self, source):
        return self.finished(self.start(source))

    def finished(self, cell):
        """The inside of each of the cell's frames."""
        expect(cell).to_have_class("finished")
        return [frame.content_frame for frame in cell.locator("iframe").all()]

    def _tell_kernel(self, comm, data):
        message = self._kernel.session.msg("comm_msg", {"comm_id": comm, "data": data})
        self._kernel.shell_channel.send(message)

    def _changes(self):
        """What the page must do about the messages that have come since it last asked."""
        changes = []
        while message := self._kernel.session.recv(self._from_kernel)[1]:
            changes += self._read(message)
        return changes

    def _read(self, message):
        kind, content = message["msg_type"], message["content"]
        cell = message["parent_header"].get("msg_id")
        if kind.startswith("comm_"):
            self._widget_messages.append({"kind": kind, **content})
        elif content.get("execution_state") == "idle":
            yield {"cell": cell}
        elif kind == "update_display_data":
            for number, output in enumerate(self.outputs):
                if output.get("transient") == content["transient"]:
                    self.outputs[number] = content
                    yield {"cell": cell, "output": number}
        elif kind in ("display_data", "execute_result", "stream", "error"):
            words = content.get("text") or "\n".join(content.get("traceback", []))
            plain = {"text/plain": re.sub(r"\x1b\[[\d;]*m", "", words)}
            self.outputs.append({"data": plain, **content})
            yield {"cell": cell, "output": len(self.outputs) - 1}
