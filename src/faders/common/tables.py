"""Result tables as CSV and LaTeX, in which users' text stays text."""

import re
from pathlib import Path

import pandas as pd

from faders.common.files import atomic_path, write_text

# Users choose these values, so "2024" or "NA" in them is a name.
NAME_COLUMNS = ("set", "file", "source", "sound", "model")
# A spreadsheet runs a cell that starts like this, unless an apostrophe comes first.
FORMULA_START = r"'*[=+\-@\t\r]"
LATEX_TEXT = {
    **{character: "\\" + character for character in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
    "β": r"$\beta$",
    "γ": r"$\gamma$",
    "λ": r"$\lambda$",
    "ρ": r"$\rho$",
    "₀": "$_0$",
    "±": r"$\pm$",
    "≥": r"$\geq$",
    "≤": r"$\leq$",
    "−": "$-$",
}


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """Write a table, with an apostrophe before any text that a spreadsheet would run."""
    guarded = _substitute(frame, f"^({FORMULA_START})", r"'\1")
    with atomic_path(path) as temporary:
        guarded.to_csv(temporary, index=False, errors="backslashreplace")


def read_csv(path: Path) -> pd.DataFrame:
    """Read back a table that `write_csv` wrote."""
    frame = pd.read_csv(
        path,
        dtype=dict.fromkeys(NAME_COLUMNS, str),
        keep_default_na=False,
        na_values=[""],
    )
    return _substitute(frame, f"^'({FORMULA_START})", r"\1")


def _substitute(frame: pd.DataFrame, pattern: str, replacement: str) -> pd.DataFrame:
    """Apply a regular expression to the header and to every cell that holds text."""

    def changed(value: object) -> object:
        return re.sub(pattern, replacement, value) if isinstance(value, str) else value

    frame = frame.rename(columns=changed)
    for name in frame.select_dtypes(exclude=["number", "bool"]):
        frame[name] = frame[name].map(changed)
    return frame


def format_cell(value: object) -> str:
    """A value as tables show it: four significant digits, and a dash where there is none."""
    if pd.isna(value):
        return "–"
    if pd.api.types.is_float(value):
        return f"{value:.0f}" if abs(value) >= 1000 else f"{value:.4g}"  # type: ignore[arg-type]
    return str(value)


def write_latex(frame: pd.DataFrame, path: Path, *, caption: str) -> None:
    """Write a table for a paper; it needs the booktabs package."""
    escapes = str.maketrans(LATEX_TEXT)

    def escaped(value: object) -> str:
        return format_cell(value).translate(escapes)

    alignment = "".join("r" if pd.api.types.is_numeric_dtype(t) else "l" for t in frame.dtypes)
    cells = frame.astype(object).map(escaped).rename(columns=escaped)
    styler = cells.style.hide(axis="index")
    write_text(
        path, styler.to_latex(column_format=alignment, hrules=True, caption=escaped(caption))
    )
