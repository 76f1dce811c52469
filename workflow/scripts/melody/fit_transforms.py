"""Search for one attribute's Box-Cox transform on the training data, and fit its rivals."""

from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import ndtri

from faders.common.errors import InputError
from faders.common.files import atomic_path, write_json
from faders.common.step import run
from faders.melody import transforms
from faders.melody.dataset import read_column
from faders.melody.metrics import prior_metrics

SCORED = 22_000  # values, as many as in the paper's test set: the metrics depend on the number


def main(*, train: Path, attribute: str, fitted: Path) -> None:
    """
    train: The training split.
    fitted: The folder to write: transforms.json, and tables of the search, the scores with no
        network, and a sample of values before and after.
    """
    values = read_column(train, attribute)
    try:
        histogram = transforms.Histogram.of(values)
    except InputError as error:
        raise InputError(f"{attribute} cannot be a control on this data: {error}.") from error
    box_cox = transforms.fit_box_cox(histogram)
    fits: dict[str, transforms.Transform] = {
        "z_score": transforms.fit_z_score(histogram),
        "box_cox": box_cox,
        "yeo_johnson": transforms.fit_yeo_johnson(histogram),
        "quantile": transforms.fit_quantile(histogram),
    }
    search = [
        {**asdict(fit), "negentropy": histogram.negentropy(fit), "chosen": fit == box_cox}
        for fit in transforms.search_box_cox(histogram)
    ]
    sample = {name: fit.forward(values[:SCORED]) for name, fit in fits.items()}
    # Training spreads tied values over their intervals, so this score does too.
    middle, width = histogram.intervals(values[:SCORED])
    sample["quantile"] = ndtri(
        middle + width * np.random.default_rng(0).uniform(-0.5, 0.5, len(width))
    )
    scores = [{"transform": name, **prior_metrics(mapped)} for name, mapped in sample.items()]

    with atomic_path(fitted) as folder:
        described = {name: transforms.describe(fit) for name, fit in fits.items()}
        write_json(folder / "transforms.json", described)
        tables = {
            "search": search,
            "scores": scores,
            "sample": {"value": values[:SCORED], **sample},
        }
        for name, table in tables.items():
            pd.DataFrame(table).assign(attribute=attribute).to_parquet(folder / f"{name}.parquet")


if __name__ == "__main__":
    run(main)
