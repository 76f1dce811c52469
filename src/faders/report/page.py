"""Rendering the report into one folder that opens from disk."""

import json
import shutil
from collections.abc import Mapping
from importlib import resources
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2
import pandas as pd
from markupsafe import Markup

from faders.common.files import atomic_path
from faders.common.tables import format_cell


def write_page(folder: Path, *, results: Path, templates: Path, context: Mapping[str, Any]) -> None:
    """Write `index.html` and a copy of each file of `results` that it shows or links to."""
    with atomic_path(folder) as staging:

        def asset(path: Path | str) -> str:
            place = Path(path).absolute().relative_to(results.absolute())
            (staging / place).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, staging / place)
            return quote(place.as_posix())

        def sibling(path: Path | str, suffix: str) -> Path | None:
            other = Path(path).with_suffix(suffix)
            return other if other.exists() else None

        environment = jinja2.Environment(
            loader=jinja2.FileSystemLoader(templates),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            extensions=["jinja2.ext.do"],
        )
        environment.globals.update(asset=asset, sibling=sibling, plain=_plain_columns)
        environment.filters["cell"] = format_cell
        environment.tests["numeric"] = pd.api.types.is_numeric_dtype
        parts = environment.get_template("parts.html").module
        environment.globals.update({k: v for k, v in vars(parts).items() if not k.startswith("_")})
        environment.globals["render"] = lambda name, values: Markup(
            environment.get_template(name).render(values)
        )
        staging.mkdir()
        page = environment.get_template("index.html").render(context)
        (staging / "index.html").write_text(page, encoding="utf-8")
        plotly = resources.files("plotly") / "package_data/plotly.min.js"
        (staging / plotly.name).write_bytes(plotly.read_bytes())


def _plain_columns(frame: pd.DataFrame) -> dict[str, list[float | None]]:
    """Columns as JSON can hold them, which is without NaN."""
    return {name: json.loads(frame[name].to_json(orient="values")) for name in frame}
