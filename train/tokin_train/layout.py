from dataclasses import dataclass

from .binding import BASIC_FLAGS


@dataclass(frozen=True)
class Layout:
    """The shape of a network of dlshogi's resnet or senet family."""

    blocks: int = 10
    channels: int = 192
    activation: str = "relu"
    # The width of the squeeze-and-excitation layers; 0 for none.
    se_channels: int = 0
    flags: int = BASIC_FLAGS
    value_channels: int = 27
    value_width: int = 256

    def __str__(self) -> str:
        se = ", squeeze-and-excitation" if self.se_channels else ""
        planes = ", entering-king planes" if self.flags != BASIC_FLAGS else ""
        return f"{self.blocks}x{self.channels} {self.activation}{se}{planes}"
