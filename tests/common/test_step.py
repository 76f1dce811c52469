import shlex
from dataclasses import dataclass
from pathlib import Path

import pytest

from faders.common.errors import InputError
from faders.common.step import run
from faders.workflow.commands import step_params
from faders.workflow.sources import Source

AWKWARD = "-a b'; $(x) {y}"


@dataclass(frozen=True)
class Settings:
    rate: float
    names: tuple[str, ...]


def call(monkeypatch, options):
    received = {}

    def main(
        *,
        shards: list[Path],
        table: Path,
        data: Path,
        label: str,
        settings: Settings,
        start: Path | None,
    ) -> None:
        received.update(shards=shards, table=table, data=data, label=label)
        received.update(settings=settings, start=start)
        if settings.rate < 0:
            raise InputError("The rate is negative.")

    monkeypatch.setattr("sys.argv", ["script", *shlex.split(options)])
    run(main)
    return received


def params(scripts, *, data="here", checksum="1", state="a", **settings):
    (scripts / "script.py").touch()
    return step_params(
        scripts,
        "script",
        data=Source(Path(data), lambda: checksum),
        label=lambda wildcards: wildcards["label"],
        settings={"rate": 1e-3, "names": [AWKWARD], **settings},
        start=state and Path(state),
    )


def options(params):
    return params["options"]({"label": AWKWARD}, {"shards": ["a 1", "b"]}, {"table": "t.csv"})


def test_a_rule_s_values_reach_the_script_unchanged(tmp_path, monkeypatch):
    assert call(monkeypatch, options(params(tmp_path, state=None))) == {
        "shards": [Path("a 1"), Path("b")],
        "table": Path("t.csv"),
        "data": Path("here"),
        "label": AWKWARD,
        "settings": Settings(1e-3, (AWKWARD,)),
        "start": None,
    }


def test_settings_and_content_trigger_a_rerun_but_places_do_not(tmp_path):
    def trigger(**changes):
        return params(tmp_path, **changes)["trigger"]({"label": ""})

    assert trigger(data="moved", state="b") == trigger()
    assert len({trigger(), trigger(checksum="2"), trigger(rate=0.5)}) == 3


def test_errors_are_messages(tmp_path, monkeypatch, capsys):
    with pytest.raises(SystemExit, match=r"^Error: The rate is negative\.$"):
        call(monkeypatch, options(params(tmp_path, rate=-1)))
    with pytest.raises(SystemExit):
        call(monkeypatch, options(params(tmp_path, rait=1)))
    assert "rait" in capsys.readouterr().err
