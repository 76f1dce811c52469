"""Model folders: weights as safetensors beside a JSON description. Loading one runs no code."""

from pathlib import Path
from typing import Any

import safetensors.torch
import torch

from faders.common.errors import InputError
from faders.common.files import atomic_path, read_json, write_json

FORMAT_VERSION = 1
DESCRIPTION = "model.json"
WEIGHTS = "weights.safetensors"


def weights_of(model: torch.nn.Module) -> dict[str, torch.Tensor]:
    """A copy of a model's state that shares no memory, as safetensors requires."""
    return {
        name: tensor.to("cpu", copy=True).contiguous()
        for name, tensor in model.state_dict().items()
    }


def save_model(folder: Path, model: torch.nn.Module, description: dict[str, Any]) -> None:
    """Write a model's weights and all else that is needed to rebuild and use it."""
    with atomic_path(folder) as temporary:
        write_json(temporary / DESCRIPTION, {"format_version": FORMAT_VERSION, **description})
        # save_file would make the weights unreadable to colleagues, whatever the umask.
        (temporary / WEIGHTS).write_bytes(safetensors.torch.save(weights_of(model)))


def read_description(folder: Path) -> dict[str, Any]:
    """The description that `save_model` was given."""
    try:
        description = read_json(folder / DESCRIPTION)
        version = int(description["format_version"])
    except OSError as error:
        raise InputError(
            f"{folder} is not a model folder: {DESCRIPTION}: {error.strerror}"
        ) from error
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{folder / DESCRIPTION} is damaged: {error!r}") from error
    if version > FORMAT_VERSION:
        raise InputError(
            f"{folder} has model format {version}, and this release reads up to {FORMAT_VERSION}. "
            "Upgrade Faders to use it."
        )
    del description["format_version"]
    return description


def load_weights(folder: Path, model: torch.nn.Module) -> None:
    """Fill a model that was built from the folder's description."""
    try:
        model.load_state_dict(safetensors.torch.load_file(folder / WEIGHTS))
    except (OSError, safetensors.SafetensorError) as error:
        raise InputError(f"{folder / WEIGHTS} is missing or damaged: {error}") from error
    except RuntimeError as error:
        raise InputError(f"{folder / WEIGHTS} does not fit {DESCRIPTION}: {error}") from error
