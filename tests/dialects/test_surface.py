from importlib import import_module

import pytest


@pytest.mark.parametrize(
    ("module", "name"),
    [
        ("mindspore.train.quant", "export"),
        ("paddle.fluid.nets", "simple_img_conv_pool"),
        ("tensorflow.nn", "relu"),
    ],
)
def test_a_module_lists_its_own_names_and_not_its_imports(module, name):
    listed = dir(import_module(f"teachflow.dialects.{module}"))
    assert name in listed
    assert not {"Any", "UsageError", "publish"} & set(listed)
