import math

import torch
from torch import nn

# The length that a random row of weights has. With a norm after it, it sets how fast the row turns.
ROW_LENGTH = 3**-0.5


def random_weights(outputs: int, *inputs: int) -> nn.Parameter:
    return nn.Parameter(torch.randn(outputs, *inputs) * (ROW_LENGTH / math.sqrt(math.prod(inputs))))
