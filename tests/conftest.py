import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def shared():
    """The folder of real data and known answers, which is not part of the project."""
    folder = ROOT / os.environ.get("FADERS_TEST_DATA", "../shared")
    if not (folder / "expected").is_dir():
        pytest.skip("no test data: set FADERS_TEST_DATA to the folder that holds expected/")
    return folder.resolve()
