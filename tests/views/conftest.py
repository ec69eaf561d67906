import json
import re
import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest


@pytest.fixture
def fit():
    """A fresh, untrained line fit."""
    return SimpleNamespace(**runpy.run_path(str(Path(__file__).with_name("line_fit.py"))))


@pytest.fixture
def stepper_data():
    """Reads what the stepper's script is given out of a page or an output."""

    def read(html, which=0):
        found = re.findall(r"^mount\((.*), start\);$", html, re.M)
        return [data for text in found if "steps" in (data := json.loads(text)["data"])][which]

    return read
