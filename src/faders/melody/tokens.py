"""The melody format: four bars of sixteenth notes as 64 bytes.

A step holds the MIDI pitch of a note that starts on it, HOLD while that note goes on, or REST.
"""

import numpy as np
from numpy.typing import NDArray

BAR = 16
BARS = 4
STEPS = BAR * BARS
REST = 128
HOLD = 129
VOCABULARY = 130
LOWEST_PITCH = 21
HIGHEST_PITCH = 108

# Toussaint's metrical weight of each step of a bar.
BAR_WEIGHTS = (5, 1, 2, 1, 3, 1, 2, 1, 4, 1, 2, 1, 3, 1, 2, 1)

Tokens = NDArray[np.uint8]


def silence_stray_holds(tokens: Tokens) -> Tokens:
    """Turn each hold with nothing sounding into a rest, in tokens of shape (n, steps)."""
    steps = np.arange(tokens.shape[1], dtype=np.uint8)
    last_event = np.maximum.accumulate(np.where(tokens != HOLD, steps, 0), axis=1)
    sounding = np.take_along_axis(tokens, last_event, axis=1) < REST
    return np.where(sounding, tokens, np.uint8(REST))


def twin_keys(tokens: Tokens) -> NDArray[np.uint64]:
    """Hash each row of (n, steps) tokens so that transpositions of a melody share a key.

    Keys are uniform over 64 bits, so ordering by key shuffles. `steps` is a multiple of 8.
    """
    # Rests and holds lie above every pitch, so the smallest token is the lowest pitch.
    relative = tokens - (tokens < REST) * tokens.min(axis=1, keepdims=True)
    keys = np.zeros(len(tokens), np.uint64)
    for word in np.ascontiguousarray(relative).view("<u8").T:
        keys ^= word
        for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
            keys *= np.uint64(multiplier)
            keys ^= keys >> np.uint64(31)
    return keys
