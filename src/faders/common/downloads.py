"""Getting published data: from a copy that the user has, or else from its URL."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pooch

from faders.common.errors import FadersError
from faders.common.files import atomic_path, file_sha256


class DownloadError(FadersError):
    """A file that could not be had; the message says how to supply it."""


@dataclass(frozen=True)
class Download:
    """A file's name, its URL, and its SHA-256 (empty when nobody has recorded one)."""

    file: str
    url: str
    sha256: str

    def matches(self, path: Path) -> bool:
        return path.is_file() and (not self.sha256 or file_sha256(path) == self.sha256)


def obtain(download: Download, folder: Path, *, copies: Sequence[Path], retries: int) -> None:
    """Make sure that a folder holds a file with the right content.

    Args:
        download: The file.
        folder: Where it belongs. A file that is already there is never replaced.
        copies: Files and folders in which to look for it by name and checksum, and link to it.
        retries: Further attempts after a failed or corrupt transfer.
    """
    target = folder / download.file
    if download.matches(target):
        return
    if target.exists():
        raise DownloadError(
            f"{target} is not the expected file: its SHA-256 should be {download.sha256}. "
            "Move it away, and it will be downloaded."
        )
    if copy := _find_copy(download, copies):
        with atomic_path(target) as link:
            link.symlink_to(copy.resolve())
        return
    store = pooch.create(
        folder,
        base_url="",
        registry={download.file: download.sha256 or None},
        urls={download.file: download.url},
        retry_if_failed=retries,
    )
    try:
        store.fetch(download.file, progressbar=True)
    except (OSError, ValueError) as error:
        raise DownloadError(
            f"{download.file} could not be downloaded from {download.url} ({error}). Put your "
            f"own copy at {target}, or add its folder to the downloads.copies setting."
        ) from error


def _find_copy(download: Download, copies: Sequence[Path]) -> Path | None:
    if not download.sha256:
        return None  # A name alone does not show that a file is the same.
    for place in map(Path.expanduser, copies):
        named = (path for path in place.rglob("*") if path.name == download.file)
        for candidate in named if place.is_dir() else [place]:
            if download.matches(candidate):
                return candidate
    return None
