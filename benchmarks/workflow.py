"""Time what a user waits for before any work starts. Run `make demo` first."""

import timing  # isort: skip

import subprocess
import sys
import time
from pathlib import Path

COMMANDS = {
    "`faders --help`": (["faders", "--help"], "Usage"),
    "Snakemake's import alone": (
        [sys.executable, "-c", "import snakemake.cli, snakemake.workflow"],
        "",
    ),
    "The demo, with nothing to do": (["snakemake", "--cores=all"], "Nothing to be done"),
    "A dry run at paper scale": (["snakemake", "--cores=32", "--profile=slurm", "-n"], "dry-run"),
}


def wall_seconds(command, expected):
    start = time.perf_counter()
    output = subprocess.check_output(
        command, cwd=Path(__file__).parents[1], stderr=subprocess.STDOUT, text=True
    )
    if expected not in output:
        sys.exit(f"{' '.join(command)} did not say {expected!r}")
    return time.perf_counter() - start


if __name__ == "__main__":
    rows = [[name, min(wall_seconds(*case) for _ in range(3))] for name, case in COMMANDS.items()]
    timing.print_table(["Command", "Time (s)"], rows)
