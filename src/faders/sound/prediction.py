"""Choosing the controls that together best predict each frame's spectrum.

A synthesiser must rebuild a spectrum from its controls, frame by frame. A cubic regression does
the same job roughly, and cheaply enough to try every allowed triple of descriptors.
"""

from itertools import combinations_with_replacement

import numpy as np
import pandas as pd

from faders.sound.controls import fit_control
from faders.sound.names import DESCRIPTORS

DEGREE = 3
FOLDS = 5
RIDGE = 1e-4  # for each frame; it keeps a cubic tame where a fold has no frames
MOST_FRAMES = 10_000


def rank_triples(
    frames: pd.DataFrame, envelopes: np.ndarray, groups: np.ndarray, triples: list[list[str]]
) -> pd.DataFrame:
    """Score triples by how well they and loudness predict the spectra of unseen recordings.

    Args:
        frames: The descriptors of training frames.
        envelopes: Those frames' spectral envelopes in dB, (frame, band).
        groups: Each frame's recording. Cross-validation leaves out whole recordings.
        triples: The candidates.

    Returns:
        `descriptors` (a list) and `error_db`, the cross-validated RMS error, best first.
    """
    step = -(-len(frames) // MOST_FRAMES)
    # As a network sees them, but from -1 to 1. The first column is the constant.
    positions = [fit_control(n, frames[n].to_numpy()).position(frames[n]) for n in DESCRIPTORS]
    inputs = np.column_stack([np.ones(len(frames)), *positions])[::step].clip(0, 1) * 2 - 1
    targets = (envelopes - envelopes.mean(axis=0))[::step].astype(float)
    folds = np.unique(groups[::step], return_inverse=True)[1] % FOLDS

    # Every triple's normal equations are a part of those of all monomials at once.
    monomials = list(combinations_with_replacement(range(inputs.shape[1]), DEGREE))
    place = {monomial: index for index, monomial in enumerate(monomials)}
    gram = np.empty((FOLDS, len(monomials), len(monomials)))
    moments = np.empty((FOLDS, len(monomials), targets.shape[1]))
    for fold in range(FOLDS):
        design = inputs[folds == fold].T[np.array(monomials).T].prod(axis=0)
        gram[fold], moments[fold] = design @ design.T, design @ targets[folds == fold]

    errors, energy = [], np.sum(targets**2)
    for triple in triples:
        columns = sorted([0, *(1 + DESCRIPTORS.index(name) for name in ("loudness", *triple))])
        used = np.array([place[m] for m in combinations_with_replacement(columns, DEGREE)])
        own_gram, own_moments = gram[:, used[:, None], used], moments[:, used]
        rest = own_gram.sum(axis=0) - own_gram + RIDGE * len(inputs) * np.eye(len(used))
        weights = np.linalg.solve(rest, own_moments.sum(axis=0) - own_moments)
        squared = energy + np.sum(weights * (own_gram @ weights - 2 * own_moments))
        errors.append(np.sqrt(max(squared, 0) / targets.size))
    table = pd.DataFrame({"descriptors": triples, "error_db": errors})
    return table.sort_values("error_db", kind="stable", ignore_index=True)
