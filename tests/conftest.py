import json
import os
import re

import pytest

import teachflow as flow
from tests.support.places import StrictPlace, gpu_or_skip, pretend_gpu

# The folders whose tests start no kernel, browser or server.
QUICK = "compiler conformance core data dialects graphs kernels models nn ops text training widgets"


def pytest_itemcollected(item):
    folder = item.nodeid.removeprefix("tests/").partition("/")[0]
    if folder in QUICK.split():
        item.add_marker("quick")


@pytest.fixture(autouse=True)
def fresh_teachflow():
    flow.seed(0)
    flow.reset()


@pytest.fixture(params=["cpu", "strict", pytest.param("gpu", marks=pytest.mark.gpu)])
def place(request):
    """Each device in turn. The strict one keeps a GPU's rules, and needs no GPU."""
    return {"cpu": flow.CPUPlace, "strict": StrictPlace, "gpu": gpu_or_skip}[request.param]()


@pytest.fixture(params=["stand_in", pytest.param("real", marks=pytest.mark.gpu)])
def gpu(request, monkeypatch):
    """CUDAPlace(0), on the stand-in for CuPy and then on a GPU."""
    place = gpu_or_skip() if request.param == "real" else pretend_gpu(monkeypatch)
    yield place
    flow.reset()
    place.limit_memory(0)  # which means no limit


@pytest.fixture
def stepper_data():
    """Reads what the stepper's script is given out of a page or an output."""

    def read(html, which=0):
        found = re.findall(r"^mount\((.*), start\);$", html, re.M)
        return [data for text in found if "steps" in (data := json.loads(text)["data"])][which]

    return read


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    return report if item.get_closest_marker("gpu") else _failing_if_skipped_in_ci(report)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _failing_if_skipped_in_ci((yield))


def _failing_if_skipped_in_ci(report):
    if os.environ.get("CI") and report.skipped and not hasattr(report, "wasxfail"):
        reason = report.longrepr[-1]
        report.outcome, report.longrepr = "failed", f"In CI only gpu tests may skip. {reason}"
    return report
