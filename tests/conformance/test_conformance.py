"""Each case must give the answer that the real framework gave. `run.py` describes the files."""

import functools
import json
from pathlib import Path

import pytest

import teachflow
from tests.conformance import run

CASES = [
    pytest.param(
        answers.with_suffix(".py"), name, answer, id=f"{answers.parent.name}/{answers.stem}/{name}"
    )
    for answers in sorted(Path(__file__).parent.glob("*/*.json"))
    for name, answer in json.loads(answers.read_text(encoding="utf-8")).items()
]
load = functools.cache(run.load)


@pytest.mark.filterwarnings("ignore:.*(Fluid|Paddle v2|graph keeps):UserWarning")  # recorded quirks
@pytest.mark.parametrize(("path", "name", "recorded"), CASES)
def test_case(path, name, recorded, capfd):
    teachflow.enable()
    with capfd.disabled():  # some cases read what is printed, from the file descriptor
        answer = run.answer(load(path), name)
    assert list(run.differences(answer, recorded)) == []
