"""What the benchmarks share. Import it first: it limits every numerical library to one thread."""

import os
import time

for variable in ("OMP", "MKL", "OPENBLAS", "NUMBA"):
    os.environ[f"{variable}_NUM_THREADS"] = "1"


def cpu_seconds(work, *, repeats=5, warm_up=True):
    """The least CPU time that one call of `work` takes."""
    if warm_up:
        work()
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def print_table(header, rows):
    """Print a Markdown table, with three significant digits."""
    for row in [header, ["---"] * len(header), *rows]:
        cells = [
            f"{float(f'{cell:.3g}'):g}" if isinstance(cell, float) else str(cell) for cell in row
        ]
        print("| " + " | ".join(cells) + " |", flush=True)
