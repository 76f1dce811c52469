"""The sound study's part of the report, worked out from its saved tables."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from faders.common.tables import read_csv
from faders.sound.names import AXES, CANDIDATES
from faders.sound.plan import OBEDIENT

TABLES = ("sets", "skipped", "selection", "pca", "stability", "prediction", "truth")
MODEL_TABLES = ("fidelity", "methods", "extrapolation", "obedience")
OBEDIENT_R = 0.9
# Table 6.3 of the thesis, measured on recordings that are not public.
THESIS_EXTRAPOLATION = pd.DataFrame(
    [
        ("spring coil", "selected", 0.2525, 0.1991, 0.0341),
        ("spring coil", "baseline", 0.4413, 0.3286, 0.0463),
        ("threaded rod", "selected", 0.1245, 0.0900, 0.0162),
        ("threaded rod", "baseline", 0.3134, 0.2568, 0.0167),
        ("styrofoam", "selected", 0.4479, 0.3170, 0.0786),
        ("styrofoam", "baseline", 0.4937, 0.3541, 0.0675),
    ],
    columns=["set", "model", "l1", "l2", "hull_volume"],
)
# What the thesis expects of each experiment: a measure, the variant with less, and that with more.
EXPECTED = {
    "triangle": ("noisiness", "harmonic_energy_at_1", "noise_energy_at_1"),
    "chirps": ("spread", "kurtosis_at_1", "kurtosis_at_0"),
}


def section(folder: Path, settings: dict[str, Any]) -> dict[str, Any]:
    """The context of `templates/sound.html`."""
    tables = {name: read_csv(folder / f"tables/{name}.csv") for name in (*TABLES, *MODEL_TABLES)}
    present = set(tables["sets"]["set"])
    pairs = ["+".join(pair) for pair in settings["morph"]["pairs"] if set(pair) <= present]
    ran = {
        "triangle": settings["triangle"]["set"] in present,
        "chirps": settings["chirps"]["seconds"],
    }
    held = {name: read_csv(folder / f"tables/held_{name}.csv") for name in ran if ran[name]}
    studied = list(tables["pca"]["set"].unique())
    synthetic = not tables["truth"].empty
    chosen = tables["stability"].query("chosen").drop(columns="chosen")
    fidelity = tables["fidelity"]
    models = list(fidelity["model"][fidelity["model"] != "constant"].unique())
    return {
        "folder": folder,
        "settings": settings,
        "tables": tables,
        "studied": studied,
        "synthetic": synthetic,
        "chosen": pd.concat(
            own.sort_values("axis") for _, own in chosen.groupby("set", sort=False)
        ),
        "models": models,
        "fidelity": {name: _compact(own) for name, own in fidelity.groupby("measure", sort=False)},
        "morphs": {pair: read_csv(folder / f"tables/morph_{pair}.csv") for pair in pairs},
        "held": held,
        "clouds": {name: _cloud(folder, name, chosen) for name in studied},
        "transfers": {
            name: _steps(folder / "audio" / name, ["original", *models]) for name in studied
        },
        "morph_steps": {pair: _morph_steps(folder, pair, settings) for pair in pairs},
        "thesis_extrapolation": THESIS_EXTRAPOLATION,
        "data": _describe_data(tables, studied, synthetic),
        "findings": [
            *_stability_findings(chosen, tables["sets"]),
            *_fidelity_findings(fidelity, tables["methods"]),
            *_obedience_findings(tables["obedience"]),
            *(_held_finding(name, table) for name, table in held.items()),
        ],
    }


def _cloud(folder: Path, name: str, chosen: pd.DataFrame) -> pd.DataFrame:
    """A set's Isomap, with the chosen descriptors first among the colours."""
    points = read_csv(folder / f"sets/{name}/isomap.csv")
    first = chosen[chosen["set"] == name].sort_values("axis")["descriptor"]
    return points[list(dict.fromkeys([*first, *CANDIDATES]))].assign(
        **{side: points[axis] for side, axis in zip("xyz", AXES, strict=True)},
        label=points["source"] + points["start"].map(", at {:.2f} s".format),
        audio=[folder / f"audio/{name}/training/{sound}.wav" for sound in points["sound"]],
    )


def _steps(place: Path, names: Iterable[str]) -> list[dict[str, Any]]:
    return [{"label": name.replace("_", " "), "audio": place / f"{name}.wav"} for name in names]


