"""Tells nbval which parts of a lesson's outputs may differ from run to run."""

import pytest

from tests.support.launching import mpiexec_or_skip
from tests.support.pretrained import GPT2_LESSON, name_or_skip


def pytest_itemcollected(item):
    if item.path.name == GPT2_LESSON and item.path.parent.name == "lessons":
        item.add_marker("pretrained")


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    if item.path.name == "46_several_processes.ipynb" and item.path.parent.name == "lessons":
        mpiexec_or_skip()
    if item.path.name == GPT2_LESSON and item.path.parent.name == "lessons":
        name_or_skip("distilbert/distilgpt2")


def pytest_collectstart(collector):
    if collector.path.suffix == ".ipynb" and hasattr(collector, "skip_compare"):
        # Pictures depend on the machine's fonts. Their facts are in text/plain, which is compared.
        collector.skip_compare += ("text/html", "image/svg+xml")
        collector.sanitize_patterns[r"(?m)^\d{10}\t"] = "TIME\t"  # how Fluid's Print starts
        collector.sanitize_patterns[r"In ?\[\d+\]"] = "In[N]"  # nbval does not number its cells
        collector.sanitize_patterns[r"loss is \d\.\d+"] = "loss is N"  # LossMonitor rounds nothing
