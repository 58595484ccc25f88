"""The Triton kernels beside PyTorch's operations: on the GPU, or else in Triton's interpreter."""

import copy
import os

import pytest

pytest.importorskip("torch", reason="needs PyTorch")

import torch
from tokin_train.norm import Norm

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
os.environ["TRITON_INTERPRET"] = str(int(DEVICE == "cpu"))
pytest.importorskip("triton", reason="needs Triton")


@pytest.mark.parametrize("has_skip", [False, True])
@pytest.mark.parametrize(("channels", "activation"), [(72, "relu"), (24, "swish")])
def test_outputs_gradients_and_statistics(channels, activation, has_skip):
    torch.manual_seed(1)
    plain = Norm(channels, activation).to(DEVICE)
    for vector in (plain.scale, plain.shift, plain.mean):
        vector.data.normal_()
    fused = copy.deepcopy(plain)
    fused.is_fused = True
    x, skip, gradient = (torch.randn(7, 9, 9, channels, device=DEVICE) * 2 + 1 for _ in range(3))
    inputs = [x.requires_grad_(), *[skip.requires_grad_()] * has_skip]

    def results(norm):
        y = norm(*inputs)
        return [y, *torch.autograd.grad(y, [*inputs, norm.scale, norm.shift], gradient), norm.mean, norm.variance]

    torch.testing.assert_close(results(fused), results(plain), atol=2e-4, rtol=1e-4)
