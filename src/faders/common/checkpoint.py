"""The state from which an interrupted training resumes."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import safetensors.torch
import torch

from faders.common.files import atomic_path
from faders.common.model_folder import weights_of

History = list[dict[str, float]]


@dataclass(frozen=True)
class Checkpoint:
    """One file of resume state, used only by a training with the same key.

    Attributes:
        path: The file. Snakemake deletes a failed job's outputs, so it must not be one of them.
        key: A digest of the code, settings and data that the training depends on.
        interval: Seconds between saves.
    """

    path: Path
    key: str
    interval: float = 120

    def save(self, modules: Mapping[str, torch.nn.Module], history: History) -> None:
        """Store the modules' state after `len(history)` steps."""
        tensors = weights_of(torch.nn.ModuleDict(modules))
        metadata = {"key": self.key, "history": json.dumps(history)}
        with atomic_path(self.path) as temporary:
            safetensors.torch.save_file(tensors, temporary, metadata)

    def restore(self, modules: Mapping[str, torch.nn.Module]) -> History:
        """Load the stored modules if they are this training's; return a row for each step done."""
        try:
            with safetensors.safe_open(self.path, "pt") as stored:
                metadata = stored.metadata() or {}
        except (FileNotFoundError, safetensors.SafetensorError):
            return []
        if metadata.get("key") != self.key:
            return []
        tensors = safetensors.torch.load_file(self.path)
        names = {label.split(".")[0] for label in tensors}
        torch.nn.ModuleDict({name: modules[name] for name in names}).load_state_dict(tensors)
        return json.loads(metadata["history"])
