"""The layers at the end of a classifier: probabilities, losses and accuracy."""

from typing import Any

from teachflow.dialects.paddle.fluid._builder import Builder
from teachflow.dialects.paddle.fluid._dtypes import var_type
from teachflow.dialects.paddle.fluid._variable import Variable
from teachflow.dialects.paddle.fluid.operators.classification import IGNORED
from teachflow.dialects.surface import refuse_unless_default

__all__ = [
    "accuracy", "cos_sim", "cross_entropy", "label_smooth", "log_loss", "log_softmax",
    "sigmoid_cross_entropy_with_logits", "smooth_l1", "softmax", "softmax_with_cross_entropy",
    "topk",
]  # fmt: skip


def softmax(
    input: Variable, use_cudnn: bool = False, name: str | None = None, axis: int = -1
) -> Variable:
    """Scores turned into probabilities that add up to 1 along `axis`."""
    return Builder("softmax", name).op(X=input, axis=axis)


def log_softmax(
    input: Variable, axis: int | None = None, dtype: Any = None, name: str | None = None
) -> Variable:
    """The log of softmax, computed in `dtype` if one is given."""
    layer = Builder("log_softmax", name)
    if dtype is not None:
        input = layer.op("cast", X=input, in_dtype=input.dtype, out_dtype=var_type(dtype))
    return layer.op("log", X=layer.op("softmax", X=input, axis=-1 if axis is None else axis))


def cross_entropy(
    input: Variable, label: Variable, soft_label: bool = False, ignore_index: int = IGNORED
) -> Variable:
    """−log of the probability given to each label. `input` must be probabilities already."""
    if soft_label:
        refuse_unless_default("soft_label", ignore_index=(ignore_index, IGNORED))
        return Builder("cross_entropy").op(X=input, Label=label, soft_label=True)
    return Builder("cross_entropy2").op(X=input, Label=label, ignore_index=ignore_index)


def softmax_with_cross_entropy(
    logits: Variable,
    label: Variable,
    soft_label: bool = False,
    ignore_index: int = IGNORED,
    numeric_stable_mode: bool = True,
    return_softmax: bool = False,
    axis: int = -1,
) -> Any:
    """cross_entropy(softmax(logits), label) as one operator, and the softmax too if asked."""
    if soft_label:
        refuse_unless_default("soft_label", ignore_index=(ignore_index, IGNORED))
    outputs = Builder("softmax_with_cross_entropy").ops(
        Logits=logits, Label=label, soft_label=soft_label, ignore_index=ignore_index, axis=axis
    )
    [loss], [probabilities] = outputs["Loss"], outputs["Softmax"]
    return (loss, probabilities) if return_softmax else loss


def sigmoid_cross_entropy_with_logits(
    x: Variable,
    label: Variable,
    ignore_index: int = IGNORED,
    name: str | None = None,
    normalize: bool = False,
) -> Variable:
    """The loss of each element as a yes-or-no answer. `normalize` divides by how many count."""
    return Builder("sigmoid_cross_entropy_with_logits", name).op(
        X=x, Label=label, ignore_index=ignore_index, normalize=normalize
    )


def log_loss(input: Variable, label: Variable, epsilon: float = 1e-4, name: Any = None) -> Variable:
    """The cross-entropy of each probability as a yes-or-no answer."""
    return Builder("log_loss", name).op(Predicted=input, Labels=label, epsilon=epsilon)


def smooth_l1(x: Variable, y: Variable, *, sigma: float | None = None) -> Variable:
    """For each sample, the sum of losses that are squares near 0 and straight lines beyond."""
    return Builder("smooth_l1_loss").op(X=x, Y=y, sigma=sigma or 1.0)


def label_smooth(
    label: Variable, *, epsilon: float = 0.1, dtype: Any = "float32", name: str | None = None
) -> Variable:
    """One-hot rows, with the fraction `epsilon` of each spread evenly over the classes."""
    refuse_unless_default("label_smooth", dtype=(var_type(dtype), label.dtype))
    return Builder("label_smooth", name).op(X=label, epsilon=float(epsilon))


def cos_sim(X: Variable, Y: Variable) -> Variable:
    """The cosine of the angle between each row of X and that of Y, or Y's only row."""
    return Builder("cos_sim").op(X=X, Y=Y)


def topk(input: Variable, k: int | Variable, name: str | None = None) -> tuple[Variable, Variable]:
    """The k largest along the last axis, and their positions."""
    count: dict[str, Any] = {"K": k} if isinstance(k, Variable) else {"k": k}
    [values], [positions] = Builder("top_k", name).ops(X=input, **count).values()
    values.stop_gradient = positions.stop_gradient = True
    return values, positions


def accuracy(
    input: Variable,
    label: Variable,
    k: int = 1,
    correct: Variable | None = None,
    total: Variable | None = None,
) -> Variable:
    """The share of samples whose label is in their top k. The counts go in `correct`, `total`."""
    values, positions = topk(input, k)
    counts = {slot: v for slot, v in [("Correct", correct), ("Total", total)] if v is not None}
    outputs = Builder("accuracy").ops(into=counts, Out=values, Indices=positions, Label=label)
    return outputs["Accuracy"][0]
