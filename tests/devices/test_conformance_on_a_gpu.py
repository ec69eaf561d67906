"""Every conformance case once more, with its dialect sent to the GPU."""

import json
from contextlib import nullcontext
from importlib import import_module

import pytest

import teachflow as flow
from tests.conformance import run
from tests.conformance.test_conformance import CASES, load

# A tensor on a GPU cannot share its memory with a NumPy array.
ON_ANY_DEVICE = [case for case in CASES if not case.id.endswith("from_numpy_follows_its_array")]


def sent_to(gpu, dialect, monkeypatch):
    """The Paddle cases name the CPU themselves, so they are overruled."""
    if dialect == "tensorflow":
        return import_module("tensorflow").device("/GPU:0")
    if dialect == "fluid":
        monkeypatch.setattr(flow.Executor, "__init__", lambda e, place: setattr(e, "place", gpu))
    elif dialect == "paddle_v2":
        import_module("paddle.v2").init(use_gpu=True)
    else:
        import_module("mindspore").set_context(device_target="GPU")
    return nullcontext()


@pytest.mark.filterwarnings("ignore:.*(Fluid|Paddle v2):UserWarning")  # recorded quirks
@pytest.mark.parametrize(("path", "name", "recorded"), ON_ANY_DEVICE)
def test_case(path, name, recorded, gpu, monkeypatch, capfd):
    flow.enable()
    module = load(path)
    dialect = path.stem.removeprefix("on_") if path.parent.name == "public" else path.parent.name
    with sent_to(gpu, dialect, monkeypatch), capfd.disabled():
        answer = run.answer(module, name)
    recorded = json.loads(json.dumps(recorded).replace("CPUPlace", repr(gpu)))  # Print names it
    assert list(run.differences(answer, recorded)) == []
