"""Download the files of one data set, or link to copies that are already on this machine."""

from pathlib import Path

from faders.common.downloads import Download, DownloadError, obtain
from faders.common.files import write_json
from faders.common.step import run


def main(*, receipt: Path, files: list[Download], copies: tuple[Path, ...], retries: int) -> None:
    """The files go beside the receipt, which is written once all of them are checked."""
    failures = []
    for download in files:
        try:
            obtain(download, receipt.parent, copies=copies, retries=retries)
        except DownloadError as error:
            failures.append(str(error))
    if failures:
        raise DownloadError("\n".join(failures))
    write_json(receipt, {download.file: download.sha256 for download in files})


if __name__ == "__main__":
    run(main)
