"""Small networks with random weights in dlshogi's layouts, written as the various exporters write them."""

from dataclasses import dataclass

import numpy as np
from onnx import TensorProto, helper, numpy_helper


@dataclass
class Layout:
    blocks: int = 2
    channels: int = 32
    flags: int = 57
    value_channels: int = 27
    value_width: int = 20
    swish: bool = False
    gated: bool = False
    pre_activation: bool = False
    # Self-attention over the squares and a 9x1 kernel, as in dlshogi's newest networks.
    attention: bool = False
    folded_norms: bool = True
    half_weights: bool = False
    # Reshape, MatMul, GlobalAveragePool and Identity, in place of Flatten, Gemm, ReduceMean and nothing.
    other_operators: bool = False
    swapped_operands: bool = False
    operator_set: int = 17
    batch: str | int = "batch_size"


class ModelWriter:
    def __init__(self, layout):
        self.layout, self.random, self.nodes, self.tensors = layout, np.random.default_rng(1), [], []

    def node(self, operator, *inputs, name=None, **attributes):
        if self.layout.swapped_operands and operator in ("Add", "Mul"):
            inputs = inputs[::-1]
        name = name or f"{operator}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def tensor(self, values):
        self.tensors.append(numpy_helper.from_array(np.asarray(values), f"tensor_{len(self.tensors)}"))
        return self.tensors[-1].name

    def weights(self, *shape, mean=0.0):
        """Scaled so that activations stay near 1."""
        spread = np.sqrt(3 / np.prod(shape[1:])) if len(shape) > 1 else 0.3
        values = self.random.uniform(mean - spread, mean + spread, shape)
        if self.layout.half_weights:
            return self.node("Cast", self.tensor(values.astype(np.float16)), to=TensorProto.FLOAT)
        return self.tensor(values.astype(np.float32))

    def activation(self, x):
        return self.node("Mul", x, self.node("Sigmoid", x)) if self.layout.swish else self.node("Relu", x)

    def norm(self, x, channels):
        # An epsilon that is large enough to show if it is ignored.
        return self.node("BatchNormalization", x, *(self.weights(channels, mean=m) for m in (1, 0, 0, 1)), epsilon=0.05)

    def convolution(self, x, inputs, outputs, size, bias=False):
        operands = [self.weights(outputs, inputs, size, size)] + ([self.weights(outputs)] if bias else [])
        return self.node("Conv", x, *operands, kernel_shape=[size] * 2, pads=[size // 2] * 4, strides=[1, 1])

    def normed_convolution(self, x, inputs, outputs, size):
        x = self.convolution(x, inputs, outputs, size, bias=self.layout.folded_norms)
        return x if self.layout.folded_norms else self.norm(x, outputs)

    def dense(self, x, inputs, outputs):
        if not self.layout.other_operators:
            return self.node("Gemm", x, self.weights(outputs, inputs), self.weights(outputs), transB=1)
        matrix = self.random.normal(0, inputs**-0.5, (inputs, outputs)).astype(np.float32)
        return self.node("Add", self.node("MatMul", x, self.tensor(matrix)), self.weights(outputs))

    def flatten(self, x, width):
        if self.layout.other_operators:
            return self.node("Identity", self.node("Reshape", x, self.tensor(np.array([-1, width], np.int64))))
        return self.node("Flatten", x, axis=1)

    def gate(self, x):
        if self.layout.other_operators:
            means = self.node("GlobalAveragePool", x)
        elif self.layout.operator_set > 17:
            means = self.node("ReduceMean", x, self.tensor(np.array([-1, -2], np.int64)))
        else:
            means = self.node("ReduceMean", x, axes=[2, 3])
        wide, narrow = self.layout.channels, max(1, self.layout.channels // 8)
        squeezed = self.activation(self.convolution(means, wide, narrow, 1, bias=True))
        return self.node("Mul", x, self.node("Sigmoid", self.convolution(squeezed, narrow, wide, 1, bias=True)))

    def block(self, skip):
        channels = self.layout.channels
        x = self.activation(self.norm(skip, channels)) if self.layout.pre_activation else skip
        x = self.activation(self.normed_convolution(x, channels, channels, 3))
        if self.layout.pre_activation:
            return self.node("Add", self.convolution(x, channels, channels, 3), skip)
        x = self.normed_convolution(x, channels, channels, 3)
        return self.activation(self.node("Add", self.gate(self.activation(x)) if self.layout.gated else x, skip))

    def attention(self, skip):
        channels = self.layout.channels
        rows, board = (self.tensor(np.array([-1, channels, *shape], np.int64)) for shape in ([81], [9, 9]))
        query, key, value = (self.node("Reshape", self.convolution(skip, channels, channels, 1), rows) for _ in "qkv")
        scores = self.node("Softmax", self.node("MatMul", self.node("Transpose", key, perm=[0, 2, 1]), query), axis=1)
        x = self.node("Add", skip, self.node("Reshape", self.node("MatMul", value, scores), board))
        return self.activation(self.node("Conv", x, self.weights(channels, channels, 9, 1), pads=[4, 0, 4, 0]))

    def trunk(self):
        layout, channels = self.layout, self.layout.channels
        x = self.node("Add", *(self.convolution("input1", 62, channels, size) for size in (3, 1)))
        x = self.node("Add", x, self.convolution("input2", layout.flags, channels, 1))
        if not layout.pre_activation:
            x = self.activation(self.norm(x, channels))
        for _ in range(layout.blocks):
            x = self.attention(self.block(x)) if layout.attention else self.block(x)
        return self.activation(self.norm(x, channels)) if layout.pre_activation else x

    def model(self):
        layout, trunk = self.layout, self.trunk()
        policy = self.flatten(self.convolution(trunk, layout.channels, 27, 1), 2187)
        self.node("Add", policy, self.weights(2187), name="output_policy")
        value = self.activation(self.normed_convolution(trunk, layout.channels, layout.value_channels, 1))
        width = 81 * layout.value_channels
        hidden = self.activation(self.dense(self.flatten(value, width), width, layout.value_width))
        self.node("Sigmoid", self.dense(hidden, layout.value_width, 1), name="output_value")

        def port(name, *shape):
            return helper.make_tensor_value_info(name, TensorProto.FLOAT, [layout.batch, *shape])

        inputs = [port("input1", 62, 9, 9), port("input2", layout.flags, 9, 9)]
        outputs = [port("output_policy", 2187), port("output_value", 1)]
        graph = helper.make_graph(self.nodes, "network", inputs, outputs, self.tensors)
        return helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", layout.operator_set)])


def random_model(**layout):
    return ModelWriter(Layout(**layout)).model()


def model_favouring(label, lead):
    """Its policy has the logit `lead` for one move label and 0 for the others, in every position."""
    model = random_model(blocks=1, channels=8)
    tensors = {tensor.name: tensor for tensor in model.graph.initializer}
    makers = {node.output[0]: node for node in model.graph.node}
    flattened, bias = makers["output_policy"].input
    weights = makers[makers[flattened].input[0]].input[1]
    for name, values in ((weights, np.zeros(tensors[weights].dims)), (bias, lead * (np.arange(2187) == label))):
        tensors[name].CopyFrom(numpy_helper.from_array(values.astype(np.float32), name))
    return model
