"""Work beside the current CUDA stream. A small kernel, or the end of a large one, leaves most of a GPU idle."""

from contextlib import AbstractContextManager
from functools import cache
from typing import Any

import torch

HIGH_PRIORITY = -1


@cache
def _stream(device: torch.device, number: int) -> Any:
    """Streams are kept, since cuBLAS allocates a workspace for each."""
    return torch.get_device_module(device).Stream(priority=HIGH_PRIORITY)


class SideStream:
    """Tensors that the work uses must stay alive until join(). On the CPU the work simply runs at once."""

    def __init__(self, device: torch.device, number: int = 0) -> None:
        self._module: Any = torch.get_device_module(device)
        self._main, self._side = self._module.current_stream(), _stream(device, number)

    def fork(self) -> AbstractContextManager[None]:
        """The work in this context follows all that the current stream has been given so far."""
        self._side.wait_stream(self._main)
        context: AbstractContextManager[None] = self._module.stream(self._side)
        return context

    def join(self) -> None:
        self._main.wait_stream(self._side)
