"""Lesson 47: wrong answers with their hints."""

import numpy as np

from teachflow.notebook.checks import shipping
from tests.files.onnx.running import session


def predict(name="celsius", dtype="float32", then=lambda outputs: outputs[0]):
    return lambda path, rows: then(session(path).run(None, {name: rows.astype(dtype)}))


def byte(levels):
    return np.clip(levels, 0, 255).astype("uint8")


WRONG = {
    shipping.predict: [
        (predict(name="x"), "another name"),
        (predict(dtype="float64"), "takes float32"),
        (predict(then=list), "Return the first"),
        (predict(then=lambda outputs: outputs[0][0]), "all the rows"),
    ],
    shipping.kilobytes: [
        (200, "a bias too"),
        (50.5, "how many thousand"),
        (202_000, "in bytes"),
        (202_000 / 1024, "count 1000"),
        (200.4, "each output"),
        (1616, "32 bits"),
        (7, "Count the numbers"),
    ],
    shipping.to_bytes: [
        (lambda x, step, zero: np.round(x / step) + zero, "do not fit"),
        (lambda x, step, zero: (np.round(x / step) + zero).astype(int).astype("uint8"), "wrapped"),
        (lambda x, step, zero: np.clip(x / step + zero, 0, 255), "whole numbers"),
        (lambda x, step, zero: byte(x / step + zero), "Round first"),
        (lambda x, step, zero: byte(np.round(x / step)), "level `zero`"),
        (lambda x, step, zero: byte(np.round(x / step) - zero), "Add it"),
        (lambda x, step, zero: byte(np.round(x * step) + zero), "Solve"),
        (lambda x, step, zero: np.clip(np.round(x / step) + zero, 0, 255), "save nothing"),
    ],
}
