"""Add a column for every attribute to the melodies."""

from pathlib import Path

import pyarrow.parquet as pq

from faders.common.files import atomic_path
from faders.common.progress import progress
from faders.common.step import run
from faders.melody.attributes import compute_attributes
from faders.melody.dataset import SPLITS, part_files, tokens_from_arrow, write_part


def main(*, splits: Path, train: Path, validation: Path, test: Path) -> None:
    """
    splits: The folder written by split_melodies.
    train, validation, test: The folders of Parquet files to write.
    """
    for split, folder in zip(SPLITS, (train, validation, test), strict=True):
        with atomic_path(folder) as temporary:
            for path in progress(part_files(splits / split), split):
                table = pq.ParquetFile(path).read()
                for name, values in compute_attributes(tokens_from_arrow(table["tokens"])).items():
                    table = table.append_column(name, [values.to_numpy()])
                write_part(table, temporary / path.name)


if __name__ == "__main__":
    run(main)
