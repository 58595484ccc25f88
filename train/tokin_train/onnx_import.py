"""Turns an ONNX network back into one that can be trained, with the same outputs.

The engine's importer folds the batch norms away, as most exporters already have. New ones are fitted to the data.
"""

from pathlib import Path

import torch
from torch import Tensor, nn

from .binding import BOARD_PLANES, Layer, read_network
from .errors import Error
from .layout import Layout
from .network import Network
from .norm import Norm
from .weights import ROW_LENGTH

CENTRE_TAP = 4


def _layout_of(layers: dict[str, Layer], path: Path) -> Layout:
    channels, _, inputs = layers["stem"].weights.shape
    blocks = sum(name.endswith(".sum") for name in layers)
    se_widths = [len(layer.bias) for name, layer in layers.items() if name.endswith(".squeeze")]
    linear = ("policy", "policy_bias", "value_output", ".excite") + (() if se_widths else (".second",))
    activations = {layer.activation for name, layer in layers.items() if not name.endswith(linear)}
    if blocks == 0 or activations not in ({"relu"}, {"swish"}) or se_widths != se_widths[:1] * blocks:
        raise Error(f"cannot train {path}: it needs residual blocks that are all alike, and one activation throughout")
    return Layout(
        blocks=blocks,
        channels=channels,
        activation=activations.pop(),
        se_channels=se_widths[0] if se_widths else 0,
        flags=inputs - BOARD_PLANES,
        value_channels=len(layers["value_features"].bias),
        value_width=len(layers["value_hidden"].bias),
    )


def _assign(parameter: Tensor, values: Tensor) -> None:
    parameter.copy_(values.reshape(parameter.shape))


def _unit_rows(layer: Layer, norm: Norm) -> Tensor:
    """The weights at the length of fresh ones, so that a learning rate means the same. The norm makes up for it."""
    weights = torch.from_numpy(layer.weights)
    factor = (weights.flatten(1).square().sum(1).sqrt() / ROW_LENGTH).clamp(min=1e-12)
    norm.unfold(factor, torch.from_numpy(layer.bias))
    return weights / factor[:, None, None]


def _assign_dense(module: nn.Linear, layer: Layer) -> None:
    _assign(module.weight, torch.from_numpy(layer.weights))
    _assign(module.bias, torch.from_numpy(layer.bias))


@torch.no_grad()
def import_onnx(path: Path) -> Network:
    """Call fit_norms() before training it."""
    layers = read_network(path)
    network = Network(_layout_of(layers, path))
    stem = _unit_rows(layers["stem"], network.stem_norm)
    _assign(network.stem, stem[:, :, :BOARD_PLANES])
    _assign(network.stem_flags, stem[:, CENTRE_TAP, BOARD_PLANES:])
    for index, block in enumerate(network.residual_blocks()):
        _assign(block.first, _unit_rows(layers[f"blocks.{index}.first"], block.first_norm))
        _assign(block.second, _unit_rows(layers[f"blocks.{index}.second"], block.second_norm))
        if block.has_se:
            _assign_dense(block.squeeze, layers[f"blocks.{index}.squeeze"])
            _assign_dense(block.excite, layers[f"blocks.{index}.excite"])
    _assign(network.policy, torch.from_numpy(layers["policy"].weights))
    _assign(network.policy_bias, torch.from_numpy(layers["policy_bias"].bias))
    _assign(network.value_features, _unit_rows(layers["value_features"], network.value_norm))
    _assign_dense(network.value_hidden, layers["value_hidden"])
    _assign_dense(network.value_output, layers["value_output"])
    return network.eval()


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
