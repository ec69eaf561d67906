"""A real Jupyter on this machine, and a browser that can reach nothing else."""

import asyncio
import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from functools import partial

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.lab import PATIENCE, Lab, Notebook7


def pytest_addoption(parser):
    parser.addoption("--firefox", action="store_true", help="use Firefox in place of Chromium")
    parser.addoption("--notebook7", action="store_true", help="use it in place of JupyterLab")


def pytest_itemcollected(item):
    if "lab" in item.fixturenames:
        item.add_marker("jupyter")


@pytest.fixture(scope="session")
def launched(pytestconfig):
    firefox = pytestconfig.getoption("firefox")
    names = ("firefox-esr", "firefox") if firefox else ("chromium", "chromium-browser")
    program = shutil.which(names[0]) or shutil.which(names[1])
    if program is None:
        pytest.skip(f"{names[0]} is not installed")
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        loop = asyncio.get_running_loop()
        # This channel drives an ordinary Firefox, through WebDriver BiDi.
        kind, channel = (
            (playwright.firefox, "moz-firefox") if firefox else (playwright.chromium, None)
        )
        launch = partial(kind.launch, executable_path=program, channel=channel)
        yield launch(), loop, launch
        asyncio._set_running_loop(loop)


@pytest.fixture(scope="module")
def browser(launched):
    """Playwright leaves its loop marked as running, which would stop any other `asyncio.run`."""
    browser, loop, _ = launched
    asyncio._set_running_loop(loop)
    yield browser
    asyncio._set_running_loop(None)


@pytest.fixture
def launch(launched, browser):
    """Starts another browser of the same kind."""
    return launched[2]


@contextmanager
def jupyterlab(home, app="jupyterlab"):
    """Serve `home / "notebooks"`, with settings and trusted signatures kept under `home`."""
    folder, token = home / "notebooks", secrets.token_hex()
    folder.mkdir()
    places = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    environment = os.environ | {name: str(home / name) for name in places}
    settings = home / "JUPYTER_CONFIG_DIR/lab/user-settings/@jupyterlab/apputils-extension"
    settings.mkdir(parents=True)
    (settings / "notification.jupyterlab-settings").write_text('{"fetchNews": "false"}')
    command = [
        *(sys.executable, "-m", app, "--no-browser", "--allow-root", "--ip=127.0.0.1"),
        *("--expose-app-in-browser", f"--IdentityProvider.token={token}"),
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    log = home / "server.log"
    with log.open("w") as output:
        server = subprocess.Popen(command, cwd=folder, env=environment, stderr=output)
    try:
        while "is running at" not in log.read_text():
            assert server.poll() is None, log.read_text()
            time.sleep(0.2)
        [announcement] = (home / "JUPYTER_RUNTIME_DIR").glob("jpserver-*.json")
        yield json.loads(announcement.read_text())["url"], token, folder
    finally:
        server.terminate()
        server.wait()


@pytest.fixture(scope="session")
def shared_lab(launched, pytestconfig, tmp_path_factory):
    """Loading JupyterLab takes longer than most tests, so they all use one window."""
    window = Notebook7 if pytestconfig.getoption("notebook7") else Lab
    with jupyterlab(tmp_path_factory.mktemp("jupyter"), window.app) as address:
        browser, loop, _ = launched
        asyncio._set_running_loop(loop)
        yield window(browser, *address)


@pytest.fixture
def page(browser):
    """A page with no network at all, on which no script may fail."""
    context = browser.new_context(offline=True, viewport={"width": 1280, "height": 900})
    page, problems = context.new_page(), []
    page.on("pageerror", lambda error: problems.append(error))
    yield page
    context.close()
    assert problems == []


@pytest.fixture
def reported(pytestconfig):
    """Of these files' addresses, those that count as requests. Firefox reports none."""
    return lambda *addresses: [] if pytestconfig.getoption("firefox") else list(addresses)


@pytest.fixture
def lab(browser, shared_lab):
    shared_lab.outside_requests.clear()
    yield shared_lab
    shared_lab.tidy()
    assert shared_lab.outside_requests == []