def _morph_steps(folder: Path, pair: str, settings: dict[str, Any]) -> list[dict[str, Any]]:
    steps = [f"step_{number + 1:02}" for number in range(settings["morph"]["steps"])]
    return _steps(folder / "audio" / pair, ["original_first", *steps, "original_second"])


def _listed(names: Iterable[str]) -> str:
    *first, last = names
    return f"{', '.join(first)} and {last}" if first else last


def _describe_data(tables: dict[str, pd.DataFrame], studied: list[str], synthetic: bool) -> str:
    sets = tables["sets"].set_index("set").loc[studied]
    count = sets[["train", "validation", "test"]].sum().sum()
    if synthetic:
        return f"{count} synthetic friction sounds from a physical model, in {_listed(studied)}."
    return (
        f"{count} sounds cut from {sets['sources'].sum()} recordings, in {_listed(studied)}. "
        f"Files skipped: {len(tables['skipped'])}."
    )


def _stability_findings(chosen: pd.DataFrame, sets: pd.DataFrame) -> Iterator[str]:
    for name, own in chosen.groupby("set", sort=False):
        own = own.sort_values("axis")
        choices = _listed(own["descriptor"] + " (" + own["verdict"] + ")")
        sentence = f"For {name}, the thesis's method chooses {choices}."
        if doubtful := (own["verdict"] == "could be chance").sum():
            count = sets.set_index("set")["train"][name]
            sentence += (
                f" With {count} training sounds, the set is too small to tell "
                f"{doubtful} of the 3 from a lucky pick."
            )
        yield sentence


def _fidelity_findings(fidelity: pd.DataFrame, methods: pd.DataFrame) -> Iterator[str]:
    loss = fidelity[fidelity["measure"] == "spectral_loss"]
    baseline = loss[loss["model"] == "baseline"]
    outcomes = baseline["verdict"].replace(
        {"worse than selected": "they do better", "better than selected": "they do worse"}
    )
    grouped = baseline["set"].groupby(outcomes, sort=False).agg(_listed)
    yield (
        "The selected controls against the thesis's baseline, by spectral loss on test sounds: "
        + "; ".join(f"{outcome} on {sets}" for outcome, sets in grouped.items())
        + "."
    )
    ratios = loss.groupby("model")["excess_ratio"].mean()
    shown = [model for model in ("selected", "pca", "predictive", "learnt") if model in ratios]
    best = methods["model"][methods["recommended"]].iloc[0]
    yield (
        "As a share of the baseline's, the test loss above the noise floor averages "
        + _listed(f"{ratios[model]:.0%} for “{model}”" for model in shown)
        + f". On validation sounds, the best way to pick descriptors is “{best}”."
    )


def _obedience_findings(obedience: pd.DataFrame) -> Iterator[str]:
    for model, words in {
        "selected": "When the selected models are swept",
        f"selected{OBEDIENT}": "With a corrector behind the same models",
    }.items():
        own = obedience[obedience["model"] == model]
        if own.empty:
            continue
        worst = own.loc[own["r"].idxmin()]
        yield (
            f"{words}, {(own['r'] >= OBEDIENT_R).sum()} of {len(own)} faders are followed with "
            f"r ≥ {OBEDIENT_R}, and the median one moves its descriptor "
            f"{own['response'].median():.0%} as far as asked. The least obedient is "
            f"{worst['control']} on {worst['set']} (r = {worst['r']:.2f})."
        )


def _held_finding(name: str, table: pd.DataFrame) -> str:
    measure, lower, higher = EXPECTED[name]
    values = table.set_index("variant")[measure]
    agreement = "as the thesis expects" if values[lower] < values[higher] else "against the thesis"
    first, second = (
        f"{values[variant]:.4g} with {variant.replace('_', ' ')}" for variant in (lower, higher)
    )
    return f"In the {name} experiment, the measured {measure} is {first} and {second}, {agreement}."


def _compact(table: pd.DataFrame) -> pd.DataFrame:
    """One measure of `fidelity`, with each interval in its value's cell."""

    def interval(value: str, low: str, high: str) -> pd.Series:
        return table.apply(lambda r: f"{r[value]:.3f} [{r[low]:.3f}, {r[high]:.3f}]", axis=1)

    difference = interval("difference", "difference_low", "difference_high")
    return table[["set", "model"]].assign(
        **{
            "mean": interval("mean", "low", "high"),
            "noise floor": table["noise_floor"].round(3),
            "excess ratio": table["excess_ratio"].round(2),
            "minus selected": difference.where(table["model"] != "selected"),
            "verdict": table["verdict"],
        }
    )
