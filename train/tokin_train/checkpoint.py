"""All that a run needs to go on exactly as if it had not stopped."""

import io
import zipfile
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import torch
from torch import Tensor

from .errors import Error
from .files import Json, write_atomically
from .layout import Layout
from .network import Network
from .optimizer import Optimizer

FORMAT = "tokin-train 1"
# The first release's checkpoints have these names.
RENAMED = {
    "gate_channels": "se_channels",
    "outlook_share": "td_share",
    "foresight": "aux_policy",
    "foresight_weight": "aux_policy_weight",
}


@dataclass
class Checkpoint:
    layout: Layout
    # The recipe and the data's checksum, which a resumed run must share.
    conditions: Json
    steps: int
    seconds: float
    # Optimizer.state(), or what compacted() keeps of it. Empty for a network that has never been trained.
    optimizer: dict[str, Tensor]
    # Views of the optimizer's average, which take no room of their own.
    network: dict[str, Tensor]

    def save(self, path: Path) -> None:
        content = io.BytesIO()
        torch.save(vars(self) | {"layout": asdict(self.layout), "format": FORMAT}, content)
        write_atomically(path, content.getbuffer())

    @staticmethod
    def load(path: Path) -> "Checkpoint":
        content = io.BytesIO(path.read_bytes())
        try:
            # PyTorch does not check the sums that it writes.
            if damaged := zipfile.ZipFile(content).testzip():
                raise ValueError(f"{damaged} has a wrong checksum")
            content.seek(0)
            fields = torch.load(content, map_location="cpu", weights_only=True)
            if not isinstance(fields, dict) or fields.pop("format", None) != FORMAT:
                raise ValueError("another program wrote it")
            for part in ("layout", "conditions", "network"):
                fields[part] = {RENAMED.get(name, name): value for name, value in fields[part].items()}
            return Checkpoint(Layout(**fields.pop("layout")), **fields)
        except Exception as error:
            cause = str(error).partition("\n")[0]
            raise Error(f"{path} is not a whole checkpoint of tokin-train: {cause}") from error

    def averaged_network(self) -> Network:
        network = Network(self.layout)
        network.set_aux_policy(self.has_aux_policy)
        network.load_state_dict(self.network)
        return network.eval()

    @property
    def has_aux_policy(self) -> bool:
        return "aux_policy" in self.network

    def compacted(self) -> "Checkpoint":
        """A third of the size: in 16 bits, and without the momentum, which a few dozen steps rebuild."""
        if "weights" not in self.optimizer:
            return self
        state = self.optimizer
        optimizer = {
            "weights_less_average": (state["weights"] - state["average"]).bfloat16(),
            "variance": state["variance"].bfloat16(),
            "steps": state["steps"],
        }
        # The vectors are small, and a norm's variance may lie outside the range of FP16.
        network = {name: each.half() if each.ndim > 1 else each.clone() for name, each in self.network.items()}
        return replace(self, optimizer=optimizer, network=network)

    def restore(self, optimizer: Optimizer) -> None:
        state = self.optimizer
        if "weights" not in state:
            optimizer.averaged_network.load_state_dict(self.network)
            average = optimizer.average.cpu()
            state = state | {"average": average, "weights": average + state["weights_less_average"]}
            state["momentum"] = torch.zeros_like(optimizer.momentum)
        optimizer.load_state(state)
