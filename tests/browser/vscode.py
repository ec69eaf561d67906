"""VS Code in a browser, as code-server runs it. It shows a saved notebook, and has no kernel."""

import json
import os
import re
import secrets
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager

import nbformat
import pytest

from tests.browser.lab import PATIENCE, WINDOW

SETTINGS = {
    "window.autoDetectColorScheme": True,  # so the browser chooses the theme
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "extensions.ignoreRecommendations": True,
    "chat.disableAIFeatures": True,
}


@contextmanager
def code_server(home):
    """Its address and password. Everything that it writes stays under `home`."""
    program, password = shutil.which("code-server"), secrets.token_hex()
    if program is None:
        pytest.skip("code-server is not installed")
    (home / "data/User").mkdir(parents=True)
    (home / "data/User/settings.json").write_text(json.dumps(SETTINGS))
    environment = os.environ | {"PASSWORD": password, "EXTENSIONS_GALLERY": "{}"}
    # It needs the node that was installed with it, and the system's may be too old.
    environment["PATH"] = os.pathsep.join([os.path.dirname(program), os.environ["PATH"]])
    environment |= {name: str(home) for name in ("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME")}
    command = [
        *(program, "--bind-addr=127.0.0.1:0", f"--user-data-dir={home / 'data'}"),
        *("--disable-telemetry", "--disable-update-check", "--disable-workspace-trust"),
    ]
    log = home / "server.log"
    with log.open("w") as output:
        server = subprocess.Popen(
            command, env=environment, stdout=output, stderr=output, process_group=0
        )
    try:
        while not (found := re.search(r"listening on (http\S+/)", log.read_text())):
            assert server.poll() is None, log.read_text()
            time.sleep(0.2)
        yield found[1], password
    finally:
        os.killpg(server.pid, signal.SIGTERM)  # it is a shell script, with children
        server.wait()


class VSCode:
    def __init__(self, browser, url, password, folder):
        self.url, self.folder = url, folder
        self.context = browser.new_context(viewport=WINDOW)
        self.context.route(re.compile(f"^(?!{re.escape(url)})"), lambda route: route.abort())
        self.context.request.post(f"{url}login", form={"password": password})
        self.page = self.context.new_page()
        self.page.set_default_timeout(PATIENCE * 1000)
        # All of a notebook's outputs share one frame, inside another.
        self.outputs = self.page.frame_locator("iframe.webview").frame_locator("#active-frame")

    def open(self, notebook):
        path = self.folder / f"{secrets.token_hex(4)}.ipynb"
        nbformat.write(notebook, path)
        # A notebook that opens before the extensions have loaded is shown as text. They have
        # loaded once a file's language is known.
        other = path.with_name("other.json")
        other.write_text("{}")
        payload = json.dumps([["openFile", f"vscode-remote://{other.as_posix()}"]])
        self.page.goto(f"{self.url}?ew=true&payload={payload}")
        self.page.locator(".statusbar").get_by_text("JSON", exact=True).wait_for()
        self.page.keyboard.press("Control+p")
        self.page.locator(".quick-input-box input").fill(str(path))
        self.page.locator(".quick-input-list").get_by_text(path.name).first.click()
