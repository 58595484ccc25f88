"""The Triton kernels beside PyTorch's operations: on the GPU, or else in Triton's interpreter."""

import copy
import os

import pytest

pytest.importorskip("torch", reason="needs PyTorch")

import torch
from tokin_train.attention import AttentionBlock
from tokin_train.layout import Layout
from tokin_train.norm import Norm

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
os.environ["TRITON_INTERPRET"] = str(int(DEVICE == "cpu"))
pytest.importorskip("triton", reason="needs Triton")


@pytest.mark.parametrize("has_skip", [False, True])
@pytest.mark.parametrize(("channels", "activation"), [(72, "relu"), (24, "swish")])
def test_a_norms_outputs_gradients_and_statistics(channels, activation, has_skip):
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


@pytest.mark.parametrize(("channels", "heads", "width"), [(192, 2, 128), (128, 1, 96)])
def test_an_attention_blocks_output_and_gradients(channels, heads, width):
    torch.manual_seed(1)
    block = AttentionBlock(Layout(1, channels, heads=heads, feed_forward_width=width)).to(DEVICE)
    # Large gains make the softmax sharp, and the block's own terms as large as the skip.
    for gain in (block.attention_gain, block.feed_forward_gain):
        gain.data.uniform_(1, 4)
    dtype, tolerance = (torch.bfloat16, 0.02) if DEVICE == "cuda" else (torch.float32, 1e-5)
    x, gradient = (
        torch.randn(2, 9, 9, channels, device=DEVICE) * torch.rand(2, 9, 9, 1, device=DEVICE).exp() / 4
        for _ in range(2)
    )

    def results(x):
        y = block(x.requires_grad_())
        return [y, *torch.autograd.grad(y, [x, *block.parameters()], gradient.to(x.dtype))]

    plain = results(x)
    block.is_fused = True
    fused = results(x.to(dtype))
    assert not torch.equal(fused[0].float(), plain[0]), "the kernels did not run"
    for ours, theirs in zip(fused, plain, strict=True):
        assert (ours - theirs).norm() < tolerance * theirs.norm()
