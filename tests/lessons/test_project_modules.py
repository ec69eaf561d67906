"""Wrong answers to the project on layers and optimizers, which `test_hints.py` tries."""

import nbformat

from lessons.store import execute
from teachflow.files.bundled import LESSONS
from teachflow.notebook.checks import project_modules as check
from tests.lessons.projects import solutions_of
from tests.lessons.test_notebooks import read, verdicts

changed = solutions_of("project_modules")
FIND = "find_parameters"
MAXIMUM = "scores - scores.max(axis=-1, keepdims=True)"
LOG = "shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))"
RATIO = "np.exp(shifted) / np.exp(shifted).sum(axis=-1, keepdims=True)"
VELOCITY = "self.velocity[name] = self.momentum * self.velocity[name] + p.grad"
CORRECT_M, CORRECT_V = " / (1 - self.beta1**self.t)", " / (1 - self.beta2**self.t)"
BACKWARD = "            backward(loss)\n"
STEP = "            optimizer.step()"

WRONG = {
    check.find_parameters: [
        (changed(FIND, "{path: value}", "[value]"), "Always return a dictionary"),
        (changed(FIND, "{path: value}", "{path: value.data}"), "Parameters themselves"),
        (changed(FIND, "(value, Parameter)", "(value, Tensor)"), "plain Tensor"),
        (changed(FIND, 'f"{path}.{name}"', "name"), "attribute's name to the path"),
        (changed(FIND, 'f"{path}.{number}"', "path"), "each position"),
        (changed(FIND, "list | tuple", "list"), "Search a tuple"),
    ],
    check.linear: [
        (changed("Linear", "Parameter(np.zeros", "Tensor(np.zeros"), "must be a `Parameter`"),
        (changed("Linear", "(inputs, outputs))", "(outputs, inputs))"), "shape (50, 200)"),
        (changed("Linear", "np.sqrt(2 / inputs)", "0"), "Draw them at random"),
        (changed("Linear", "np.sqrt(2 / inputs)", "2 / inputs"), "square root"),
        (changed("Linear", "2 / inputs", "2 / outputs"), "not of outputs"),
        (changed("Linear", "2 / inputs", "1 / inputs"), "0.1, not 0.07"),
        (changed("Linear", "random.normal", "random.uniform"), "mean is 0"),
        (changed("Linear", "np.zeros(outputs)", "np.ones(outputs)"), "starts as zeros"),
        (changed("Linear", " + self.bias", ""), "Add the bias"),
        (changed("Linear", "+ self.bias", "+ self.bias.data"), "they get no gradient"),
    ],
    check.sequential: [
        (changed("Sequential", "x = layer(x)", "x = layer.forward(x)"), "may be a function"),
        (changed("Sequential", "x = layer(x)", "return layer(x)"), "Only the first"),
        (
            changed(
                "Sequential", "x = layer(x)\n        return x", "y = layer(x)\n        return y"
            ),
            "the first `x`",
        ),
        (
            changed("Sequential", "self.layers =", "self.f =", "self.layers:", "self.f:"),
            "`self.layers`",
        ),
        (changed("Sequential", "list | tuple", "list"), "uses stage 1"),
    ],
    check.log_softmax: [
        (changed("log_softmax", LOG, RATIO), "Return their logarithms"),
        (changed("log_softmax", LOG, f"np.log({RATIO})"), "rounded to 0"),
        (changed("log_softmax", MAXIMUM, "scores"), "overflows"),
        (changed("log_softmax", MAXIMUM, "scores - scores.max()"), "each row's own"),
        (changed("log_softmax", MAXIMUM, "scores - scores.max(axis=-1)"), "Keep the axis"),
        (changed("log_softmax", "sum(axis=-1, keepdims=True)", "sum()"), "add up to 1"),
        (changed("log_softmax", "sum(axis=-1", "sum(axis=1"), "shape (2, 2, 2)"),
        (changed("log_softmax", MAXIMUM, "scores; scores -= 1"), "changed afterwards"),
    ],
    check.cross_entropy: [
        (changed("CrossEntropy", "-log_softmax", "log_softmax"), "minus the logarithm"),
        (changed("CrossEntropy", "labels].mean()", "labels].sum()"), "Take the mean"),
        (changed("CrossEntropy", "labels].mean()", "labels]"), "Take their mean"),
        (changed("CrossEntropy", "[rows,", "[:,"), "whole columns"),
        (changed("CrossEntropy", "errors / len(scores)", "errors"), "number of samples"),
        (changed("CrossEntropy", "/ len(scores)", "/ scores.size"), "not the scores"),
        (changed("CrossEntropy", "[g * errors", "[errors"), "upstream gradient"),
        (
            changed("CrossEntropy", "np.exp(log_softmax(scores))", "log_softmax(scores)"),
            "not their log",
        ),
        (
            changed(
                "CrossEntropy",
                "np.exp(log_softmax(scores))",
                "np.exp(scores) / np.exp(scores).sum(1)[:, None]",
            ),
            "here too",
        ),
        (changed("CrossEntropy", MAXIMUM, "scores"), "uses stage 4"),
    ],
    check.momentum: [
        (
            changed("Momentum", "- self.rate * self.velocity", "+ self.rate * self.velocity"),
            "uphill",
        ),
        (changed("Momentum", "self.rate * self.velocity", "self.velocity"), "learning rate"),
        (
            changed("Momentum", "p.data = p.data - self.rate * self.v", "p = p.data - self.v"),
            "not changed",
        ),
        (changed("Momentum", VELOCITY, "self.velocity[name] = p.grad"), "forgotten"),
        (changed("Momentum", VELOCITY, VELOCITY + " * (1 - self.momentum)"), "whole gradient"),
        (changed("Momentum", "self.momentum * ", "0.9 * "), "not always 0.9"),
    ],
    check.adam: [
        (changed("Adam", "self.t += 1", "pass"), "division by 0"),
        (changed("Adam", " + 1e-8", ""), "division by 0"),
        (changed("Adam", CORRECT_M, "", CORRECT_V, ""), "bias correction"),
        (changed("Adam", CORRECT_M, ""), "Correct `m`"),
        (changed("Adam", CORRECT_V, ""), "Correct `v`"),
        (changed("Adam", "np.sqrt(v)", "v"), "square root of `v`"),
        (changed("Adam", "np.sqrt(v) + 1e-8", "np.sqrt(v + 1e-8)"), "after the square root"),
        (
            changed(
                "Adam", "self.t += 1", "pass", "self.m[name] = ", "self.t += 1; self.m[name] = "
            ),
            "once in each step",
        ),
        (changed("Adam", " m = self.m", " m = self.m[name] = self.m"), "without their correction"),
    ],
    check.train: [
        (changed("train", "range(0, len(x),", "range(0, len(x) - batch_size,"), "smaller batch"),
        (changed("train", "range(epochs)", "range(1)"), "for each epoch"),
        (changed("train", "np.random.permutation", "np.arange"), "random order"),
        (
            changed("train", "np.random.permutation", "np.random.RandomState(0).permutation"),
            "new order",
        ),
        (changed("train", "permutation(len(x))", "choice(len(x), len(x))"), "exactly once"),
        (changed("train", "y[batch]", "y[start : start + batch_size]"), "do not belong"),
        (
            changed("train", "model(x[batch]), y[batch]", "y[batch], model(x[batch])"),
            "output first",
        ),
        (changed("train", BACKWARD, "", STEP, f"{STEP}\n{BACKWARD}"), "before `optimizer.step()`"),
        (changed("train", STEP, STEP[4:]), "`optimizer.step()` once for each batch"),
        (changed("train", "report_loss(loss)", "pass"), "`report_loss(loss)` once"),
    ],
}


def test_it_runs_on_a_students_own_autodiff():
    project = read("solutions/08_project_modules.ipynb")
    answers = str(LESSONS / "solutions" / "04_project_autodiff.ipynb")
    own = (
        f"import shutil; shutil.copy({answers!r}, '.')",
        "%%capture\n%run 04_project_autodiff.ipynb",
    )
    project.cells[2:2] = map(nbformat.v4.new_code_cell, own)
    project.cells.append(
        nbformat.v4.new_code_cell("print(type(loss).__module__, accuracy() > 0.7)")
    )
    execute(project)
    assert project.cells[-1].outputs[0].text == "__main__ True\n"
    assert [verdict for verdict in verdicts(project) if not verdict.startswith("Correct")] == []
