"""A trained synthesiser together with all that is needed to play it."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch

from faders.common.device import pick_device
from faders.common.errors import InputError, suggestion
from faders.common.model_folder import load_weights, read_description, save_model
from faders.sound.controls import Control, resample
from faders.sound.synth import NoiseBandNet
from faders.sound.timing import ANALYSIS_HOP, SAMPLE_RATE

ARCHITECTURE = "noisebandnet"
FRAMES_PER_BLOCK = 2048


@dataclass(frozen=True)
class Instrument:
    """A network and its faders.

    Attributes:
        network: Takes fader positions, and makes audio that peaks near 1 on the training set.
        controls: The faders, in the network's order.
        level: The training set's peak, by which the network's output is multiplied.
        projection: What defines the learnt controls, if there are any; see `envelopes`.
    """

    network: NoiseBandNet
    controls: tuple[Control, ...]
    level: float
    projection: dict[str, Any] | None = None

    @property
    def names(self) -> list[str]:
        return [control.name for control in self.controls]

    def positions(self, curves: pd.DataFrame) -> np.ndarray:
        """Fader positions (frame, control) for a table of curves in physical units."""
        if missing := [name for name in self.names if name not in curves]:
            raise InputError(f"This model needs a curve for {', '.join(missing)}.")
        return np.column_stack([fader.position(curves[fader.name]) for fader in self.controls])

    def hold(self, positions: np.ndarray, held: Mapping[str, float]) -> np.ndarray:
        """A copy of the positions in which the named faders stand still."""
        positions = positions.copy()
        for name, position in held.items():
            if name not in self.names:
                raise InputError(f"This model has no {name!r}. {suggestion(name, self.names)}")
            positions[:, self.names.index(name)] = position
        return positions

    def render(self, positions: np.ndarray, *, seed: int = 0) -> np.ndarray:
        """Audio for positions (frame, control) that are 128 samples apart, first to last.

        Positions are limited to [0, 1], except that loudness past either end acts as plain gain,
        so that silence stays silent. The seed picks the stretch of noise that is played.
        """
        return np.concatenate([np.zeros(0, np.float32), *self.render_blocks(positions, seed=seed)])

    @torch.no_grad()
    def render_blocks(self, positions: np.ndarray, *, seed: int = 0) -> Iterator[np.ndarray]:
        """The audio of `render` in consecutive blocks, in memory that does not grow with it."""
        network, hop = self.network, self.network.hop
        length = (len(positions) - 1) * ANALYSIS_HOP
        offset = int(np.random.default_rng(seed).integers(len(network.table)))
        n_frames = -(-length // hop) + 1  # one more, to have a centre beyond the last sample
        state = previous = None
        for first in range(0, n_frames, FRAMES_PER_BLOCK):
            count = min(FRAMES_PER_BLOCK, n_frames - first)
            frames = resample(positions, n_frames=count, hop=hop, first=first).clip(0, 1)
            hidden, state = network.decode(network.table.new_tensor(frames)[None], state)
            joined = torch.cat([hidden[:1] if previous is None else previous, hidden])
            previous = hidden[-1:]
            start = first * hop - hop // 2
            audio = network.mix(joined, position=offset + start)[0].cpu().numpy()
            samples = np.arange(max(start, 0), min(start + len(audio), length))
            yield (audio[samples - start] * self._gain(positions, samples)).astype(np.float32)

    def _gain(self, positions: np.ndarray, samples: np.ndarray) -> np.ndarray | float:
        if "loudness" not in self.names or len(samples) == 0:
            return self.level
        index = self.names.index("loudness")
        frames = np.arange(samples[0] // ANALYSIS_HOP, samples[-1] // ANALYSIS_HOP + 2)
        asked, fader = positions[frames, index], self.controls[index]
        excess = fader.value(asked) - fader.value(asked.clip(0, 1))
        return self.level * np.interp(samples, frames * ANALYSIS_HOP, 10 ** (excess / 20))

    def save(self, folder: Path, *, training: Mapping[str, Any]) -> None:
        """Write a self-contained model folder. `training` records how the model was made."""
        network = self.network
        description = {
            "architecture": ARCHITECTURE,
            "sample_rate": SAMPLE_RATE,
            "network": {"n_bands": network.n_bands, "width": network.width, "hop": network.hop},
            "controls": [asdict(control) for control in self.controls],
            "level": self.level,
            "projection": self.projection,
            "training": dict(training),
        }
        save_model(folder, network, description)


def load_instrument(folder: Path | str) -> Instrument:
    """Open a model folder, on the GPU if there is one."""
    folder = Path(folder)
    description = read_description(folder)
    if description.get("architecture") != ARCHITECTURE:
        raise InputError(f"{folder} does not hold a sound model.")
    try:
        controls = tuple(Control(**control) for control in description["controls"])
        network = NoiseBandNet(len(controls), **description["network"])
        instrument = Instrument(network, controls, description["level"], description["projection"])
    except (KeyError, TypeError) as error:
        raise InputError(f"The description in {folder} is damaged: {error!r}") from error
    load_weights(folder, network)
    network.to(pick_device()).eval()
    return instrument
