import numpy as np
import pytest
from numpy.testing import assert_allclose

import teachflow as flow
from tests.nn.resnet import RECORDED, pictures, resnet18
from tests.support.pretrained import file_or_skip


@pytest.mark.pretrained
def test_a_resnet_trained_in_pytorch_gives_pytorchs_outputs():
    path, model = file_or_skip("timm/resnet18.a1_in1k", "model.safetensors"), resnet18(flow.nn)
    flow.load_checkpoint(path, model)
    with flow.no_grad():
        assert_allclose(model.eval()(pictures()).numpy(), np.load(RECORDED), atol=1e-4)
