"""A notebook that was run in Jupyter, and is opened in VS Code."""

import nbclient
import nbformat
import pytest
from playwright.sync_api import expect

from tests.browser.test_in_jupyterlab import SETUP, STEP, expect_step
from tests.browser.vscode import VSCode, code_server

CELLS = [SETUP, STEP, "%%live\ntrain(50);", "flow.playground(lambda: train())"]


@pytest.fixture(scope="module")
def notebook():
    cells = [nbformat.v4.new_code_cell(source) for source in CELLS]
    executed = nbclient.execute(nbformat.v4.new_notebook(cells=cells), kernel_name="python3")
    del executed.cells[0]  # it is long, and VS Code draws only what is near the window
    return executed


@pytest.fixture(scope="module")
def vscode(notebook, browser, tmp_path_factory):
    home = tmp_path_factory.mktemp("vscode")
    with code_server(home) as address:
        window = VSCode(browser, *address, home)
        window.page.set_viewport_size({"width": 1280, "height": 2000})
        window.open(notebook)
        yield window
        window.context.close()


def test_the_stepper_has_its_buttons_and_keys(vscode):
    view = vscode.outputs.locator(".tf-stepper")
    view.get_by_role("button", name="Next step").click()
    expect_step(view, 2, "subtract")
    for key, number, name in [("End", 10, "sgd"), ("ArrowDown", 9, "matmul_grad")]:
        vscode.page.keyboard.press(key)
        expect_step(view, number, name)


def test_the_curve_and_the_playground_show_their_last_pictures(vscode):
    expect(vscode.outputs.locator(".tf-view polyline").first).to_be_visible()
    expect(vscode.outputs.locator(".tf-saved .tf-picture")).to_be_visible()
    expect(vscode.outputs.get_by_text("run the notebook down to this cell")).to_be_visible()


def test_views_follow_the_theme(vscode):
    view = vscode.outputs.locator(".tf-stepper")
    expect(view).to_have_css("background-color", "rgb(255, 255, 255)")
    vscode.page.emulate_media(color_scheme="dark")
    expect(view).to_have_css("background-color", "rgb(22, 24, 29)")
