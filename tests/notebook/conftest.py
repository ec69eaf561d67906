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
    return lambda html: json.loads(re.search(r"^mount\((.*), start\);$", html, re.M)[1])["data"]
