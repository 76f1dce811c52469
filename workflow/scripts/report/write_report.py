"""Write the report: one folder, which opens from disk, with every table, figure and sound."""

from pathlib import Path
from typing import Any

import pandas as pd

from faders.common.step import run
from faders.report.costs import step_costs
from faders.report.page import write_page


def main(
    *,
    results: Path,
    templates: Path,
    folder: Path,
    scale: str,
    studies: dict[str, dict[str, Any]],
    credits: list[dict[str, str]],
) -> None:
    """`studies` holds the settings of each study to show; `credits` has a row per download."""
    sections = {}
    if "melody" in studies:
        from faders.report import melody

        sections["melody"] = melody.section(results / "melody", studies["melody"])
    if "sound" in studies:
        from faders.report import sound

        sections["sound"] = sound.section(results / "sound", studies["sound"])
    context = {
        "name": results.name,
        "scale": scale,
        "sections": sections,
        "costs": step_costs(results / "benchmarks"),
        "credits": pd.DataFrame(credits),
    }
    write_page(folder, results=results, templates=templates, context=context)


if __name__ == "__main__":
    run(main)
