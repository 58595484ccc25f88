"""Turns an ONNX network back into one that can be trained, with the same outputs.

The engine's importer folds the batch norms away, as most exporters already have. New ones are fitted to the data.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from .attention import RMS_EPSILON, AttentionBlock
from .binding import BOARD_PLANES, POLICY_CHANNELS, SQUARES, Operation, read_network
from .errors import Error
from .layout import HEAD_CHANNELS, Layout
from .network import Block, Network
from .norm import Norm
from .weights import ROW_LENGTH

CENTRE_TAP = 4


def _outline(operation: Operation) -> str:
    """All of it but its numbers."""
    parts = ", ".join(map(_outline, operation.parts))
    return f"{operation.kind} {operation.activation} {operation.weights.shape} ({parts})"


def _outlines_of(layout: Layout) -> list[str]:
    """Those of the trunk and the heads of a network that was exported with this layout."""
    channels, activation, width = layout.channels, layout.activation, layout.feed_forward_width

    def operation(kind: str, *parts: Operation, then: str = "none", shape: tuple[int, ...] = (0,)) -> Operation:
        return Operation(kind, then, np.empty(shape), np.empty(0), list(parts))

    def layer(outputs: int, taps: int, inputs: int, then: str = "none") -> Operation:
        return operation("layer", then=then, shape=(outputs, taps, inputs))

    if layout.has_attention:
        inner, norm = layout.heads * HEAD_CHANNELS, operation("RMS norm")
        attention = operation("attention", *[layer(inner, 1, channels)] * 3, shape=(inner,))
        swiglu = operation("SwiGLU", layer(width, 1, channels, "swish"), layer(width, 1, channels))
        block = [
            operation("residual block", norm, attention, layer(channels, 1, inner)),
            operation("residual block", norm, swiglu, layer(channels, 1, width)),
        ]
        stem = [layer(channels, 9, BOARD_PLANES + layout.flags), operation("bias by square", then=activation)]
        trunk = [*stem, *block * layout.blocks, operation("batch norm", then=activation, shape=(channels,))]
    else:
        branch = [layer(channels, 9, channels, activation), layer(channels, 9, channels)]
        if layout.se_channels:
            both = layer(layout.se_channels, 1, channels, activation), layer(channels, 1, layout.se_channels)
            branch = [branch[0], branch[0], operation("squeeze-and-excitation", *both)]
        stem = [layer(channels, 9, BOARD_PLANES + layout.flags, activation)]
        trunk = stem + [operation("residual block", *branch, then=activation)] * layout.blocks
    policy = [layer(POLICY_CHANNELS, 1, channels), operation("bias by square")]
    value = [
        layer(layout.value_channels, 1, channels, activation),
        layer(layout.value_width, SQUARES, layout.value_channels, activation),
        layer(1, 1, layout.value_width),
    ]
    return [_outline(each) for each in trunk + policy + value]


def _layout_of(trunk: list[Operation], value: list[Operation]) -> Layout:
    """Goes by the first block. Raises IndexError if that is of no layout."""
    channels, _, inputs = trunk[0].weights.shape
    blocks = [each.parts for each in trunk if each.kind == "residual block"]
    layout = Layout(len(blocks), channels, value[0].activation, flags=inputs - BOARD_PLANES)
    layout = replace(layout, value_channels=len(value[0].bias), value_width=len(value[1].bias))
    if blocks[0][1].kind == "attention":
        heads, width = len(blocks[0][1].weights) // HEAD_CHANNELS, blocks[1][2].weights.shape[2]
        return replace(layout, blocks=len(blocks) // 2, heads=heads, feed_forward_width=width)
    return replace(layout, se_channels=len(blocks[0][-1].parts[0].bias) if blocks[0][-1].parts else 0)


def _assign(parameter: Tensor, values: Tensor) -> None:
    parameter.copy_(values.reshape(parameter.shape))


def _unit_rows(layer: Operation, norm: Norm) -> Tensor:
    """The weights at the length of fresh ones, so that a learning rate means the same. The norm makes up for it."""
    weights = torch.from_numpy(layer.weights)
    factor = (weights.flatten(1).square().sum(1).sqrt() / ROW_LENGTH).clamp(min=1e-12)
    norm.unfold(factor, torch.from_numpy(layer.bias))
    return weights / factor[:, None, None]


def _assign_dense(module: nn.Linear, layer: Operation) -> None:
    _assign(module.weight, torch.from_numpy(layer.weights))
    _assign(module.bias, torch.from_numpy(layer.bias))


def _assign_residual_block(block: Block, branch: list[Operation]) -> None:
    _assign(block.first, _unit_rows(branch[0], block.first_norm))
    _assign(block.second, _unit_rows(branch[1], block.second_norm))
    if block.has_se:
        _assign_dense(block.squeeze, branch[2].parts[0])
        _assign_dense(block.excite, branch[2].parts[1])


def _assign_attention_block(block: AttentionBlock, first: list[Operation], second: list[Operation]) -> None:
    """The norms' gains stay at 1, since the weights already hold them."""
    (first_norm, attention, projection), (second_norm, swiglu, down) = first, second
    by_parameter = attention.parts, [projection], swiglu.parts, [down]
    if any(layer.bias.any() for layers in by_parameter for layer in layers):
        raise Error("its attention blocks have biases")
    if first_norm.bias != np.float32(RMS_EPSILON) or second_norm.bias != np.float32(RMS_EPSILON):
        raise Error(f"its RMS norms have another epsilon than {RMS_EPSILON}")
    for parameter, layers in zip(block.matrices(), by_parameter, strict=True):
        _assign(parameter, torch.cat([torch.from_numpy(layer.weights) for layer in layers]))
    _assign(block.frequencies, torch.from_numpy(attention.weights))


