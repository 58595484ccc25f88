"""The run folder. A stage is done once its JSON file is there, and knows itself how to go on when it is not."""

from dataclasses import dataclass
from pathlib import Path

from ..config import CHECKPOINT_FILE, MODEL_FILE
from ..files import read_json

REPORT_FILE = "report.html"
LATEST_FILE = "latest.onnx"
LATEST_CHECKPOINT_FILE = "latest.pt"


@dataclass(frozen=True)
class IterationFolder:
    """Iteration 0 holds the network that the run started from."""

    run: Path
    number: int

    @property
    def path(self) -> Path:
        return self.run / f"{self.number:04}"

    @property
    def previous(self) -> "IterationFolder":
        return IterationFolder(self.run, self.number - 1)

    @property
    def next(self) -> "IterationFolder":
        return IterationFolder(self.run, self.number + 1)

    @property
    def model(self) -> Path:
        return self.work("network") / MODEL_FILE

    @property
    def checkpoint(self) -> Path:
        return self.work("network") / CHECKPOINT_FILE

    def work(self, stage: str) -> Path:
        return self.path / stage

    def result(self, stage: str) -> Path:
        return self.path / f"{stage}.json"

    def games(self) -> list[Path]:
        """The files of its finished self-play; none if any of them is lost."""
        names = read_json(self.result("selfplay"))["files"] if self.result("selfplay").exists() else []
        files = [self.work("selfplay") / name for name in names]
        return files if all(file.exists() for file in files) else []
