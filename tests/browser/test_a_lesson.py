"""A lesson as `teachflow lab` hands it out, on a laptop's screen."""

import nbformat
from playwright.sync_api import expect

from teachflow.course.fingerprints import fingerprint
from teachflow.course.handouts import handout
from teachflow.course.lessons import BUNDLED
from teachflow.files.bundled import LESSONS


def test_run_all_gets_through_a_lesson_whose_stepper_fits_the_screen(lab, tmp_path):
    copy = handout(BUNDLED).files["32_fitting_a_line.ipynb"]
    lab.page.set_viewport_size({"width": 1280, "height": 720})
    lab.open(nbformat.reads(copy.decode(), as_version=4))
    expect(lab.page.locator(".jp-OutputArea-output")).to_have_count(0)
    lab.run_all()
    expect(lab.page.locator(".jp-Cell-outputArea").last).to_contain_text("def sgd")

    saved = lab.save()
    nbformat.write(saved, tmp_path / "run.ipynb")
    assert fingerprint(tmp_path / "run.ipynb") == fingerprint(LESSONS / "32_fitting_a_line.ipynb")
    cells = [cell for cell in saved.cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    for cell in cells:
        failed = any(output.output_type == "error" for output in cell.outputs)
        assert failed == ("raises-exception" in cell.metadata.get("tags", [])), cell.source

    stepper = lab.page.locator(".tf-stepper")
    for step in range(1, 14):
        stepper.get_by_role("slider").fill(str(step))
        stepper.evaluate("stepper => stepper.scrollIntoView({block: 'start'})")
        for part in stepper.locator(".tf-toolbar, .tf-op.tf-lit, .tf-formula, .tf-numbers").all():
            expect(part).to_be_in_viewport(ratio=0.99)
