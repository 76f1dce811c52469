"""The inner loops of extraction: the notes of one part in, four-bar windows out."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from faders.melody.tokens import BAR, HIGHEST_PITCH, HOLD, LOWEST_PITCH, REST, STEPS

# Columns of a voice, which has a row for each note.
_START, _END, _PITCH, _VELOCITY, _OFF_GRID = range(5)

# Columns of a window's facts.
TICK, DYNAMIC_RANGE, NOTES, OFF_GRID_NOTES = range(4)

# Entries of the array in which the loops count.
COUNTS = ("notes_in_metre", "notes_out_of_range", "notes_under_melody", "windows_few_pitches")
_IN_METRE, _OUT_OF_RANGE, _UNDER_MELODY, _FEW_PITCHES = range(len(COUNTS))

Integers = NDArray[np.integer]


@njit(cache=True)
def ends_by(time: Integers, duration: Integers, limit: int) -> bool:
    """Whether every note lies between tick 0 and `limit`."""
    outside = False
    for note in range(len(time)):
        outside |= (time[note] < 0) | (duration[note] < 0) | (time[note] + duration[note] > limit)
    return not outside


@njit(cache=True)
def cut_part(
    time: Integers,
    duration: Integers,
    pitch: Integers,
    velocity: Integers,
    sections: Integers,
    ticks_per_beat: int,
    counts: Integers,
) -> tuple[NDArray[np.uint8], NDArray[np.int32]]:
    """Cut one part, with its notes in order of onset, into windows.

    Args:
        time, duration, pitch, velocity: One entry a note; times are in ticks.
        sections: (sections, 2) first and last tick of each stretch to read as 4/4, in order.
        ticks_per_beat: Ticks in a quarter note.
        counts: Added to, in the order of COUNTS.

    Returns:
        Tokens (n, 64) and facts (n, 4).
    """
    # A note starts in at most four windows, and a window needs three notes.
    capacity = 4 * len(time) // 3 + 1
    tokens = np.empty((capacity, STEPS), np.uint8)
    facts = np.empty((capacity, 4), np.int32)
    voice = np.empty((len(time), 5), np.int32)
    found = note = 0
    for section in range(len(sections)):
        origin, limit = sections[section, 0], sections[section, 1]
        while note < len(time) and time[note] < origin:
            note += 1
        size = 0
        first = note
        while note < len(time) and time[note] < limit:
            if LOWEST_PITCH <= pitch[note] <= HIGHEST_PITCH:
                onset = time[note] - origin
                release = min(time[note] + duration[note], limit) - origin
                start = (8 * onset + ticks_per_beat) // (2 * ticks_per_beat)
                end = max((8 * release + ticks_per_beat) // (2 * ticks_per_beat), start + 1)
                off_grid = 4 * abs(4 * onset - start * ticks_per_beat) > ticks_per_beat
                if size and voice[size - 1, _START] == start:
                    counts[_UNDER_MELODY] += 1
                    rival = (voice[size - 1, _PITCH], voice[size - 1, _END])
                    if (pitch[note], end) <= rival:
                        note += 1
                        continue
                    size -= 1
                elif size:
                    voice[size - 1, _END] = min(voice[size - 1, _END], start)
                voice[size, _START], voice[size, _END] = start, end
                voice[size, _PITCH], voice[size, _VELOCITY] = pitch[note], velocity[note]
                voice[size, _OFF_GRID] = off_grid
                size += 1
            else:
                counts[_OUT_OF_RANGE] += 1
            note += 1
        counts[_IN_METRE] += note - first

        before = found
        first = 0
        for last in range(1, size + 1):
            if last == size or voice[last, _START] - voice[last - 1, _END] >= BAR:
                found = _cut_melody(voice[first:last], tokens, facts, found, counts)
                first = last
        for window in range(before, found):
            facts[window, TICK] = origin + facts[window, TICK] * ticks_per_beat // 4
    return tokens[:found], facts[:found]


@njit(cache=True)
def _cut_melody(
    melody: Integers, tokens: NDArray[np.uint8], facts: Integers, found: int, counts: Integers
) -> int:
    """Write a melody's windows from row `found` on, placed in steps; return the next free row."""
    origin = melody[0, _START] // BAR * BAR
    length = (melody[-1, _END] + BAR - 1) // BAR * BAR - origin
    if length < STEPS:
        return found
    line = np.empty(length, np.uint8)
    line[:] = REST
    for note in range(len(melody)):
        line[melody[note, _START] - origin : melody[note, _END] - origin] = HOLD
        line[melody[note, _START] - origin] = melody[note, _PITCH]

    first = last = 0
    for offset in range(0, length - STEPS + 1, BAR):
        while first < len(melody) and melody[first, _START] < origin + offset:
            first += 1
        while last < len(melody) and melody[last, _START] < origin + offset + STEPS:
            last += 1
        if not _has_three_pitches(melody, first, last):
            counts[_FEW_PITCHES] += 1
            continue
        source, window = line[offset:], tokens[found]
        for step in range(STEPS):
            window[step] = source[step]
        # A note that began before the window is not part of it.
        window[: melody[first, _START] - origin - offset] = REST
        softest, loudest, off_grid = 127, 0, 0
        for note in range(first, last):
            softest = min(softest, melody[note, _VELOCITY])
            loudest = max(loudest, melody[note, _VELOCITY])
            off_grid += melody[note, _OFF_GRID]
        facts[found, TICK], facts[found, DYNAMIC_RANGE] = origin + offset, loudest - softest
        facts[found, NOTES], facts[found, OFF_GRID_NOTES] = last - first, off_grid
        found += 1
    return found


@njit(cache=True, inline="always")
def _has_three_pitches(melody: Integers, first: int, last: int) -> bool:
    second = -1
    for note in range(first + 1, last):
        pitch = melody[note, _PITCH]
        if pitch != melody[first, _PITCH] and pitch != second:
            if second >= 0:
                return True
            second = pitch
    return False
