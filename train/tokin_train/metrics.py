"""The losses, and agreement as `tokin agree` counts it."""

import math

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from .batches import Batch, BatchLoader
from .dataset import Dataset
from .network import Network
from .settings import Recipe

METRICS = ("policy_loss", "value_loss", "move_agreement", "result_agreement", "value_mse")


def policy_losses(logits: Tensor, batch: Batch) -> Tensor:
    """Cross-entropy over all labels, so that the network also learns which moves are legal."""
    return -(logits.log_softmax(1).gather(1, batch.labels.long()) * batch.shares).sum(1)


def aux_policy_losses(logits: Tensor, batch: Batch) -> Tensor:
    """The cross-entropies of the opponent's and of the mover's next moves. Each counts half as much as the last."""
    labels = batch.next_moves.unflatten(1, (-1, 2)).transpose(1, 2).long()
    # Powers of two add up to the same bits in any order.
    shares: Tensor = torch.exp2(-1 - torch.arange(labels.shape[2], device=labels.device)) * (labels >= 0)
    targets = shares.new_zeros(logits.shape).scatter_add_(2, labels.clamp(min=0), shares)
    return -(logits.log_softmax(2, torch.float32) * targets).sum((1, 2))


def value_targets(batch: Batch, recipe: Recipe) -> Tensor:
    """Where a record lacks the score or the result, the other stands alone. NaN without either."""
    scores = torch.where(batch.scores.isnan(), batch.results, batch.scores.lerp(batch.td_scores, recipe.td_share))
    return scores.lerp(torch.where(batch.results.isnan(), scores, batch.results), recipe.result_share)


def value_losses(logits: Tensor, targets: Tensor) -> Tensor:
    """0 where there is no target."""
    return (
        functional.binary_cross_entropy_with_logits(logits, targets.nan_to_num(), reduction="none") * ~targets.isnan()
    )


@torch.no_grad()
def measure(network: Network, dataset: Dataset, loader: BatchLoader, recipe: Recipe) -> dict[str, float]:
    """The means of METRICS, without those that the records give nothing for."""
    batch, per_sample = loader.batch, []
    for start in range(0, len(dataset), loader.size):
        # The last batch is filled up, since a GPU is slow to start on a new shape.
        indices = np.arange(start, start + loader.size) % len(dataset)
        loader.load(dataset.take(indices), np.zeros(loader.size, np.bool_))
        policy, value = network(batch.features)
        chance, targets = value.sigmoid(), value_targets(batch, recipe)
        is_result_right = (batch.results - 0.5) * (chance - 0.5) > 0
        rows = [
            policy_losses(policy, batch),
            value_losses(value, targets).masked_fill(targets.isnan(), math.nan),
            (policy.argmax(1) == batch.played).float(),
            is_result_right.float().masked_fill(batch.results.isnan(), math.nan),
            (chance - batch.scores).square(),
        ]
        per_sample.append(torch.stack(rows))
    means = torch.cat(per_sample, 1)[:, : len(dataset)].nanmean(1).tolist()
    return {name: mean for name, mean in zip(METRICS, means, strict=True) if not math.isnan(mean)}
