"""Commands that set up and run the workflow."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from faders.workflow.project import create_project


def init(folder: Annotated[Path, typer.Argument(help="The project folder to make.")]) -> None:
    """Make a folder in which the workflow runs, with settings and a Slurm profile to edit."""
    create_project(folder)
    print(f"Made {folder}. Edit its config.yaml, then run `faders run` inside it.")


def run(
    arguments: Annotated[list[str] | None, typer.Argument(help="Passed on to Snakemake.")] = None,
) -> None:
    """Run the workflow of the current folder, on all cores unless --cores says otherwise."""
    # An option that follows replaces this one, and `=` keeps a target from being read as its value.
    command = [sys.executable, "-m", "snakemake", "--cores=all", *(arguments or [])]
    os.execv(sys.executable, command)
