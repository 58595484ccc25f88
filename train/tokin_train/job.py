from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .settings import Budget, Machine, Recipe

CHECKPOINT_FILE = "checkpoint.pt"
MODEL_FILE = "model.onnx"
RESULT_FILE = "result.json"


@dataclass(frozen=True)
class Job:
    """One run of the trainer."""

    data: list[Path]
    out: Path
    file_format: str = "auto"
    # In place of held-out games.
    test: list[Path] = field(default_factory=list)
    start: Path | None = None
    # The settings of Shape that were given.
    shape: dict[str, Any] = field(default_factory=dict)
    budget: Budget = Budget()
    recipe: Recipe = Recipe()
    machine: Machine = Machine()
