"""The style of every figure, and saving one as PNG and PDF."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from cycler import cycler
from matplotlib.figure import Figure

from faders.common.files import atomic_path

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
COLOURS = {
    "blue": "#0072B2",
    "orange": "#E69F00",
    "green": "#009E73",
    "red": "#D55E00",
    "purple": "#CC79A7",
    "sky": "#56B4E9",
    "black": "#000000",
    "yellow": "#F0E442",
    "grey": "#777777",
}
STYLE: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=list(COLOURS.values())),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 10,
    "figure.titlesize": 11,
    "font.size": 9,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "savefig.dpi": 150,
}


def new_figure(
    rows: int = 1, columns: int = 1, *, width: float = 7, height: float = 4, **options: Any
) -> tuple[Figure, np.ndarray]:
    """A figure of the given size in inches and its axes, always of shape (rows, columns).

    Further options go to `Figure.subplots`.
    """
    matplotlib.rcParams.update(STYLE)
    figure = Figure(figsize=(width, height), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **options)


def save_figure(figure: Figure, paths: Iterable[Path]) -> None:
    """Save a figure in the format that each path's suffix names."""
    for path in paths:
        with atomic_path(path) as temporary:
            figure.savefig(temporary)
        # Laying out is half the cost of saving, and once is enough.
        figure.set_layout_engine("none")
