"""Melodies as lists of notes, laid out so that a formula handles thousands of them at once."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from faders.melody.tokens import HOLD, REST, STEPS, Tokens


@dataclass(frozen=True)
class Notes:
    """The notes of n melodies. Arrays of shape (64, n) have a melody in each column.

    Attributes:
        count: (n,) notes in each melody.
        pitch: (64, n) MIDI pitch of the first, second, ... note. The last pitch fills the rest of
            its column, which leaves extremes, distinct values and sums of intervals as they are.
        start: (64, n) step on which each note starts; 0 after the last note.
        length: (64, n) steps for which each note sounds; 0 after the last note.
        is_onset: (64, n) whether a note starts on each step.
    """

    count: NDArray[np.int16]
    pitch: NDArray[np.int16]
    start: NDArray[np.int16]
    length: NDArray[np.int16]
    is_onset: NDArray[np.bool_]

    @classmethod
    def from_tokens(cls, tokens: Tokens) -> "Notes":
        """Read tokens of shape (n, 64). A hold with nothing sounding is silence."""
        count = np.empty(len(tokens), np.int16)
        pitch, start, length = np.zeros((3, STEPS, len(tokens)), np.int16)
        steps = np.ascontiguousarray(tokens.T)
        _list_notes(steps, count, pitch, start, length)
        return cls(count, pitch, start, length, steps < REST)

    @property
    def intervals(self) -> NDArray[np.int16]:
        """(63, n) semitones from each note to the next; 0 after the last."""
        return self.pitch[1:] - self.pitch[:-1]

    def distinct_runs(self, size: int) -> NDArray[np.int16]:
        """How many runs of `size` (at most 3) successive notes differ in pitches or timing."""
        return _distinct_runs(self.count, self.pitch, self.start, self.length, size)

    def distinct_pitches(self) -> NDArray[np.int16]:
        """How many different pitches each melody has."""
        return _distinct_pitches(self.count, self.pitch)

    def repeats(self) -> NDArray[np.int16]:
        """(64, n) length of the run of one pitch that ends at each note; 0 after the last."""
        runs = (self.length > 0).astype(np.int16)
        goes_on = (self.intervals == 0) & (runs[1:] > 0)
        for note in range(1, STEPS):
            runs[note] += runs[note - 1] * goes_on[note - 1]
        return runs


@njit(cache=True)
def _list_notes(
    steps: Tokens, count: np.ndarray, pitch: np.ndarray, start: np.ndarray, length: np.ndarray
) -> None:
    # Onsets are unpredictable, so a melody is walked as bit masks, with no branch on a token.
    onsets = np.zeros(len(count), np.uint64)
    holds = np.zeros(len(count), np.uint64)
    for step in range(STEPS):
        for melody in range(len(count)):
            onsets[melody] |= np.uint64(steps[step, melody] < REST) << np.uint64(step)
            holds[melody] |= np.uint64(steps[step, melody] == HOLD) << np.uint64(step)
    one = np.uint64(1)
    for melody in range(len(count)):
        remaining, note = onsets[melody], 0
        while remaining:
            step = _lowest_bit(remaining)
            pitch[note, melody], start[note, melody] = steps[step, melody], step
            length[note, melody] = 1 + _lowest_bit(~(holds[melody] >> one >> np.uint64(step)))
            remaining &= remaining - one
            note += 1
        count[melody] = note
    for note in range(1, STEPS):
        for melody in range(len(count)):
            pitch[note, melody] += pitch[note - 1, melody] * (note >= count[melody])


@njit(cache=True, inline="always")
def _lowest_bit(bits: np.uint64) -> Any:
    """Position of the lowest set bit, read from its exponent as a float."""
    return (np.float64(bits & (~bits + np.uint64(1))).view(np.int64) >> 52) - 1023


@njit(cache=True)
def _distinct_pitches(count: np.ndarray, pitch: np.ndarray) -> np.ndarray:
    distinct = np.zeros(len(count), np.int16)
    last_seen_in = np.full(REST, -1, np.int32)
    for melody in range(len(count)):
        found = 0
        for note in range(count[melody]):
            value = np.uint8(pitch[note, melody])
            found += last_seen_in[value] != melody
            last_seen_in[value] = melody
        distinct[melody] = found
    return distinct


@njit(cache=True)
def _distinct_runs(
    count: np.ndarray, pitch: np.ndarray, start: np.ndarray, length: np.ndarray, size: int
) -> np.ndarray:
    # A note packs into 20 bits: steps since the one before, pitch and length. The mask keeps
    # the last `size` notes, less the first one's distance from its forerunner.
    mask = (1 << (20 * size - 6)) - 1
    distinct = np.zeros(len(count), np.int16)
    owner = np.full(2048, -1, np.int32)
    stored = np.zeros(2048, np.int64)
    for melody in range(len(count)):
        run = previous = found = 0
        for note in range(count[melody]):
            gap, previous = start[note, melody] - previous, start[note, melody]
            run = (run << 20 | gap << 14 | pitch[note, melody] << 7 | length[note, melody]) & mask
            if note >= size - 1:
                slot = (run * 0x2545F4914F6CDD1D >> 53) & 2047
                while (owner[slot] == melody) & (stored[slot] != run):
                    slot = (slot + 1) & 2047
                found += owner[slot] != melody
                owner[slot], stored[slot] = melody, run
        distinct[melody] = found
    return distinct
