import pytest

from faders.sound.analysis import add_learnt_controls, describe_set
from faders.sound.friction import simulate_set
from faders.sound.sets import Shares, assign_splits
from faders.sound.training import TrainingSettings, train_instrument


@pytest.fixture(scope="session")
def strokes():
    """A small synthetic set, and its frames."""
    sounds = simulate_set("rod", count=30, shortest=0.15, longest=0.2).assign(silence=1e-9)
    sounds = assign_splits(sounds, Shares(validation=0.15, test=0.25))
    return sounds, add_learnt_controls(sounds, describe_set(sounds))[0]


@pytest.fixture(scope="session")
def small_training():
    return TrainingSettings(
        bands=32,
        width=16,
        hop=256,
        batch=4,
        chunk=4352,
        steps=150,
        learning_rate=0.02,
        final_learning_rate=0.001,
        seed=0,
    )


@pytest.fixture(scope="session")
def trained(strokes, small_training):
    """An instrument for `strokes`, and the history of its training."""
    return train_instrument(*strokes, ["loudness", "centroid"], small_training)
