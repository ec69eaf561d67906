"""Colab breaks when pip replaces its packages, so our requirements must accept what it has."""

import tomllib
from pathlib import Path

from packaging.requirements import Requirement

# From pip-freeze.txt in github.com/googlecolab/backend-info, as it was on 19 August 2026.
FREEZE = """
    anywidget==0.9.21 babel==2.18.0
    contourpy==1.3.3 filelock==3.32.3 fonttools==4.63.0 graphviz==0.21
    h5py==3.16.0 ipykernel==6.17.1 ipython==7.34.0 ipywidgets==7.7.1 jupyter-client==7.4.9
    markdown-it-py==4.2.0 markupsafe==3.0.3 matplotlib==3.10.0 mdit-py-plugins==0.6.1
    nbclient==0.10.4 nbformat==5.11.1 numpy==2.1.3 pillow==11.3.0 pooch==1.9.0 protobuf==5.29.6
    pygments==2.21.0 requests==2.32.4 rich==13.9.4 safetensors==0.8.0 tqdm==4.67.3
    traitlets==5.7.1
"""
COLAB = dict(pin.split("==") for pin in FREEZE.split())
NOT_IN_COLAB = {"jupyterlab", "latex2mathml", "pygraphviz", "resvg-py"}

PROJECT = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))
REQUIRED = {r.name: r.specifier for r in map(Requirement, PROJECT["project"]["dependencies"])}


def test_every_requirement_accepts_colabs_version():
    assert set(REQUIRED) - set(COLAB) == NOT_IN_COLAB, "Look the new one up in Colab's list."
    assert [name for name in COLAB if COLAB[name] not in REQUIRED.get(name, COLAB[name])] == []


def test_the_lowest_kernel_that_we_allow_is_colabs():
    """CI has an environment of the lowest versions, which therefore stands for Colab."""
    for name in ("ipykernel", "ipython", "ipywidgets", "jupyter-client", "traitlets"):
        [lowest] = [bound.version for bound in REQUIRED[name] if bound.operator == ">="]
        assert lowest == COLAB[name].removesuffix(".0")
