"""Reading the tables that the jobs of several models saved."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd


def gather(folders: Iterable[Path], table: str) -> pd.DataFrame:
    """One table of several evaluation folders, with their names as the column `model`."""
    frames = {folder.name: pd.read_parquet(folder / f"{table}.parquet") for folder in folders}
    if not frames:
        return pd.DataFrame(columns=["model"])
    return pd.concat(frames, names=["model"]).reset_index("model").reset_index(drop=True)
