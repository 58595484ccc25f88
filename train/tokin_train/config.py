import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .settings import Budget, Recipe, Runtime

CHECKPOINT_FILE = "checkpoint.pt"
MODEL_FILE = "model.onnx"
RESULT_FILE = "result.json"


@dataclass(frozen=True)
class TrainingConfig:
    """What one run of the trainer is asked to do."""

    data: list[Path]
    out: Path
    file_format: str = "auto"
    # In place of held-out games.
    test: list[Path] = field(default_factory=list)
    start: Path | None = None
    # Whether to go on with the optimizer of `start`, a checkpoint, in place of a new one at its averaged weights.
    keep_optimizer: bool = False
    # The time.time() at which training ends, whatever is left of the budget.
    deadline: float = math.inf
    # The settings of Architecture that were given.
    architecture: dict[str, Any] = field(default_factory=dict)
    budget: Budget = Budget()
    recipe: Recipe = Recipe()
    runtime: Runtime = Runtime()
