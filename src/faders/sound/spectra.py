"""Short-time spectra on the analysis clock, a cache-sized block of frames at a time."""

from collections.abc import Iterator

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view

from faders.sound.timing import ANALYSIS_HOP

WINDOW = 1024
FRAMES_PER_BLOCK = 48


def hann(size: int) -> np.ndarray:
    """The periodic Hann window."""
    return np.hanning(size + 1)[:-1].astype(np.float32)


def spectrum_blocks(audio: np.ndarray, size: int, hop: int = ANALYSIS_HOP) -> Iterator[np.ndarray]:
    """STFT magnitudes (frame, bin) of 1 + len(audio) // hop centred frames, zero-padded."""
    frames = sliding_window_view(np.pad(audio, size // 2), size)[::hop]
    window = hann(size)
    for first in range(0, len(frames), FRAMES_PER_BLOCK):
        block = frames[first : first + FRAMES_PER_BLOCK] * window
        yield np.abs(scipy.fft.rfft(block, overwrite_x=True))


def power_weights(size: int) -> np.ndarray:
    """Weights under which the squared magnitudes of a frame add up to its mean square."""
    weights = np.full(size // 2 + 1, 2 / (size * np.sum(hann(size) ** 2, dtype=float)))
    weights[[0, -1]] /= 2
    return weights
