"""Joining the tables of single sets into the study's own."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from faders.common.tables import read_csv, write_csv, write_latex


def stack_sets(parts: Sequence[Path], name: str) -> pd.DataFrame:
    """The files `<set>/<name>.csv` among `parts`, one below another, with a `set` column."""
    tables = {path.parent.name: read_csv(path) for path in parts if path.stem == name}
    return pd.concat(tables, names=["set", None]).reset_index("set").reset_index(drop=True)


def write_tables(tables: Mapping[str, tuple[pd.DataFrame, str]], paths: Sequence[Path]) -> None:
    """Write to each path the (table, caption) that its stem names, as CSV or as LaTeX."""
    for path in paths:
        table, caption = tables[path.stem]
        if path.suffix == ".tex":
            write_latex(table, path, caption=caption)
        else:
            write_csv(table, path)
