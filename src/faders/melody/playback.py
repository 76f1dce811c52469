"""Melodies as MIDI files and as sound."""

from pathlib import Path

import numpy as np
import pretty_midi
import soundfile

from faders.common.files import atomic_path
from faders.melody.notes import Notes
from faders.melody.tokens import STEPS, Tokens

_TEMPO = 120
_STEP_SECONDS = 60 / _TEMPO / 4
_SAMPLE_RATE = 16_000


def to_midi(melody: Tokens) -> pretty_midi.PrettyMIDI:
    """One melody, of shape (64,), on a piano at 120 beats a minute."""
    notes = Notes.from_tokens(melody[None])
    rows = np.stack([notes.pitch, notes.start, notes.start + notes.length], -1)[: notes.count[0], 0]
    piano = pretty_midi.Instrument(program=0)
    piano.notes = [
        pretty_midi.Note(90, pitch, start * _STEP_SECONDS, end * _STEP_SECONDS)
        for pitch, start, end in rows.tolist()
    ]
    midi = pretty_midi.PrettyMIDI(resolution=480, initial_tempo=_TEMPO)
    midi.instruments.append(piano)
    return midi


def write_midi(melody: Tokens, path: Path) -> None:
    with atomic_path(path) as temporary:
        to_midi(melody).write(str(temporary))


def write_audio(melody: Tokens, path: Path) -> None:
    """Render a melody's eight seconds in a plain plucked tone."""
    sound = to_midi(melody).instruments[0].synthesize(_SAMPLE_RATE, wave=_tone)
    audio = np.zeros(round(STEPS * _STEP_SECONDS * _SAMPLE_RATE))
    audio[: len(sound)] = sound[: len(audio)]
    with atomic_path(path) as temporary:
        soundfile.write(temporary, 0.7 * audio / (np.abs(audio).max() or 1), _SAMPLE_RATE)


def _tone(phase: np.ndarray) -> np.ndarray:
    # Overtones let small loudspeakers play bass lines.
    return np.sin(phase) + 0.4 * np.sin(2 * phase) + 0.2 * np.sin(3 * phase)
