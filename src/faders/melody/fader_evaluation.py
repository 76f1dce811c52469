"""Using a trained fader model, and measuring its steering, its music and its edits."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from torch import Generator

from faders.common.model_folder import load_weights
from faders.melody.attributes import compute_attributes
from faders.melody.dataset import Split
from faders.melody.evaluation import BATCH, LEVELS, Evaluation, EvaluationSettings, sample_rows
from faders.melody.fader import Fader, FaderShape
from faders.melody.metrics import steering_scores
from faders.melody.models import Control, read_kind
from faders.melody.realism import kept_shares, overlaps
from faders.melody.splitting import occurs_in
from faders.melody.tokens import REST, STEPS, Tokens, twin_keys


@dataclass(frozen=True)
class TrainedFader:
    """A fader model and the attributes that it can be asked for, in the order of a request."""

    model: Fader
    controls: list[Control]

    @classmethod
    def load(cls, folder: Path, *, device: torch.device | str = "cpu") -> "TrainedFader":
        description, controls = read_kind(folder, "fader")
        attributes = [control.attribute for control in controls]
        model = Fader(attributes, FaderShape(**description["shape"]))
        load_weights(folder, model)
        return cls(model.to(device).eval(), controls)

    def write(
        self,
        requests: np.ndarray,
        *,
        sources: Tokens | None = None,
        temperature: float = 1.0,
        generator: Generator,
    ) -> Tokens:
        """Melodies (n, 64) for requests (n, controls), NaN where free; edits, given `sources`."""
        if sources is None:
            sources = np.full((len(requests), STEPS), REST, np.uint8)
        asked = torch.tensor(requests, dtype=torch.float32, device=generator.device)
        given = torch.tensor(sources, dtype=torch.int64, device=generator.device)
        batches = [
            self.model.generate(
                request, source=source, temperature=temperature, generator=generator
            )
            for request, source in zip(asked.split(BATCH), given.split(BATCH), strict=True)
        ]
        return torch.cat(batches).byte().cpu().numpy()


def evaluate_fader(
    fader: TrainedFader,
    data: Split,
    *,
    train: Path,
    settings: EvaluationSettings,
    generator: Generator,
) -> Evaluation:
    """Measure a model on held-out melodies. Every melody is one decode, and none is discarded."""

    def write(requests: np.ndarray, sources: Tokens | None = None) -> Tokens:
        return fader.write(
            requests, sources=sources, temperature=settings.temperature, generator=generator
        )

    names = [control.attribute for control in fader.controls]
    joint = write(data.values)
    realism = {f"oa_{name}": oa for name, oa in overlaps(joint, data.tokens).items()}
    realism["distinct"] = len(np.unique(twin_keys(joint))) / len(joint)
    realism["copied"] = occurs_in(joint, train).mean()

    originals, values = data.tokens[: settings.requests], data.values[: settings.requests]
    # The melody nearest the median in every attribute shows what the faders do.
    spread = np.maximum(values.std(axis=0), 1e-9)
    typical = np.abs((values - np.median(values, axis=0)) / spread).sum(axis=1).argmin()

    steering: list[pd.DataFrame] = []
    samples: list[pd.DataFrame] = []
    edits = []
    for index, (name, control) in enumerate(zip(names, fader.controls, strict=True)):
        steering.append(sample_rows(name, "joint", data.values[:, index], joint))
        for count, tables in ((settings.requests, steering), (LEVELS, samples)):
            asked = control.spread_evenly(count)
            requests = _with(np.full((count, len(names)), np.nan), index, asked)
            tables.append(sample_rows(name, "sweep", asked, write(requests)))

        # Each melody is asked for its neighbour's value, which is that of a random melody.
        requests = _with(values, index, np.roll(values[:, index], 1))
        for kind, tokens in (("edit", write(requests, originals)), ("unrelated", write(requests))):
            achieved = compute_attributes(tokens, names=names).to_numpy()
            change = (x[:, index] - values[:, index] for x in (requests, achieved))
            drift = (np.abs(achieved - values) / spread).mean(axis=0)
            edits.append(
                {
                    "attribute": name,
                    "kind": kind,
                    **steering_scores(*change),
                    "drift": np.delete(drift, index).mean() if len(names) > 1 else np.nan,
                    **kept_shares(originals, tokens),
                }
            )

        asked = np.percentile(values[:, index], [5, 95])
        edited = write(_with(values[[typical] * 2], index, asked), originals[[typical] * 2])
        samples.append(
            sample_rows(name, "original", values[[typical], index], originals[[typical]])
        )
        samples.append(sample_rows(name, "edit", asked, edited))
    return {
        "realism": pd.DataFrame([realism]),
        "steering": pd.concat(steering).drop(columns="tokens"),
        "edits": pd.DataFrame(edits),
        "samples": pd.concat(samples),
    }


def _with(requests: np.ndarray, index: int, asked: np.ndarray) -> np.ndarray:
    changed = requests.copy()
    changed[:, index] = asked
    return changed
