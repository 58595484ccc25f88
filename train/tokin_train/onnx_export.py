"""Writes a network as ONNX with dlshogi's inputs and outputs, and with its batch norms folded in."""

import copy
from pathlib import Path
from typing import Any

import torch
from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper
from torch import Tensor, nn

from .binding import BOARD_PLANES, LABELS, SQUARES
from .errors import Error
from .files import write_atomically
from .network import Block, Network
from .norm import Norm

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

    def constant(self, values: Tensor) -> str:
        stored = values.detach().to(self._weight_type if values.ndim > 1 else torch.float32)
        if not stored.isfinite().all():
            raise Error(f"the network has a weight that is not finite as {stored.dtype}")
        name = f"weights_{len(self.tensors)}"
        self.tensors.append(numpy_helper.from_array(stored.contiguous().numpy(), name))
        return name if stored.dtype == torch.float32 else self.node("Cast", name, to=TensorProto.FLOAT)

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

    def trunk(self, network: Network) -> str:
        board = self.convolve_and_norm("input1", network.stem, network.stem_norm)
        flags = self.convolve("input2", network.stem_flags, factor=network.stem_norm.folded()[0])
        x = self.activate(self.node("Add", board, flags))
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
