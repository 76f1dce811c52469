"""Finding a user's files among the clutter that operating systems leave beside them."""

import os
from collections.abc import Collection
from pathlib import Path, PurePosixPath

MIDI_SUFFIXES = (".mid", ".midi", ".kar", ".rmi", ".abc")
AUDIO_SUFFIXES = (".wav", ".wave", ".aif", ".aiff", ".aifc", ".flac", ".ogg", ".opus", ".mp3")


def is_wanted(name: str, suffixes: Collection[str]) -> bool:
    """Whether a relative path has one of the suffixes, in any case, and is not macOS metadata."""
    path = PurePosixPath(name)
    is_metadata = path.name.startswith("._") or "__MACOSX" in path.parts
    return path.suffix.lower() in suffixes and not is_metadata


def list_files(folder: Path, suffixes: Collection[str]) -> list[Path]:
    """The wanted files at any depth below a folder, sorted. Linked folders are entered once.

    A file given in place of the folder stands for itself.
    """
    if folder.is_file():
        return [folder]
    found = []
    entered = set()
    for parent, children, names in os.walk(folder, followlinks=True, onerror=_raise):
        real = os.path.realpath(parent)
        if real in entered:
            children.clear()
            continue
        entered.add(real)
        children[:] = sorted(set(children) - {"__MACOSX"})
        found += [Path(parent, name) for name in names if is_wanted(name, suffixes)]
    return sorted(found)


def _raise(error: OSError) -> None:
    # By default, os.walk passes over an unreadable folder without a word.
    raise error
