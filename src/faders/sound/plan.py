"""Which sets and models a run holds. It is worked out, and checked, before any job starts."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from faders.common.errors import InputError, suggestion
from faders.sound.names import DESCRIPTORS, LEARNT

SYNTHETIC = "synthetic-"
FRICTION_SETS = [f"{SYNTHETIC}{tool}" for tool in ("spring", "rod", "foam")]
CHIRPS = f"{SYNTHETIC}chirps"
# No set's own name can hold this sign.
JOINED_BY = "+"
FIXED_CONTROLS = {
    "loudness": ["loudness"],
    "learnt": ["loudness", *LEARNT],
    "triangle": ["loudness", "centroid", "harmonic_energy", "noise_energy"],
    "chirps": ["loudness", "centroid", "kurtosis", "decrease"],
}
RESERVED_MODELS = ("selected", "baseline", "pca", "predictive", "constant", "original", "morph")


@dataclass(frozen=True)
class Plan:
    """The work of one run.

    Attributes:
        studied: The sets that get the selection study.
        models: The models of each studied set.
        controls: The controls of every model that does not have them chosen from data.
        pairs: The joined sets, `a+b`, that are morphed.
        held: The set of each experiment that holds faders still: `triangle` and `chirps`.
        sets: Every set that is read or made, but for the joined ones.
    """

    studied: list[str]
    models: list[str]
    controls: dict[str, list[str]]
    pairs: list[str]
    held: dict[str, str]
    sets: list[str]


def plan_study(settings: Mapping[str, Any], recorded: Collection[str]) -> Plan:
    """The plan for the `sound` settings and the sets of recordings that were found, if any."""
    _check(settings, recorded)
    found = list(recorded) or FRICTION_SETS
    pairs = [pair for pair in settings["morph"]["pairs"] if set(pair) <= set(found)]
    held = {"triangle": settings["triangle"]["set"]} if settings["triangle"]["set"] in found else {}
    material = [*(name for pair in pairs for name in pair), *held.values()]
    free = [name for name in recorded if name not in material]
    studied = settings["sets"] or free or found
    if settings["chirps"]["seconds"]:
        held["chirps"] = CHIRPS
    return Plan(
        studied=studied,
        models=["selected", "baseline", *settings["models"], *settings["custom"]],
        controls={**FIXED_CONTROLS, "morph": settings["morph"]["controls"], **settings["custom"]},
        pairs=[JOINED_BY.join(pair) for pair in pairs],
        held=held,
        sets=list(dict.fromkeys([*studied, *material, *held.values()])),
    )


def _check(settings: Mapping[str, Any], recorded: Collection[str]) -> None:
    def require(name: str, valid: Collection[str], place: str) -> None:
        if name not in valid:
            raise InputError(f"sound.{place}: {name!r} is unknown. {suggestion(name, valid)}")

    for name in settings["sets"]:
        require(name, recorded or FRICTION_SETS, "sets")
    if CHIRPS in recorded:
        raise InputError(f"Rename the sound set {CHIRPS!r}: the noise chirps have that name.")
    measured = [*DESCRIPTORS, "f0", *LEARNT]
    for name in settings["morph"]["controls"]:
        require(name, measured, "morph.controls")
    for name in settings["curves"]:
        if name in (*measured, "time", "sound", "split", "audible"):
            raise InputError(f"sound.curves: the name {name!r} is taken. Rename that column.")
        if not recorded:
            raise InputError("sound.curves are read from beside your recordings: give `sounds`.")
    for model, controls in settings["custom"].items():
        if model in (*RESERVED_MODELS, *FIXED_CONTROLS) or model.startswith("random_"):
            raise InputError(f"sound.custom: the name {model!r} is taken. Choose another.")
        for name in controls:
            require(name, [*measured, *settings["curves"]], f"custom.{model}")
    if settings["cutting"]["shortest"] > settings["cutting"]["longest"]:
        raise InputError("sound.cutting.shortest must not exceed sound.cutting.longest.")
