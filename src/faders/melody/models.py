"""What a melody model's folder says about it: its kind and its controls."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from faders.common.errors import InputError
from faders.common.model_folder import read_description


@dataclass(frozen=True)
class Control:
    """An attribute that a model can be asked for, with its 1st and 99th training percentiles."""

    attribute: str
    low: float
    high: float

    def spread_evenly(self, count: int) -> np.ndarray:
        return np.linspace(self.low, self.high, count)


def describe_controls(attributes: Sequence[str], values: np.ndarray) -> list[dict[str, Any]]:
    """The controls of a model that was trained on `values` (n, attributes), as plain values."""
    lows, highs = np.percentile(values, [1, 99], axis=0).tolist()
    return [asdict(Control(*fields)) for fields in zip(attributes, lows, highs, strict=True)]


def read_kind(folder: Path, kind: str) -> tuple[dict[str, Any], list[Control]]:
    """The description and controls of a model folder, which must hold a model of one kind."""
    description = read_description(folder)
    if description.get("kind") != kind:
        raise InputError(f"{folder} holds a {description.get('kind')} model, not a {kind} model.")
    return description, [Control(**control) for control in description["controls"]]