def _assign_trunk(network: Network, trunk: list[Operation]) -> None:
    stem = _unit_rows(trunk[0], network.stem_norm)
    _assign(network.stem, stem[:, :, :BOARD_PLANES])
    _assign(network.stem_flags, stem[:, CENTRE_TAP, BOARD_PLANES:])
    branches = (each.parts for each in trunk if each.kind == "residual block")
    for block in network.residual_blocks():
        _assign_residual_block(block, next(branches))
    for attention_block in network.attention_blocks():
        _assign_attention_block(attention_block, next(branches), next(branches))
    if network.layout.has_attention:
        _assign(network.square_bias, torch.from_numpy(trunk[1].bias).view(SQUARES, -1) / network.stem_norm.folded()[0])
        network.final_norm.unfold(torch.from_numpy(trunk[-1].weights), torch.from_numpy(trunk[-1].bias))


def _trainable(trunk: list[Operation], policy: list[Operation], value: list[Operation]) -> Network:
    try:
        layout = _layout_of(trunk, value)
    except IndexError:
        layout = None
    if not layout or layout.activation == "none" or _outlines_of(layout) != list(map(_outline, trunk + policy + value)):
        raise Error("it needs blocks that are all alike and not pre-activation, one activation, and dlshogi's heads")
    network = Network(layout)
    _assign_trunk(network, trunk)
    _assign(network.policy, torch.from_numpy(policy[0].weights))
    _assign(network.policy_bias, torch.from_numpy(policy[1].bias).view(SQUARES, -1).T)
    _assign(network.value_features, _unit_rows(value[0], network.value_norm))
    _assign_dense(network.value_hidden, value[1])
    _assign_dense(network.value_output, value[2])
    return network.eval()


@torch.no_grad()
def import_onnx(path: Path) -> Network:
    """Call fit_norms() before training it."""
    parts = read_network(path)
    try:
        return _trainable(*parts)
    except Error as error:
        raise Error(f"cannot train {path}: {error}") from error


@torch.no_grad()
def fit_norms(network: Network, features: Tensor) -> None:
    """Gives each norm the statistics of these positions, and the scale and shift that keep its output."""

    def fit(norm: Norm, inputs: tuple[Tensor, ...]) -> None:
        factor, bias = norm.folded()
        variance, mean = torch.var_mean(inputs[0].flatten(0, -2).float(), 0)
        norm.variance.copy_(variance)
        norm.mean.copy_(mean)
        norm.unfold(factor, bias)

    hooks = [module.register_forward_pre_hook(fit) for module in network.modules() if isinstance(module, Norm)]
    network.eval()(features)
    for hook in hooks:
        hook.remove()
