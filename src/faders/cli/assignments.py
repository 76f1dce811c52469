"""Options of the form NAME=NUMBER."""

import math

from faders.common.errors import InputError


def parse_assignments(assignments: list[str] | None) -> dict[str, float]:
    """The numbers that a repeated option gives, by name."""
    numbers: dict[str, float] = {}
    for assignment in assignments or []:
        name, _, text = (piece.strip() for piece in assignment.partition("="))
        try:
            number = float(text)
        except ValueError:
            number = math.nan
        if not math.isfinite(number):
            raise InputError(f"{assignment!r} needs a name and a number: write NAME=NUMBER.")
        if name in numbers:
            raise InputError(f"{name} is given twice.")
        numbers[name] = number
    return numbers
