"""Writes a network as ONNX with dlshogi's inputs and outputs, and with its batch norms folded in."""

import copy
from pathlib import Path
from typing import Any

import torch
from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper
from torch import Tensor, nn

from .attention import RMS_EPSILON, AttentionBlock, coordinates
from .binding import BOARD_PLANES, LABELS, SQUARES
from .errors import Error
from .files import write_atomically
from .layout import HEAD_CHANNELS
from .network import Block, Network
from .norm import EPSILON, Norm

OPERATOR_SET = 17
IR_VERSION = 8


class _Graph:
    """Each method adds nodes, and returns the name of their output."""

    def __init__(self, activation: str, weight_type: torch.dtype) -> None:
        self._activation, self._weight_type = activation, weight_type
        self.nodes: list[NodeProto] = []
        self.tensors: list[TensorProto] = []

    def node(self, operator: str, *inputs: str, name: str = "", **attributes: Any) -> str:
        name = name or f"{operator}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [name], name, **attributes))
        return name

    def constant(self, values: Tensor, is_exact: bool = False) -> str:
        """Vectors are small, and always keep their precision."""
        stored = values.detach().to(self._weight_type if values.ndim > 1 and not is_exact else torch.float32)
        if not stored.isfinite().all():
            raise Error(f"the network has a weight that is not finite as {stored.dtype}")
        name = self._store(stored)
        return name if stored.dtype == torch.float32 else self.node("Cast", name, to=TensorProto.FLOAT)

    def _store(self, values: Tensor) -> str:
        name = f"weights_{len(self.tensors)}"
        self.tensors.append(numpy_helper.from_array(values.contiguous().numpy(), name))
        return name

    def reshape(self, x: str, *shape: int) -> str:
        return self.node("Reshape", x, self._store(torch.tensor(shape)))

    def transpose(self, x: str, *order: int) -> str:
        return self.node("Transpose", x, perm=order)

    def activate(self, x: str) -> str:
        return self.node("Mul", x, self.node("Sigmoid", x)) if self._activation == "swish" else self.node("Relu", x)

    def convolve(self, x: str, weights: Tensor, bias: Tensor | None = None, factor: Tensor | None = None) -> str:
        """The weights are [output, input] or [output, 3, 3, input]."""
        kernel = weights[:, :, None, None] if weights.ndim == 2 else weights.permute(0, 3, 1, 2)
        operands = [self.constant(kernel if factor is None else kernel * factor[:, None, None, None])]
        operands += [] if bias is None else [self.constant(bias)]
        size = kernel.shape[-1]
        return self.node("Conv", x, *operands, kernel_shape=[size] * 2, pads=[size // 2] * 4)

    def convolve_and_norm(self, x: str, weights: Tensor, norm: Norm) -> str:
        factor, bias = norm.folded()
        return self.convolve(x, weights, bias, factor)

    def dense(self, x: str, weights: Tensor, bias: Tensor) -> str:
        return self.node("Gemm", x, self.constant(weights), self.constant(bias), transB=1)

    def block(self, skip: str, block: Block) -> str:
        x = self.activate(self.convolve_and_norm(skip, block.first, block.first_norm))
        x = self.convolve_and_norm(x, block.second, block.second_norm)
        if block.has_se:
            x = self.activate(x)
            scales = self.convolve(self.node("ReduceMean", x, axes=[2, 3]), block.squeeze.weight, block.squeeze.bias)
            scales = self.convolve(self.activate(scales), block.excite.weight, block.excite.bias)
            x = self.node("Mul", x, self.node("Sigmoid", scales))
        return self.activate(self.node("Add", x, skip))

    def linear(self, x: str, weights: Tensor) -> str:
        return self.node("MatMul", x, self.constant(weights.T))

    def rms_norm(self, x: str) -> str:
        mean_square = self.node("ReduceMean", self.node("Mul", x, x), axes=[2])
        return self.node(
            "Div", x, self.node("Sqrt", self.node("Add", mean_square, self.constant(torch.tensor(RMS_EPSILON))))
        )

    def attention(self, x: str, block: AttentionBlock) -> str:
        queries, keys, values = (
            self.reshape(self.linear(x, weights), 0, SQUARES, block.heads, HEAD_CHANNELS)
            for weights in block.queries_keys_values * block.attention_gain
        )
        # A pair's first channel turns the other way, which gives its sine the sign that a rotation needs.
        frequencies = block.frequencies.view(2, block.heads, -1)
        signed = self.constant(torch.cat([-frequencies, frequencies], 2).flatten(1), is_exact=True)
        angles = self.node("MatMul", self.constant(coordinates(), is_exact=True), signed)
        angles = self.reshape(angles, SQUARES, block.heads, HEAD_CHANNELS)
        cos, sin = self.node("Cos", angles), self.node("Sin", angles)
        partners = self._store(torch.arange(HEAD_CHANNELS).roll(HEAD_CHANNELS // 2))
        queries, keys = (
            self.node(
                "Add", self.node("Mul", each, cos), self.node("Mul", self.node("Gather", each, partners, axis=3), sin)
            )
            for each in (queries, keys)
        )
        scores = self.node("MatMul", self.transpose(queries, 0, 2, 1, 3), self.transpose(keys, 0, 2, 3, 1))
        shares = self.node(
            "Softmax", self.node("Mul", scores, self.constant(torch.tensor(HEAD_CHANNELS**-0.5))), axis=3
        )
        mixed = self.transpose(self.node("MatMul", shares, self.transpose(values, 0, 2, 1, 3)), 0, 2, 1, 3)
        return self.reshape(mixed, 0, SQUARES, block.heads * HEAD_CHANNELS)

    def attention_block(self, x: str, block: AttentionBlock) -> str:
        x = self.node("Add", x, self.linear(self.attention(self.rms_norm(x), block), block.projection))
        normed = self.rms_norm(x)
        gate, up = (self.linear(normed, weights) for weights in block.gate_and_up * block.feed_forward_gain)
        swish = self.node("Mul", gate, self.node("Sigmoid", gate))
        return self.node("Add", x, self.linear(self.node("Mul", swish, up), block.down))

    def attention_trunk(self, stem: str, network: Network) -> str:
        channels, norm = network.layout.channels, network.final_norm
        square_bias = (network.square_bias * network.stem_norm.folded()[0]).permute(2, 0, 1)[None]
        x = self.activate(self.node("Add", stem, self.constant(square_bias)))
        x = self.transpose(self.reshape(x, 0, channels, SQUARES), 0, 2, 1)
        for block in network.attention_blocks():
            x = self.attention_block(x, block)
        x = self.reshape(self.transpose(x, 0, 2, 1), 0, channels, 9, 9)
        terms = map(self.constant, (norm.scale, norm.shift, norm.mean, norm.variance))
        return self.activate(self.node("BatchNormalization", x, *terms, epsilon=EPSILON))

    def trunk(self, network: Network) -> str:
        board = self.convolve_and_norm("input1", network.stem, network.stem_norm)
        flags = self.convolve("input2", network.stem_flags, factor=network.stem_norm.folded()[0])
        stem = self.node("Add", board, flags)
        if network.layout.has_attention:
            return self.attention_trunk(stem, network)
        x = self.activate(stem)
        for block in network.residual_blocks():
            x = self.block(x, block)
        return x

    def heads(self, trunk: str, network: Network) -> None:
        policy = self.node("Flatten", self.convolve(trunk, network.policy), axis=1)
        self.node("Add", policy, self.constant(network.policy_bias), name="output_policy")
        x = self.activate(self.convolve_and_norm(trunk, network.value_features, network.value_norm))
        x = self.dense(
            self.node("Flatten", x, axis=1), _channels_first(network.value_hidden), network.value_hidden.bias
        )
        x = self.dense(self.activate(x), network.value_output.weight, network.value_output.bias)
        self.node("Sigmoid", x, name="output_value")


def _channels_first(layer: nn.Linear) -> Tensor:
    return layer.weight.view(layer.out_features, SQUARES, -1).transpose(1, 2).flatten(1)


def _port(name: str, *shape: int) -> ValueInfoProto:
    return helper.make_tensor_value_info(name, TensorProto.FLOAT, ["batch_size", *shape])


def export_onnx(network: Network, path: Path, weights: str = "fp32") -> None:
    """fp16 weights halve the file. The arithmetic is fp32 either way."""
    # A GPU rounds differently when it folds the norms, and a checkpoint must give the same file anywhere.
    network = copy.deepcopy(network).cpu()
    graph = _Graph(network.layout.activation, torch.float16 if weights == "fp16" else torch.float32)
    try:
        graph.heads(graph.trunk(network), network)
    except Error as error:
        raise Error(f"cannot write {path}: {error}") from error
    inputs = [_port("input1", BOARD_PLANES, 9, 9), _port("input2", network.layout.flags, 9, 9)]
    outputs = [_port("output_policy", LABELS), _port("output_value", 1)]
    model = helper.make_model(
        helper.make_graph(graph.nodes, str(network.layout), inputs, outputs, graph.tensors),
        ir_version=IR_VERSION,
        opset_imports=[helper.make_opsetid("", OPERATOR_SET)],
        producer_name="tokin-train",
    )
    write_atomically(path, model.SerializeToString())
