"""Which sets and models a run holds. It is worked out, and checked, before any job starts."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from faders.common.errors import InputError, suggestion
from faders.sound.names import LEARNT, MEASURABLE

SYNTHETIC = "synthetic-"
FRICTION_SETS = [f"{SYNTHETIC}{tool}" for tool in ("spring", "rod", "foam")]
CHIRPS = f"{SYNTHETIC}chirps"
# No set's own name can hold this sign.
JOINED_BY = "+"
OBEDIENT = "_obedient"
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
        trained: The models that are trained on each studied set.
        models: Those, and the obedient versions of some.
        controls: The controls of every model that does not have them chosen from data.
        pairs: The joined sets, `a+b`, that are morphed.
        held: The set of each experiment that holds faders still: `triangle` and `chirps`.
        sets: Every set that is read or made, but for the joined ones.
    """

    studied: list[str]
    trained: list[str]
    models: list[str]
    controls: dict[str, list[str]]
    pairs: list[str]
    held: dict[str, str]
    sets: list[str]


def plan_study(settings: Mapping[str, Any], recorded: Collection[str]) -> Plan:
    """The plan for the `sound` settings and the sets of recordings that were found, if any."""
    trained = ["selected", "baseline", *settings["models"], *settings["custom"]]
    _check(settings, recorded, trained)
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
        trained=trained,
        models=[*trained, *(model + OBEDIENT for model in settings["obedience"]["models"])],
        controls={**FIXED_CONTROLS, "morph": settings["morph"]["controls"], **settings["custom"]},
        pairs=[JOINED_BY.join(pair) for pair in pairs],
        held=held,
        sets=list(dict.fromkeys([*studied, *material, *held.values()])),
    )


def _check(settings: Mapping[str, Any], recorded: Collection[str], trained: list[str]) -> None:
    def require(name: str, valid: Collection[str], place: str) -> None:
        if name not in valid:
            raise InputError(f"sound.{place}: {name!r} is unknown. {suggestion(name, valid)}")

    for name in settings["sets"]:
        require(name, recorded or FRICTION_SETS, "sets")
    for name in settings["obedience"]["models"]:
        require(name, trained, "obedience.models")
    if CHIRPS in recorded:
        raise InputError(f"Rename the sound set {CHIRPS!r}: the noise chirps have that name.")
    for name in settings["morph"]["controls"]:
        require(name, MEASURABLE, "morph.controls")
    for name in settings["curves"]:
        if name in (*MEASURABLE, "time", "sound", "split", "audible"):
            raise InputError(f"sound.curves: the name {name!r} is taken. Rename that column.")
        if not recorded:
            raise InputError("sound.curves are read from beside your recordings: give `sounds`.")
    for model, controls in settings["custom"].items():
        is_derived = model.startswith("random_") or model.endswith(OBEDIENT)
        if is_derived or model in (*RESERVED_MODELS, *FIXED_CONTROLS):
            raise InputError(f"sound.custom: the name {model!r} is taken. Choose another.")
        for name in controls:
            require(name, [*MEASURABLE, *settings["curves"]], f"custom.{model}")
    if settings["cutting"]["shortest"] > settings["cutting"]["longest"]:
        raise InputError("sound.cutting.shortest must not exceed sound.cutting.longest.")
