import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest


@pytest.fixture
def fit():
    """A fresh, untrained line fit."""
    return SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[1] / "support/line_fit.py")))
