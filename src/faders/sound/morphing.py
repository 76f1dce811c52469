"""Passing from one sound to another through a model that knows both."""

import numpy as np

from faders.sound.instrument import Instrument


def morph(instrument: Instrument, start: np.ndarray, end: np.ndarray, steps: int) -> list[np.ndarray]:
    """Render `steps` even blends of two sounds' fader positions (frame, control), both included."""
    return [instrument.render(blend(start, end, weight)) for weight in np.linspace(0, 1, steps)]


def blend(start: np.ndarray, end: np.ndarray, weight: float) -> np.ndarray:
    """(1 - weight) × start + weight × end, once both are stretched to a length blended alike."""
    moments = np.linspace(0, 1, round((1 - weight) * len(start) + weight * len(end)))

    def stretched(curves: np.ndarray) -> np.ndarray:
        own = np.linspace(0, 1, len(curves))
        return np.column_stack([np.interp(moments, own, curve) for curve in curves.T])

    return (1 - weight) * stretched(start) + weight * stretched(end)
