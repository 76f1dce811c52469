"""Time and memory per step, from Snakemake's benchmark files."""

from pathlib import Path

import pandas as pd


def step_costs(folder: Path) -> pd.DataFrame:
    """One row a step, slowest first, from `<step>.tsv` and `<step>/**/*.tsv` in a folder."""
    jobs = [
        pd.read_csv(path, sep="\t", na_values=["-"]).assign(
            step=path.relative_to(folder).parts[0].removesuffix(".tsv")
        )
        for path in sorted(folder.rglob("*.tsv"))
    ]
    if not jobs:
        return pd.DataFrame()
    steps = pd.concat(jobs).groupby("step")
    costs = {
        "jobs": steps.size(),
        "total time (s)": steps["s"].sum().round(1),
        "longest job (s)": steps["s"].max().round(1),
        "peak memory (MB)": steps["max_rss"].max().round(),
    }
    return pd.DataFrame(costs).sort_values("total time (s)", ascending=False).reset_index()
