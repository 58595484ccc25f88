"""The processes that torchrun starts, one for each GPU. Without torchrun the group has one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import torch
from torch import Tensor, distributed

from .errors import Error


@dataclass(frozen=True)
class ProcessGroup:
    device: torch.device
    rank: int = 0
    world_size: int = 1

    @property
    def is_main(self) -> bool:
        """The main process alone reports and writes files."""
        return self.rank == 0

    def all_reduce_mean(self, tensor: Tensor) -> None:
        if self.world_size > 1:
            distributed.all_reduce(tensor)
            tensor /= self.world_size

    def broadcast(self, tensor: Tensor) -> None:
        if self.world_size > 1:
            distributed.broadcast(tensor, 0)

    def all_reduce_max(self, *numbers: float) -> list[float]:
        """Each number's maximum over the group. It does not wait for the GPU."""
        tensor = torch.tensor(numbers, dtype=torch.float64)
        if self.world_size > 1:
            distributed.all_reduce(tensor, distributed.ReduceOp.MAX)
        return tensor.tolist()


def _choose_device(name: str) -> torch.device:
    if name == "cpu" or (name == "auto" and not torch.cuda.is_available()):
        return torch.device("cpu")
    index = int(os.environ.get("LOCAL_RANK", 0))
    if index >= torch.cuda.device_count():
        raise Error(f"there is no GPU {index}: PyTorch {torch.__version__} finds {torch.cuda.device_count()}")
    torch.cuda.set_device(index)
    return torch.device("cuda", index)


@contextmanager
def join_process_group(backend: str) -> Iterator[ProcessGroup]:
    device = _choose_device(backend)
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield ProcessGroup(device)
        return
    # Gloo greets on standard output, which belongs to the result.
    standard_output = os.dup(1)
    os.dup2(2, 1)
    try:
        distributed.init_process_group("cpu:gloo,cuda:nccl" if device.type == "cuda" else "gloo")
    finally:
        os.dup2(standard_output, 1)
        os.close(standard_output)
    try:
        yield ProcessGroup(device, distributed.get_rank(), distributed.get_world_size())
    finally:
        distributed.destroy_process_group()
