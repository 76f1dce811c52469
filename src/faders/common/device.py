"""Where models run."""

import torch


def pick_device() -> torch.device:
    """The GPU if torch sees one, or else the CPU."""
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")
