"""The record of what a results folder was made from, which also guards it from other data."""

import platform
from collections.abc import Mapping
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from faders.common.digest import code_digest
from faders.common.errors import InputError
from faders.common.files import read_json, write_json
from faders.workflow.settings import SOURCE_OF_STUDY
from faders.workflow.sources import Source

RECORD = "provenance.json"

Inputs = dict[str, dict[str, Any]]


def describe_inputs(
    settings: Mapping[str, Any], corpus: Source | None, sound_sets: Mapping[str, Source]
) -> Inputs:
    """For each study of the run, where its data is and the checksums of that data."""
    sources = {"melody": {"corpus": corpus} if corpus else {}, "sound": sound_sets}
    inputs = {}
    for study in settings["studies"]:
        location = settings[SOURCE_OF_STUDY[study]]
        if location and (path := Path(location).expanduser()).exists():
            # Data inside the project stays the same data when the project moves.
            path = path.resolve()
            location = str(path.relative_to(Path.cwd()) if Path.cwd() in path.parents else path)
        inputs[study] = {
            "location": location or f"the {settings['data']} data",
            "checksums": {name: source.checksum() for name, source in sources[study].items()},
        }
    return inputs


def check_same_data(results: Path, inputs: Inputs) -> None:
    """Refuse a folder made from other data. Data may be edited in place, or moved unchanged."""
    for study, before in _recorded_inputs(results).items():
        now = inputs.get(study, before)
        unchanged = before["checksums"] and before["checksums"].items() <= now["checksums"].items()
        if now["location"] != before["location"] and not unchanged and (results / study).exists():
            raise InputError(
                f"{results / study} was made from {before['location']}, and this run would "
                f"overwrite it with results from {now['location']}. Choose another name=NAME, "
                "or delete that folder."
            )


def follow_moved_data(results: Path, inputs: Inputs) -> None:
    """Note where unchanged data now is, so that it may be edited there. No job runs to do so."""
    before = _recorded_inputs(results)
    moved = {
        study: now
        for study, now in inputs.items()
        if study in before
        and now != before[study]
        and now["checksums"] == before[study]["checksums"] != {}
    }
    if moved:
        write_json(results / RECORD, read_json(results / RECORD) | {"inputs": before | moved})


def write_provenance(
    results: Path, *, settings: Mapping[str, Any], inputs: Inputs, scripts: Path
) -> None:
    """Record a run's settings (seeds among them), data, code and packages."""
    code = {
        script.relative_to(scripts).with_suffix("").as_posix(): code_digest(script)
        for script in sorted(scripts.rglob("*.py"))
    }
    record = {
        "settings": settings,
        "inputs": _recorded_inputs(results) | inputs,
        "code": code,
        "python": platform.python_version(),
        "packages": dict(sorted((package.name, package.version) for package in distributions())),
    }
    write_json(results / RECORD, record)


def _recorded_inputs(results: Path) -> Inputs:
    return read_json(results / RECORD)["inputs"] if (results / RECORD).exists() else {}
