"""Melodies laid out step by step, so that a formula handles thousands of them at once."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from faders.melody.tokens import REST, STEPS, Tokens

_STEP_NUMBERS = np.arange(1, STEPS + 1, dtype=np.uint8)[:, None]
_SHIFTS = (1, 2, 4, 8, 16, 32)


class Notes:
    """Views of n melodies, each computed on first use. Arrays (64, n) have a melody a column.

    Args:
        tokens: (n, 64). A hold with nothing sounding is silence.
    """

    def __init__(self, tokens: Tokens) -> None:
        self.steps = np.ascontiguousarray(tokens.T)

    @cached_property
    def is_onset(self) -> NDArray[np.bool_]:
        """(64, n) whether a note starts on each step."""
        return self.steps < REST

    @cached_property
    def is_sounding(self) -> NDArray[np.bool_]:
        """(64, n) whether a note starts or goes on."""
        last_onset = _running(np.maximum, self.is_onset * _STEP_NUMBERS)
        return last_onset > _running(np.maximum, (self.steps == REST) * _STEP_NUMBERS)

    @cached_property
    def ordinal(self) -> NDArray[np.uint8]:
        """(64, n) how many notes have started by each step."""
        return _running(np.add, self.is_onset.astype(np.uint8))

    @cached_property
    def count(self) -> NDArray[np.int16]:
        """(n,) notes in each melody."""
        return self.ordinal[-1].astype(np.int16)

    @cached_property
    def pitch(self) -> NDArray[np.int8]:
        """(64, n) the pitch of the latest note, or -1 before the first."""
        pitch = self.steps.view(np.int8) | -(~self.is_onset).view(np.int8)
        for shift in _SHIFTS:
            # -1 has every bit set, so only steps without a pitch take the earlier entry.
            pitch[shift:] &= pitch[:-shift] | -(pitch[shift:] >= 0).view(np.int8)
        return pitch

    @cached_property
    def intervals(self) -> NDArray[np.int8]:
        """(63, n) semitones from the note before, at each onset but the first; otherwise 0."""
        return (self.pitch[1:] - self.pitch[:-1]) * (self.pitch[:-1] >= 0)

    @cached_property
    def repeats(self) -> NDArray[np.uint8]:
        """(63, n) at each onset, the notes in the run of one pitch that it ends; otherwise 0."""
        before_run = _running(np.maximum, (self.intervals != 0) * self.ordinal[:-1])
        return (self.ordinal[1:] - before_run) * self.is_onset[1:]

    @cached_property
    def distinct(self) -> NDArray[np.int16]:
        """(3, n) different pitches, and different runs of two and of three notes."""
        # Importing numba takes longer than generating melodies, and few attributes need it.
        from faders.melody.distinct import count_distinct

        return count_distinct(self.steps)


def _running(operation: np.ufunc, values: np.ndarray) -> np.ndarray:
    """`operation.accumulate` down the steps, in six vectorised passes."""
    for shift in _SHIFTS:
        values[shift:] = operation(values[shift:], values[:-shift])
    return values
