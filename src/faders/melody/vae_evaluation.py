"""Using a trained VAE, and measuring what its attribute dimensions do."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from torch import Generator, Tensor

from faders.common.model_folder import load_weights
from faders.melody.attributes import compute_attributes
from faders.melody.dataset import Split
from faders.melody.evaluation import BATCH, LEVELS, Evaluation, EvaluationSettings, sample_rows
from faders.melody.metrics import prior_metrics, spearman
from faders.melody.models import Control, read_kind
from faders.melody.tokens import Tokens, silence_stray_holds
from faders.melody.transforms import Transform, restore
from faders.melody.vae import MelodyVae, VaeShape


@dataclass(frozen=True)
class TrainedVae:
    """A model whose latent dimension i is `transforms[i]` of the attribute of `controls[i]`."""

    model: MelodyVae
    controls: list[Control]
    transforms: list[Transform]

    @classmethod
    def load(cls, folder: Path, *, device: torch.device | str = "cpu") -> "TrainedVae":
        description, controls = read_kind(folder, "vae")
        model = MelodyVae(VaeShape(**description["shape"]))
        load_weights(folder, model)
        transforms = [restore(transform) for transform in description["transforms"]]
        return cls(model.to(device).eval(), controls, transforms)

    def decode(self, latents: Tensor, *, temperature: float, generator: Generator) -> Tokens:
        batches = [
            self.model.decode(batch, temperature=temperature, generator=generator)
            for batch in latents.split(BATCH)
        ]
        return silence_stray_holds(torch.cat(batches).byte().cpu().numpy())

    def prior(self, count: int, generator: Generator) -> Tensor:
        shape = (count, self.model.shape.latent)
        return torch.randn(shape, generator=generator, device=generator.device)

    def steer(self, latents: Tensor, dimension: int, targets: np.ndarray) -> Tensor:
        """The latent vectors, with one dimension set for values in its attribute's units."""
        steered = latents.clone()
        steered[:, dimension] = torch.from_numpy(self.transforms[dimension].forward(targets))
        return steered


def evaluate_vae(
    vae: TrainedVae, data: Split, *, settings: EvaluationSettings, generator: Generator
) -> Evaluation:
    """Measure a model on held-out melodies, whose values are those of its controls."""
    latents = vae.model.sample_posterior(torch.from_numpy(data.tokens), generator)
    decoded = vae.decode(latents, temperature=0, generator=generator)
    measured = compute_attributes(decoded, names=[control.attribute for control in vae.controls])
    z = latents.double().cpu().numpy()
    standard = (z - z.mean(axis=0)) / z.std(axis=0)

    scores, points, steering, samples = [], [], [], []
    for dimension, control in enumerate(vae.controls):
        name, own = control.attribute, z[:, dimension]
        scores.append(
            {
                "attribute": name,
                "rho_encoded": spearman(own, data.values[:, dimension]),
                "rho_decoded": spearman(own, measured[name]),
                **prior_metrics(own),
                "accuracy": (decoded == data.tokens).mean(),
            }
        )
        other = z[:, np.abs(standard[:, dimension] @ standard).argmin()]
        columns = {"attribute": name, "z": own, "other": other, "decoded": measured[name]}
        points.append(pd.DataFrame(columns))

        asked = control.spread_evenly(settings.requests)
        steered = vae.steer(vae.prior(len(asked), generator), dimension, asked)
        tokens = vae.decode(steered, temperature=settings.temperature, generator=generator)
        steering.append(sample_rows(name, "sweep", asked, tokens))

        asked = control.spread_evenly(LEVELS)
        steered = vae.steer(vae.prior(1, generator).repeat(LEVELS, 1), dimension, asked)
        tokens = vae.decode(steered, temperature=settings.temperature, generator=generator)
        samples.append(sample_rows(name, "sweep", asked, tokens))
    return {
        "scores": pd.DataFrame(scores),
        "latents": pd.concat(points),
        "steering": pd.concat(steering).drop(columns="tokens"),
        "samples": pd.concat(samples),
    }
