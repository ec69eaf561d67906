"""What a student does in Jupyter: open a notebook, run it, save it, open it again."""

import re
import uuid

import nbformat
from playwright.sync_api import expect

PATIENCE = 60  # seconds; only a failing test waits this long
NOTEBOOK = "window.jupyterapp.shell.currentWidget"
WINDOW = {"width": 1280, "height": 900}


class Lab:
    app = "jupyterlab"

    def __init__(self, browser, url, token, folder, **options):
        self.url, self.folder = url, folder
        self.outside_requests = []
        self.context = browser.new_context(viewport=WINDOW, **options)
        self.context.route(re.compile(f"^(?!{re.escape(url)})"), self._refuse)
        self.page = self.context.new_page()
        self.page.set_default_timeout(PATIENCE * 1000)
        self._log_in(token)

    def _log_in(self, token):
        self._visit(f"lab/workspaces/{uuid.uuid4().hex}?token={token}")

    def _visit(self, address):
        self.page.goto(self.url + address)
        self.page.wait_for_function("window.jupyterapp?.restored.then(() => true)")
        expect(self.page.locator("#jupyterlab-splash")).to_have_count(0)

    def _refuse(self, route):
        self.outside_requests.append(route.request.url)
        route.abort()

    def create(self, *sources):
        cells = [nbformat.v4.new_code_cell(source) for source in sources]
        kernel = {"name": "python3", "display_name": "Python 3"}
        self.open(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}))

    def open(self, notebook):
        """Open a copy under a new name, and so with a kernel that has run nothing."""
        self._close_notebooks()
        self.path = self.folder / f"{uuid.uuid4().hex[:8]}.ipynb"
        nbformat.write(notebook, self.path)
        self._show(self.path.name)
        kernel = f"{NOTEBOOK}?.sessionContext?.session?.kernel"
        self.page.wait_for_function(f"{kernel}?.connectionStatus === 'connected'")
        expect(self.page.locator(".jp-CodeCell").first).to_be_visible()
        self.page.evaluate(f"{NOTEBOOK}.content.notebookConfig = {{windowingMode: 'none'}}")

    def _show(self, name):
        self.command("docmanager:open", path=name)

    def command(self, name, **arguments):
        script = "async ([name, args]) => void await window.jupyterapp.commands.execute(name, args)"
        self.page.evaluate(script, [name, arguments])

    def run_all(self):
        self.command("notebook:run-all-cells")

    def start(self, index):
        """Run one cell, without waiting for it."""
        self.page.evaluate(f"{NOTEBOOK}.content.activeCellIndex = {index}")
        self.page.evaluate("void window.jupyterapp.commands.execute('notebook:run-cell')")

    def run(self, index):
        self.page.evaluate(f"{NOTEBOOK}.content.activeCellIndex = {index}")
        self.command("notebook:run-cell")

    def output(self, index):
        return self.page.locator(".jp-CodeCell").nth(index).locator(".jp-Cell-outputArea")

    def selected_cell(self):
        return self.page.evaluate(f"{NOTEBOOK}.content.activeCellIndex")

    def save(self):
        self.page.evaluate(f"{NOTEBOOK}.context.save()")
        return nbformat.read(self.path, as_version=4)

    def use_theme(self, name):
        if self.page.locator("body").get_attribute("data-jp-theme-name") != name:
            self.command("apputils:change-theme", theme=name)
            expect(self.page.locator("body")).to_have_attribute("data-jp-theme-name", name)
            expect(self.page.locator("#jupyterlab-splash")).to_have_count(0)

    def tidy(self):
        """Leave the window as it was found."""
        self._close_notebooks()
        self.use_theme("JupyterLab Light")
        self.page.set_viewport_size(WINDOW)
        self.page.mouse.move(0, 0)

    def _close_notebooks(self):
        self.page.evaluate("""async () => {
            for (const tab of [...jupyterapp.shell.widgets("main")]) if (tab.context) tab.dispose();
            await jupyterapp.serviceManager.sessions.shutdownAll();
        }""")


class Notebook7(Lab):
    """It has JupyterLab's commands, but a page for each notebook."""

    app = "notebook"

    def _log_in(self, token):
        self._visit(f"tree?token={token}")

    def _show(self, name):
        self._visit(f"notebooks/{name}")

    def _close_notebooks(self):
        self.page.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")
