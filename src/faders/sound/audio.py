"""The one place where audio enters: any common file in, mono at 44.1 kHz out."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile
import soxr

from faders.common.errors import InputError
from faders.sound.timing import SAMPLE_RATE

LONGEST_HOURS = 4  # a stereo WAV file of 24 bits can hold no more
LOWEST_RATE = 4000
BLOCK_SAMPLES = 2**17
# What libsndfile reports when a header does not give the length.
UNKNOWN_LENGTH = 2**63 - 1
# A channel with less than this share of the loudest one's power (-50 dB) holds no signal.
SILENT_CHANNEL = 1e-5
# Channels that correlate below this are one signal with its polarity reversed.
OPPOSED = -0.5


class AudioError(InputError):
    """A file that holds no usable audio. `reason` says why without naming the file."""

    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(f"{path}: {reason}")
        self.reason = reason


def load_audio(path: Path | str) -> np.ndarray:
    """A file's samples as mono float32 at 44.1 kHz, at their own level.

    Channels are averaged, leaving out silent ones and reversing any in opposite phase.

    Raises:
        AudioError: The file is not audio, or is empty, constant, not finite or too long.
    """
    return np.concatenate(list(stream_audio(Path(path))))


def stream_audio(path: Path) -> Iterator[np.ndarray]:
    """The samples of `load_audio` in blocks, so that memory does not grow with the file."""
    try:
        weights = _channel_weights(path)
        with _open(path) as file:
            resampler = soxr.ResampleStream(file.samplerate, SAMPLE_RATE, 1)
            for block in _blocks(file):
                yield resampler.resample_chunk(block @ weights)
            yield resampler.resample_chunk(np.zeros(0, np.float32), last=True)
    except soundfile.LibsndfileError as error:
        raise AudioError(path, f"not readable as audio ({error.error_string})") from error
    except OSError as error:
        raise AudioError(path, f"cannot be opened ({error.strerror})") from error


class _Sequential(soundfile.SoundFile):
    """A file read once from start to end.

    soundfile seeks after every read, and a seek makes the MP3 decoder forget its bit reservoir.
    """

    def seekable(self) -> bool:
        return False


def _open(path: Path) -> soundfile.SoundFile:
    path.open("rb").close()  # libsndfile would report only "System error"
    return _Sequential(bytes(path))


def _blocks(file: soundfile.SoundFile) -> Iterator[np.ndarray]:
    while len(block := file.read(BLOCK_SAMPLES // file.channels, "float32", always_2d=True)):
        yield block


def _channel_weights(path: Path) -> np.ndarray:
    """Check a whole file, and find each channel's weight in the mono mix."""
    with _open(path) as file:
        if file.samplerate < LOWEST_RATE:
            raise AudioError(path, f"has a sample rate under {LOWEST_RATE} Hz")
        declared = 0 if file.frames == UNKNOWN_LENGTH else file.frames
        count, total, products = 0, np.zeros(file.channels), np.zeros((file.channels,) * 2)
        origin = None
        for block in _blocks(file):
            if not np.isfinite(block).all():
                raise AudioError(path, "holds samples that are not finite numbers")
            count += len(block)
            if max(count, declared) > LONGEST_HOURS * 3600 * file.samplerate:
                raise AudioError(path, f"is longer than {LONGEST_HOURS} hours; split it")
            # Measured from the first sample, a constant channel has a variance of exactly 0.
            origin = block[0].astype(float) if origin is None else origin
            shifted = block - origin
            total += np.ones(len(block)) @ shifted
            products += shifted.T @ shifted
    if count == 0:
        raise AudioError(path, "holds no samples")
    covariance = products - np.outer(total, total) / count
    power = np.diag(covariance)
    loudest = power.argmax()
    if power[loudest] <= 0:
        raise AudioError(path, "is silent")
    live = power > SILENT_CHANNEL * power[loudest]
    opposed = covariance[loudest] < OPPOSED * np.sqrt(power.clip(0) * power[loudest])
    signs = np.where(opposed, -1, 1)
    return (live * signs * signs[live.argmax()] / live.sum()).astype(np.float32)
