"""The `faders` command. A subcommand imports its libraries when run, to keep `--help` quick."""

import atexit
import gc
import sys

import typer

from faders.cli import melody, project, sound
from faders.common.errors import FadersError

app = typer.Typer(
    help="Find, train and measure the controls of generative music models.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(project.init)
# Parsing stops at the first plain word, so that a later `--` reaches Snakemake.
PASS_THROUGH = {"ignore_unknown_options": True, "allow_interspersed_args": False}
app.command(context_settings=PASS_THROUGH)(project.run)
app.add_typer(melody.app, name="melody")
app.add_typer(sound.app, name="sound")


def main() -> None:
    # Searching the libraries' objects for cycles, on import and at exit, is a quarter of a start.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # A title or file name may hold letters that the terminal's encoding lacks.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app()
    except (FadersError, OSError) as error:
        sys.exit(f"Error: {error}")
