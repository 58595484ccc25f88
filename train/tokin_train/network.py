"""The network as it is trained. Channels come last in every tensor, as Tensor Cores want them."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from .attention import AttentionBlock
from .binding import BOARD_PLANES, LABELS, LOW_SQUARES, PLANE_BITS, POLICY_CHANNELS, SQUARES
from .layout import Layout
from .norm import Norm, activate
from .weights import random_weights

# Channel counts are padded to a multiple of this, or the GPU's libraries fall back on slow kernels.
ALIGNMENT = 8


def _convolve(x: Tensor, weights: Tensor) -> Tensor:
    return functional.conv2d(x.permute(0, 3, 1, 2), weights.permute(0, 3, 1, 2), padding=1).permute(0, 2, 3, 1)


class Inputs(nn.Module):
    """Unpacks the bits of nn::Features."""

    places: Tensor
    shifts: Tensor

    def __init__(self, flags: int) -> None:
        super().__init__()
        self.flags = flags
        squares = torch.arange(SQUARES)
        planes = (squares + (squares >= LOW_SQUARES))[:, None] + PLANE_BITS * torch.arange(BOARD_PLANES)
        # The bit between a plane's two words is always 0.
        padded = functional.pad(planes, (0, -BOARD_PLANES % ALIGNMENT), value=LOW_SQUARES)
        bits = torch.cat([padded.flatten(), PLANE_BITS * BOARD_PLANES + torch.arange(flags)])
        self.register_buffer("places", bits // 8, persistent=False)
        self.register_buffer("shifts", (bits % 8).to(torch.uint8), persistent=False)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """The board as [sample, file, rank, padded plane], and the flags as [sample, flag]."""
        bits = (features[:, self.places] >> self.shifts) & 1
        kind = features.device.type
        dtype = torch.get_autocast_dtype(kind) if torch.is_autocast_enabled(kind) else torch.float32
        return bits[:, : -self.flags].to(dtype).view(len(bits), 9, 9, -1), bits[:, -self.flags :].to(dtype)


class Block(nn.Module):
    def __init__(self, layout: Layout) -> None:
        super().__init__()
        channels, self.activation, self.has_se = layout.channels, layout.activation, layout.se_channels > 0
        self.first = random_weights(channels, 3, 3, channels)
        self.first_norm = Norm(channels, layout.activation)
        self.second = random_weights(channels, 3, 3, channels)
        # The blocks together start with as much weight as the stem.
        self.second_norm = Norm(channels, layout.activation, scale=layout.blocks**-0.5)
        if self.has_se:
            self.squeeze = nn.Linear(channels, layout.se_channels)
            self.excite = nn.Linear(layout.se_channels, channels)

    def forward(self, skip: Tensor) -> Tensor:
        x = _convolve(self.first_norm(_convolve(skip, self.first)), self.second)
        y: Tensor = self.second_norm(x, None if self.has_se else skip)
        return self._excited_sum(y, skip) if self.has_se else y

    def _excited_sum(self, x: Tensor, skip: Tensor) -> Tensor:
        scales = self.excite(activate(self.squeeze(x.mean((1, 2), keepdim=True)), self.activation)).sigmoid()
        return activate(torch.addcmul(skip, x, scales).to(x.dtype), self.activation)


class Network(nn.Module):
    # Auxiliary policy heads, which exist only in training, for the next moves of the opponent and of the mover.
    aux_policy: nn.Parameter | None

    def __init__(self, layout: Layout) -> None:
        super().__init__()
        self.layout = layout
        self.inputs = Inputs(layout.flags)
        self.stem = random_weights(layout.channels, 3, 3, BOARD_PLANES)
        self.stem_flags = random_weights(layout.channels, layout.flags)
        self.stem_norm = Norm(layout.channels, layout.activation)
        self.blocks = nn.ModuleList(
            (AttentionBlock if layout.has_attention else Block)(layout) for _ in range(layout.blocks)
        )
        if layout.has_attention:
            # A convolution sees the board's edges, and attention sees only differences between squares.
            self.square_bias = nn.Parameter(torch.zeros(9, 9, layout.channels))
            self.final_norm = Norm(layout.channels, layout.activation)
        self.policy = random_weights(POLICY_CHANNELS, layout.channels)
        self.policy_bias = nn.Parameter(torch.zeros(LABELS))
        self.value_features = random_weights(layout.value_channels, layout.channels)
        self.value_norm = Norm(layout.value_channels, layout.activation)
        self.value_hidden = nn.Linear(SQUARES * layout.value_channels, layout.value_width)
        self.value_output = nn.Linear(layout.value_width, 1)
        self.register_parameter("aux_policy", None)

    def set_aux_policy(self, is_wanted: bool) -> None:
        """New heads start at 0, so that they do not disturb a trained tower."""
        if not is_wanted:
            self.aux_policy = None
        elif self.aux_policy is None:
            self.aux_policy = nn.Parameter(self.policy.new_zeros(2 * POLICY_CHANNELS, self.layout.channels))

    def residual_blocks(self) -> list[Block]:
        return [block for block in self.blocks if isinstance(block, Block)]

    def attention_blocks(self) -> list[AttentionBlock]:
        return [block for block in self.blocks if isinstance(block, AttentionBlock)]

    def tower_weights(self) -> list[tuple[list[nn.Parameter], tuple[int, int]]]:
        """The blocks' weights, in groups of parameters that consist of matrices of one shape, each with that shape."""
        if self.layout.has_attention:
            groups = zip(*(block.matrices() for block in self.attention_blocks()), strict=True)
            return [(list(group), (group[0].shape[-2], group[0].shape[-1])) for group in groups]
        convolutions = [weights for block in self.residual_blocks() for weights in (block.first, block.second)]
        return [(convolutions, (self.layout.channels, 9 * self.layout.channels))]

    def fuse(self) -> None:
        for module in self.modules():
            if isinstance(module, Norm | AttentionBlock) and module is not self.value_norm:
                module.is_fused = True

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """The logits of the policy and of the value, in fp32."""
        return self.all_logits(features)[:2]

    def all_logits(self, features: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Also those of the auxiliary policy heads, as [sample, side, label]."""
        board, flags = self.inputs(features)
        x = _convolve(board, functional.pad(self.stem, (0, -BOARD_PLANES % ALIGNMENT)))
        x = x + functional.linear(flags, self.stem_flags)[:, None, None]
        x = self.stem_norm(x + self.square_bias.to(x.dtype) if self.layout.has_attention else x)
        for block in self.blocks:
            x = block(x)
        if self.layout.has_attention:
            x = self.final_norm(x)

        # One product serves all heads, so the trunk is read once.
        heads = torch.cat([self.policy, self.value_features, *([] if self.aux_policy is None else [self.aux_policy])])
        padding = -len(heads) % ALIGNMENT
        x = functional.linear(x.flatten(1, 2), functional.pad(heads, (0, 0, 0, padding)))
        widths = [POLICY_CHANNELS, self.layout.value_channels]
        policy, value, aux, _ = x.split([*widths, len(heads) - sum(widths), padding], -1)
        hidden = activate(self.value_hidden(self.value_norm(value.contiguous()).flatten(1)), self.layout.activation)
        return (
            policy.transpose(1, 2).flatten(1) + self.policy_bias,
            self.value_output(hidden).float()[:, 0],
            aux.transpose(1, 2).reshape(len(x), aux.shape[2] // POLICY_CHANNELS, LABELS),
        )
