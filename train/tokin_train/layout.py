from dataclasses import dataclass

from .binding import BASIC_FLAGS

HEAD_CHANNELS = 32


@dataclass(frozen=True)
class Layout:
    """The shape of a network: of dlshogi's resnet or senet family, or with attention."""

    blocks: int = 10
    channels: int = 192
    activation: str = "relu"
    # The width of the squeeze-and-excitation layers; 0 for none.
    se_channels: int = 0
    flags: int = BASIC_FLAGS
    value_channels: int = 27
    value_width: int = 256
    # Of attention blocks; 0 in a ResNet.
    heads: int = 0
    feed_forward_width: int = 0

    @property
    def has_attention(self) -> bool:
        return self.heads > 0

    def __str__(self) -> str:
        se = ", squeeze-and-excitation" if self.se_channels else ""
        planes = ", entering-king planes" if self.flags != BASIC_FLAGS else ""
        return f"{self.blocks}x{self.channels} {'attention' if self.has_attention else self.activation}{se}{planes}"
