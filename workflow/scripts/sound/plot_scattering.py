"""Draw the first-order, second-order and joint scattering of one sound."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import LogNorm

from faders.common.figures import new_figure, save_figure
from faders.common.step import run

DECADES = 2.5
LOWEST_HZ = 40


def main(*, coefficients: Path, figure: list[Path], name: str) -> None:
    """Draw three views, each on its own logarithmic colour scale."""
    paths = pd.read_parquet(coefficients)
    paths["mean"] = paths["values"].map(np.mean)
    plain = paths[(paths["view"] == "time") & (paths["scale"] == 0)]
    joint = paths[(paths["view"] == "joint") & (paths["order"] == 2)]
    canvas, ((left, middle, right),) = new_figure(1, 3, width=11, height=3.6)

    first = plain[plain["order"] == 1]
    values = np.stack(first["values"].to_list())
    times = np.linspace(0, first["seconds"].iloc[0], values.shape[1])
    draw(left, pd.DataFrame(values, first["frequency_hz"], times))
    left.set(title="First order", xlabel="Time (s)", ylabel="Frequency (Hz)", yscale="log")
    left.set_ylim(LOWEST_HZ, None)

    draw(middle, plain[plain["order"] == 2].pivot_table("mean", "frequency_hz", "rate_hz"))
    middle.set(title="Second order, mean over time", xscale="log", yscale="log")
    middle.set(xlabel="Modulation rate (Hz)", ylabel="Frequency (Hz)", ylim=left.get_ylim())

    by_scale = joint.assign(signed=joint["scale"] * joint["spin"])
    grid = by_scale.pivot_table("mean", "signed", "rate_hz")
    draw(right, grid.reset_index(drop=True))
    right.set_yticks(range(len(grid)), [f"{scale:.2g}" for scale in grid.index])
    right.set(title="Joint, mean over time and frequency", xscale="log")
    right.set(xlabel="Modulation rate (Hz)", ylabel="Scale (cycles an octave); rising is positive")
    canvas.suptitle(f"Scattering of one sound of {name}")
    save_figure(canvas, figure)


def draw(axis: Any, grid: pd.DataFrame) -> None:
    top = np.nanmax(grid)
    norm = LogNorm(top / 10**DECADES, top)
    mesh = axis.pcolormesh(grid.columns, grid.index, grid, norm=norm, cmap="magma", rasterized=True)
    axis.figure.colorbar(mesh, ax=axis, label="Magnitude")


if __name__ == "__main__":
    run(main)
