"""The rule that no command destroys a file unasked."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from faders.common.errors import InputError

Force = Annotated[bool, typer.Option("--force", help="Replace outputs that already exist.")]


def check_outputs(outputs: Iterable[Path], *, inputs: Iterable[Path], force: bool) -> None:
    """Refuse to write over an input or into an input folder, or over anything without --force."""
    sources = [path.resolve() for path in inputs]
    for output in outputs:
        if any(output.resolve().is_relative_to(source) for source in sources):
            raise InputError(f"{output} is an input, or inside one. Choose another output.")
        if output.is_dir():
            raise InputError(f"{output} is a folder. Name the file to write.")
        if output.exists() and not force:
            raise InputError(f"{output} exists. Choose another output, or add --force.")
