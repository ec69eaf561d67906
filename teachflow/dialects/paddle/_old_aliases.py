"""Gives NumPy and Pillow back the plain aliases that Paddle's programs were written with."""

import numpy as np
from PIL import Image

NUMPY = {
    "int": int, "float": float, "complex": complex, "object": object, "str": str, "unicode": str,
    "bool8": np.bool_, "int0": np.intp, "float_": np.float64, "complex_": np.complex128,
    "string_": np.bytes_, "unicode_": np.str_,
    "Inf": np.inf, "Infinity": np.inf, "infty": np.inf, "PINF": np.inf, "NINF": -np.inf,
    "NaN": np.nan, "NAN": np.nan,
    "alltrue": np.all, "sometrue": np.any, "product": np.prod, "cumproduct": np.cumprod,
    "round_": np.round, "mat": np.asmatrix, "row_stack": np.vstack, "trapz": np.trapezoid,
}  # fmt: skip
PILLOW = {
    "ANTIALIAS": Image.Resampling.LANCZOS,
    "CUBIC": Image.Resampling.BICUBIC,
    "LINEAR": Image.Resampling.BILINEAR,
}


def restore() -> None:
    """A name that the installed version still has is left as it is."""
    vars(np).update({name: value for name, value in NUMPY.items() if name not in vars(np)})
    vars(Image).update({name: value for name, value in PILLOW.items() if name not in vars(Image)})
