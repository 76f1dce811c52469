"""Progress bars that also read well in a log file."""

import sys
from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")


def progress(
    items: Iterable[Item], description: str, total: int | None = None, *, initial: int = 0
) -> Iterable[Item]:
    """Iterate with a bar on standard error; work that ends within two seconds shows none."""
    interval = 0.2 if sys.stderr.isatty() else 5
    return tqdm(
        items, description, total, initial=initial, delay=2, mininterval=interval, ncols=100
    )
