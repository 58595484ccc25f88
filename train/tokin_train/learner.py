"""One training step, on the CPU or replayed from CUDA graphs."""

import gc
import importlib.util
from collections.abc import Callable

import torch

from .batches import Batch
from .metrics import aux_policy_losses, policy_losses, value_losses, value_targets
from .network import Network
from .optimizer import Optimizer
from .process_group import ProcessGroup
from .settings import Recipe, Runtime

WARM_UP_STEPS = 2
# The first compute capability with bf16, and the first that Triton supports.
AMPERE = 8


def _is_recent_gpu(device: torch.device) -> bool:
    return device.type == "cuda" and torch.cuda.get_device_capability(device)[0] >= AMPERE


def mixed_precision(runtime: Runtime, device: torch.device) -> torch.autocast:
    is_on = runtime.precision == "bf16" or (runtime.precision == "auto" and _is_recent_gpu(device))
    # A graph must cast the weights anew in each replay.
    return torch.autocast(device.type, torch.bfloat16, enabled=is_on, cache_enabled=False)


class Learner:
    """Learns from whatever is in `batch` at each step."""

    def __init__(self, network: Network, batch: Batch, recipe: Recipe, runtime: Runtime, group: ProcessGroup) -> None:
        self._network, self._batch, self._recipe, self._runtime, self._group = network, batch, recipe, runtime, group
        with mixed_precision(runtime, group.device):
            dtype = torch.bfloat16 if torch.is_autocast_enabled(group.device.type) else torch.float32
        network.set_aux_policy(recipe.aux_policy_weight > 0)
        self.optimizer = Optimizer(network.train(), recipe.weight_decay, recipe.average, dtype)
        group.broadcast(self.optimizer.weights)
        if runtime.fused and _is_recent_gpu(group.device) and importlib.util.find_spec("triton"):
            network.fuse()
        self._loss_sums = torch.zeros(2, device=group.device)
        self._summed_steps = 0
        # The processes exchange their gradients between the two.
        self._halves: list[Callable[[], None]] = [self._find_gradient, self.optimizer.step]

    def _find_gradient(self) -> None:
        with mixed_precision(self._runtime, self._group.device):
            policy, value, aux_policy = self._network.all_logits(self._batch.features)
        policy_loss = policy_losses(policy, self._batch).mean()
        value_loss = value_losses(value, value_targets(self._batch, self._recipe)).mean()
        loss = policy_loss + self._recipe.value_weight * value_loss
        if self._recipe.aux_policy_weight > 0:
            loss = loss + self._recipe.aux_policy_weight * aux_policy_losses(aux_policy, self._batch).mean()
        self.optimizer.set_gradient(torch.autograd.grad(loss, self.optimizer.parameters))
        self._loss_sums += torch.stack([policy_loss.detach(), value_loss.detach()])

    def capture_graphs(self) -> None:
        """The batch must be filled. Kernels are compiled and chosen in trial steps, which are then undone."""
        saved = {name: tensor.clone() for name, tensor in self.optimizer.state().items()}
        stream = torch.cuda.Stream()
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            for half in self._halves * WARM_UP_STEPS:
                half()
        torch.cuda.synchronize()
        # Freeing an earlier run's graphs during a capture would break it.
        gc.collect()
        graphs = [torch.cuda.CUDAGraph() for _ in self._halves]
        for graph, half in zip(graphs, self._halves, strict=True):
            # NCCL's own threads go on calling CUDA meanwhile.
            with torch.cuda.graph(graph, stream=stream, capture_error_mode="thread_local"):
                half()
        self._halves = [graph.replay for graph in graphs]
        self.optimizer.load_state(saved)
        self._loss_sums.zero_()

    def step(self, rate: float) -> None:
        find_gradient, update = self._halves
        self.optimizer.rate.fill_(rate)
        find_gradient()
        self._group.all_reduce_mean(self.optimizer.gradient)
        update()
        self._summed_steps += 1

    def take_losses(self) -> dict[str, float]:
        """This process's means since the last call. It waits for the GPU."""
        policy, value = (self._loss_sums / max(1, self._summed_steps)).tolist()
        self._loss_sums.zero_()
        self._summed_steps = 0
        return {"policy_loss": policy, "value_loss": value}
