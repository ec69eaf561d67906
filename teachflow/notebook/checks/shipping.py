"""The checks of the lesson "Shipping a model"."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from teachflow.core.program import Program, input
from teachflow.core.tensor import Tensor
from teachflow.files.onnx.export import export_onnx
from teachflow.notebook.exercises import Mistake, call, exercise, expect, hinting, tr


@exercise
def predict(function: Any) -> str:
    with Program() as program:
        fahrenheit = input("celsius", [None, 1]) * 1.8 + 32
    with tempfile.TemporaryDirectory() as folder:
        export_onnx(program, path := Path(folder, "thermometer.onnx"), fahrenheit)
        name = "This file's input has another name. Ask the session."
        dtype = "These rows are float64, and the file takes float32."
        with hinting(Exception, "from input feed", name), hinting(Exception, "(double)", dtype):
            answer = call(function, path, np.array([[0.0], [100.0]]))
    if isinstance(answer, list):
        raise Mistake("`run` gives a list, with an array for each output. Return the first.")
    expect(answer, [32, 212], otherwise="Return the file's output for all the rows, as it is.")
    return "The check's file converts °C to °F, and you got 32 and 212 without seeing its code."


@exercise
def kilobytes(answer: Any) -> str:
    expect(
        answer,
        202,
        (200, "That is the weight. The layer has a bias too."),
        (50.5, "That is how many thousand numbers there are. Each takes four bytes."),
        (202_000, "That is in bytes. A kilobyte is 1000 of them."),
        (202_000 / 1024, "Nearly: count 1000 bytes to the kilobyte."),
        (200.4, "The bias has one number for each output, and not for each input."),
        (1616, "A float32 has 32 bits, which is 4 bytes."),
        otherwise="Count the numbers in the weight and in the bias. Each takes four bytes.",
    )
    return "50,000 weights and 500 biases, at four bytes each."


@exercise
def to_bytes(function: Any) -> str:
    x = np.array([-3.0, -0.26, 0.0, 0.07, 1.0, 40.0])
    answer = call(function, x, 0.1, 10)
    answer = answer.numpy() if isinstance(answer, Tensor) else np.asarray(answer)
    exact = np.rint(x / 0.1) + 10
    expect(
        answer,
        np.clip(exact, 0, 255),
        (exact, "Some of your levels do not fit in a byte. Clip them to 0 and 255."),
        (exact % 256, "A number past the end has wrapped round. Clip before you convert."),
        (np.clip(x / 0.1 + 10, 0, 255), "Levels are whole numbers. Round them."),
        (np.clip(x / 0.1 + 10, 0, 255).astype(int), "`astype` cuts the fraction off. Round first."),
        (np.clip(exact - 10, 0, 255), "0.0 should become the level `zero`."),
        (np.clip(exact - 20, 0, 255), "0.0 should become the level `zero`. Add it."),
        otherwise="Solve x = (level − zero) · step for the level. Then round it, and clip it.",
    )
    if answer.dtype != np.uint8:
        raise Mistake(
            tr(
                "The levels are right, but as {dtype} they save nothing. Use uint8.",
                dtype=answer.dtype,
            )
        )
    return "One byte each. −3 and 40 lie outside the range, so they got the levels 0 and 255."
