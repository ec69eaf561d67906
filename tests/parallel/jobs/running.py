"""A launch takes seconds, so one job runs many trials, and the tests read what each rank found."""

import pickle
from pathlib import Path

import teachflow as flow


def run_all(**trials):
    found = {}
    for name, trial in trials.items():
        flow.seed(0)
        flow.reset()
        found[name] = trial()
    Path(f"{flow.parallel.rank()}.pickle").write_bytes(pickle.dumps(found))


def refusal(function):
    try:
        function()
    except flow.TeachflowError as error:
        return str(error)
