"""TensorBoard's curves."""

import logging
from pathlib import Path
from typing import Any

log = logging.getLogger(__name__)


class Curves:
    def __init__(self, folder: Path, first_step: int) -> None:
        """Points that an interrupted run wrote after `first_step` are hidden."""
        self._writer: Any = None
        try:
            from torch.utils import tensorboard
        except ImportError:
            log.warning("TensorBoard is not installed, so there will be no curves")
            return
        open_writer: Any = tensorboard.SummaryWriter
        self._writer = open_writer(str(folder), purge_step=first_step and first_step + 1, flush_secs=10)

    def add(self, group: str, values: dict[str, float], step: int) -> None:
        if self._writer:
            for name, value in values.items():
                self._writer.add_scalar(f"{group}/{name}", value, step)

    def close(self) -> None:
        if self._writer:
            self._writer.close()
