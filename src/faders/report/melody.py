"""The melody study's part of the report, worked out from its saved tables."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from faders.common.files import read_json
from faders.common.tables import read_csv
from faders.report.melody_published import STEERING, TABLE_I, THEIR_DEFINITIONS

PAPER_METHODS = ["nm", "pl", "pt"]
STRONG_CONTROL = 0.98
# Table I's worst overlap and best correlation at γ = 0.001, rounded outwards.
GOOD_PRIOR, WEAK_CONTROL = 0.85, 0.7


def section(folder: Path, settings: dict[str, Any]) -> dict[str, Any]:
    """The context of templates/melody.html."""
    tables = {path.stem: read_csv(path) for path in (folder / "tables").glob("*.csv")}
    tables |= {path.stem: read_csv(path) for path in (folder / "dataset").glob("*.csv")}
    summary = read_json(folder / "dataset/summary.json")
    scores, steering = tables["regularisation"], tables["steering"]
    is_fader = steering["model"].isin(settings["faders"])
    claims = pd.DataFrame(check_claims(scores), columns=["claim", "this run", "holds"])
    samples = read_csv(folder / "audio/samples.csv")
    return {
        "data": _describe_data(summary, settings),
        "findings": [
            *(
                f"{'Holds' if holds else 'Does not hold'}: {claim}. Here, {found}."
                for claim, found, holds in claims.values
            ),
            *_steering_findings(steering[is_fader], steering[~is_fader]),
        ],
        "folder": folder,
        "settings": settings,
        "summary": summary,
        "tables": tables,
        "beside_paper": _beside_paper(scores),
        "vae_steering": steering[~is_fader],
        "fader_steering": steering[is_fader].dropna(axis=1, how="all"),
        "published_steering": _beside_published(steering[is_fader]),
        "latent_figures": sorted((folder / "figures").glob("latents-*.png")),
        "fader_figures": sorted((folder / "figures").glob("steering-fader*.png")),
        "sweeps": _sample_rows(samples[samples["request"] == "sweep"]),
        "edits": _sample_rows(samples[samples["request"] != "sweep"]),
    }


def check_claims(scores: pd.DataFrame) -> Iterator[tuple[str, str, bool]]:
    """Each claim that the run's models can test: its words, what was measured, and the verdict."""
    paper = scores[scores["method"].isin(PAPER_METHODS)]
    strong, weak = paper[paper["gamma"] == 1], paper[paper["gamma"] == 0.001]
    if len(strong):
        reached = strong["rho_encoded"] >= STRONG_CONTROL
        yield (
            f"at γ = 1, z₀ ranks melodies by their attribute (ρ ≥ {STRONG_CONTROL})",
            f"ρ is {_span(strong['rho_encoded'])}; {reached.sum()} of {len(strong)} models pass",
            reached.all(),
        )
    for attribute, rivals in strong.groupby("attribute", sort=False):
        jsd = rivals.set_index("method")["jsd"]
        if "pt" in jsd and len(jsd) > 1:
            yield (
                f"at γ = 1, Box-Cox (pt) keeps {attribute} nearest the prior",
                "JSD is " + ", ".join(f"{value:.2g} for {method}" for method, value in jsd.items()),
                jsd.idxmin() == "pt",
            )
    if len(weak):
        yield (
            f"at γ = 0.001, the prior is good (OA ≥ {GOOD_PRIOR}) "
            f"and control is weak (ρ < {WEAK_CONTROL})",
            f"OA is {_span(weak['oa'])} and ρ is {_span(weak['rho_encoded'])}",
            weak["oa"].min() >= GOOD_PRIOR and weak["rho_encoded"].max() < WEAK_CONTROL,
        )
    quantile = scores[(scores["method"] == "quantile") & (scores["gamma"] == 1)]
    pairs = quantile.merge(strong[strong["method"] == "pt"], on="attribute", suffixes=("", "_pt"))
    if len(pairs):
        ratios = pairs["jsd"] / pairs["jsd_pt"]
        each = (
            f"{ratio:.2f} for {name}"
            for name, ratio in zip(pairs["attribute"], ratios, strict=True)
        )
        yield (
            f"beyond the paper, quantile intervals halve pt's JSD and keep ρ ≥ {STRONG_CONTROL}",
            f"the ratio of JSDs is {', '.join(each)}, and ρ is {_span(pairs['rho_encoded'])}",
            ratios.max() <= 0.5 and pairs["rho_encoded"].min() >= STRONG_CONTROL,
        )


def _span(values: pd.Series) -> str:
    return " to ".join(dict.fromkeys(f"{value:.3f}" for value in (values.min(), values.max())))


def _steering_findings(faders: pd.DataFrame, vaes: pd.DataFrame) -> Iterator[str]:
    best = vaes.loc[vaes["pearson"].idxmax()]
    yield (
        f"Asked for a value, the best VAE ({best['model']}) delivers it with "
        f"Pearson r = {best['pearson']:.2f}."
    )
    for model, rows in faders[faders["request"] == "sweep"].groupby("model", sort=False):
        each = ", ".join(f"{row.pearson:.3f} for {row.attribute}" for row in rows.itertuples())
        yield f"Asked for one value at a time, the model “{model}” reaches r = {each}."


def _describe_data(summary: dict[str, Any], settings: dict[str, Any]) -> str:
    sizes = summary["melodies"]
    measured = min(sizes[settings["report_on"]], settings["evaluation"]["melodies"])
    return (
        f"{sum(sizes.values()):,} distinct four-bar melodies from {summary['corpus']} "
        f"({summary['files']:,} files or tunes). Models learn from {sizes['train']:,} and are "
        f"measured on {measured:,} {settings['report_on']} melodies."
    )


def _beside_paper(scores: pd.DataFrame) -> pd.DataFrame:
    """Our rows that Table I has too. An attribute in the authors' definition meets its row."""
    theirs = pd.concat(
        [TABLE_I, TABLE_I.replace({"attribute": THEIR_DEFINITIONS})]
    ).drop_duplicates()
    keys = ["attribute", "method", "gamma"]
    theirs = theirs.set_index(keys).add_prefix("paper's ").reset_index()
    both = scores.rename(columns={"rho_encoded": "rho"}).astype({"gamma": float}).merge(theirs)
    pairs = [x for name in ("rho", "oa", "jsd", "mmd") for x in (name, f"paper's {name}")]
    return both[keys + pairs]


def _beside_published(faders: pd.DataFrame) -> pd.DataFrame:
    """The published figures, and our sweeps of the attributes that are defined as theirs are."""
    sweeps = faders[faders["request"] == "sweep"]
    ours = sweeps.pivot(index="model", columns="attribute", values="pearson").reset_index()
    ours = ours.reindex(columns=STEERING.columns).assign(model=ours["model"] + " (this run)")
    return pd.concat([STEERING.assign(model=STEERING["model"] + " (published)"), ours])


def _sample_rows(samples: pd.DataFrame) -> list[tuple[Any, list[Any]]]:
    groups = samples.groupby(["model", "attribute"], sort=False)
    return [(key, list(rows.itertuples())) for key, rows in groups]
