"""An operator's settings in a file, each stored with its name and its kind.

Real Paddle stores many more than our table takes. One of those may be passed over only if that
cannot change a result.
"""

import inspect
from collections.abc import Mapping
from typing import Any

import numpy as np

from teachflow.dialects.paddle.fluid.operators.table import TABLE
from teachflow.dialects.paddle.fluid.saving.schema import ATTRIBUTE_FIELDS

# Any value will do. A name with an operator in front holds for that operator alone.
HINTS = {
    # Bookkeeping.
    "op_callstack", "op_device", "op_namescope", "op_role", "op_role_var", "trainer_id",
    "@ALL_KERNELS_MUST_COMPUTE_RUNTIME_SHAPE@",
    # Ways of computing the same numbers.
    "exhaustive_search", "force_cpu", "use_cudnn", "use_mkldnn", "workspace_size_MB",
    "numeric_stable_mode", "is_sparse", "grad_inplace", "gather.overwrite",
    "softmax.data_format", "transpose2.data_format", "x_data_format", "y_data_format",
    "rnn_memory_helper.dtype",
    # Paddle's layer stores its beta under this name, which the operator never reads.
    "swish.slope",
    # An operator that acts differently in testing takes this. The others only keep less.
    "is_test",
    # With no servers listed in `epmap`, there is nobody to fetch from.
    "remote_prefetch",
}  # fmt: skip

# These do matter, except at real Paddle's default.
DEFAULTS: dict[str, Any] = {
    # Quantized arithmetic.
    "use_quantizer": False, "force_fp32_output": False, "scale_x": 1, "scale_y": [1],
    "scale_out": 1, "Scale_x": 1, "Scale_y": 1, "Scale_in": 1, "Scale_out": 1,
    "Scale_in_eltwise": 1, "Scale_weights": [1],
    # Neighbouring operators that were merged into this one.
    "fuse_activation": "", "fuse_alpha": 0, "fuse_beta": 0, "fuse_brelu": False,
    "fuse_brelu_threshold": 6, "fuse_relu": False, "fuse_relu_before_depthwise_conv": False,
    "fuse_residual_connection": False, "fuse_with_relu": False, "fused_reshape_Out": [],
    "fused_transpose_Out": [], "head_number": 1,
    # Embeddings that live on servers.
    "is_distributed": False, "epmap": [], "height_sections": [], "table_names": [],
    # Variants that the table lacks.
    "dtype": -1, "in_dtype": -1, "out_dtype": -1, "keepdims": False, "diag_num": 0,
    "diag_step": 0, "diag_val": 1, "trainable_statistics": False, "ref_level": -1,
}  # fmt: skip


def parameters(type: str) -> dict[str, inspect.Parameter]:
    """The input slots and the attributes that the table takes for this operator."""
    found = inspect.signature(TABLE[type].translate).parameters
    return {name: parameter for name, parameter in found.items() if name != "lod"}


def changes_nothing(type: str, name: str, value: Any) -> bool:
    is_hint = name in HINTS or f"{type}.{name}" in HINTS
    return is_hint or (name in DEFAULTS and value == DEFAULTS[name])


def for_testing(type: str, attrs: Mapping[str, Any]) -> dict[str, Any]:
    """What to store: test mode, and our defaults spelt out, since Paddle's may be others."""
    stored = {}
    for name, parameter in parameters(type).items():
        value: Any = True if name == "is_test" else attrs.get(name, parameter.default)
        if name[0].isupper() or value is None or (name.endswith("_values") and not len(value)):
            continue
        # Paddle insists on the kind, and Python lets a 1 stand for 1.0 or for True.
        kind = bool if name == "bool_values" else parameter.annotation
        stored[name] = np.asarray(value, kind if kind in (float, bool) else None)
    return stored


def encode(name: str, value: Any) -> dict[str, Any]:
    array = np.asarray(value)
    if name == "sub_block":
        one = many = "block_idx"
    elif array.dtype.kind in "iu" or not array.size:
        short = name != "int64_values" and (array == array.astype("int32")).all()
        one, many = ("i", "ints") if short else ("l", "longs")
    else:
        fields = {"f": ("f", "floats"), "b": ("b", "bools"), "U": ("s", "strings")}
        one, many = fields[array.dtype.kind]
    field, plain = (many, array.ravel().tolist()) if array.ndim else (one, array.item())
    return {"name": name, "type": ATTRIBUTE_FIELDS.index(field), field: plain}


def decode(attr: Any) -> tuple[str, Any]:
    field = ATTRIBUTE_FIELDS[attr.type]
    value = getattr(attr, field)
    if field == "f":  # stored as a float32, in which 0.001 has become 0.0010000000475
        return attr.name, float(str(np.float32(value)))
    return attr.name, value if isinstance(value, int | str | bytes) else list(value)
