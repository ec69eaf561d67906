"""The rules for the optimizers' steps. They follow `teachflow_kernels/updates.py`."""

from teachflow.core.program import Node
from teachflow.core.tensor import Tensor
from teachflow.views.origins.lines import Known, lines
from teachflow.views.origins.parts import Arrays, Cells, Part, which_output
from teachflow_widgets.numbers import Array

# What each op remembers, in the order of its inputs and outputs.
MEMORY = {
    "sgd": [],
    "momentum": ["velocity"],
    "adagrad": ["moment"],
    "rmsprop": ["momentum", "mean_square", "mean_grad"],
    "adam": ["moment1", "moment2", "β₁ᵗ", "β₂ᵗ"],
    "adam_weight_decay": ["moment1", "moment2"],
}
_SETTINGS = {
    "momentum": "μ", "rho": "ρ", "beta1": "β₁", "beta2": "β₂", "epsilon": "ε", "decay": "decay",
}  # fmt: skip
_MOMENTS = [
    "new moment1 = β₁ · moment1 + (1 − β₁) · g",
    "new moment2 = β₂ · moment2 + (1 − β₂) · g²",
]
_EQUATIONS = {
    "sgd": ["new w = w − rate · g"],
    "momentum": ["new velocity = μ · velocity + g", "new w = w − rate · new velocity"],
    "nesterov": ["new velocity = μ · velocity + g", "new w = w − rate · (g + μ · new velocity)"],
    "adagrad": ["new moment = moment + g²", "new w = w − rate · g / (sqrt(new moment) + ε)"],
    "rmsprop": [
        "new mean_square = ρ · mean_square + (1 − ρ) · g²",
        "new mean_grad = mean_grad",
        "new momentum = μ · momentum + rate · g / sqrt(new mean_square − mean_grad² + ε)",
        "new w = w − new momentum",
    ],
    "centered": [
        "new mean_square = ρ · mean_square + (1 − ρ) · g²",
        "new mean_grad = ρ · mean_grad + (1 − ρ) · g",
        "new momentum = μ · momentum + rate · g / sqrt(new mean_square − new mean_grad² + ε)",
        "new w = w − new momentum",
    ],
    "adam": [
        *_MOMENTS,
        "bias correction = sqrt(1 − β₂ᵗ) / (1 − β₁ᵗ)",
        "new w = w − rate · bias correction · new moment1 / (sqrt(new moment2) + ε)",
        "new β₁ᵗ = β₁ᵗ · β₁",
        "new β₂ᵗ = β₂ᵗ · β₂",
    ],
    "adam_weight_decay": [
        *_MOMENTS,
        "new w = w − rate · (new moment1 / (sqrt(new moment2) + ε) + decay · w)",
    ],
}


def update(node: Node, arrays: Arrays, y: Tensor, at: Array) -> Part:
    memory = MEMORY[node.op.name]
    settings: Known = {
        symbol: node.attrs[key] for key, symbol in _SETTINGS.items() if key in node.attrs
    }
    # A power such as 0.998001 needs all its digits, since what counts is its distance from 1.
    cells = {
        name: Cells(x, at % arrays[x].size, digits=6 if name.endswith("ᵗ") else 4)
        for name, x in zip(["w", "g", "rate", *memory], node.inputs)
    }
    variant = next((flag for flag in ("nesterov", "centered") if node.attrs.get(flag)), "")
    found = lines({**cells, **settings}, *_EQUATIONS[variant or node.op.name])
    return found["new " + ["w", *memory][which_output(node, y)]].part
