"""Each view starts, however a notebook puts its output on the page."""

import pytest
from playwright.sync_api import expect

import teachflow as flow

# Each is given the output's HTML. Scripts that are set through innerHTML do not run by themselves.
HOSTS = {
    "scripts stay in place": "html => document.body.append(parsed(html))",
    "scripts go to the end": """html => {
        const output = document.body.appendChild(document.createElement("div"));
        output.innerHTML = html;
        for (const script of output.querySelectorAll("script")) run(script, output);
    }""",
    "scripts go to the head, last first": """html => {
        const output = document.body.appendChild(document.createElement("div"));
        output.innerHTML = html;
        for (const script of [...output.querySelectorAll("script")].reverse()) {
            run(script, document.head);
        }
    }""",
    "a shadow tree": """html => {
        const output = document.body.appendChild(document.createElement("div"));
        output.attachShadow({mode: "open"}).append(parsed(html));
    }""",
    "built off the page": """html => {
        const output = document.createElement("div");
        output.append(parsed(html));
        document.body.append(output);
    }""",
}
PAGE = """<!DOCTYPE html><script>
const parsed = html => document.createRange().createContextualFragment(html);
const run = ({text}, where) =>
    where.appendChild(Object.assign(document.createElement("script"), {text})).remove();
const heard = [];
addEventListener("keydown", event => heard.push(event.key));
</script><body>"""


def stepper(steps):
    with flow.record() as recording:
        x = flow.Tensor([1.0])
        for _ in range(steps):
            x = x + 1
    return flow.show(recording).drawing.output()["text/html"]


@pytest.mark.parametrize("host", HOSTS)
def test_several_views_in_one_output_that_is_shown_twice(page, host):
    page.set_content(PAGE)
    output = stepper(2) + stepper(3) + stepper(2)
    for _ in range(2):
        page.evaluate(HOSTS[host], output)
    page.locator(".tf-stepper").nth(4).press("End")
    steps = ["1 of 2", "1 of 3", "1 of 2", "1 of 2", "3 of 3", "1 of 2"]
    expect(page.locator(".tf-position")).to_have_text([f"Step {step}" for step in steps])


def test_a_notebook_hears_its_shortcuts_and_no_other_key(page):
    page.set_content(PAGE)
    page.evaluate(HOSTS["scripts stay in place"], stepper(2))
    for key in ["ArrowDown", "d", "Delete", "Enter", "Escape", "Shift+Enter", "Control+s"]:
        page.locator(".tf-stepper").press(key)
    assert page.evaluate("heard") == ["Escape", "Enter", "Control", "s"]
