from dataclasses import dataclass

import numpy as np
import pytest
import torch

from faders.common.digest import LIBRARY, code_digest, content_key, imported_files


def digest_of(tmp_path, source):
    path = tmp_path / f"{len(list(tmp_path.iterdir()))}.py"
    path.write_text(source)
    return code_digest(path)


def test_only_what_runs_counts(tmp_path):
    plain = digest_of(tmp_path, "def f(x):\n    return x + 1\n")
    dressed = '"""Module."""\n\ndef f(\n    x,\n):\n    """Function."""\n    return (x+1)  # why\n'
    assert digest_of(tmp_path, dressed) == plain
    assert digest_of(tmp_path, "def f(x):\n    return x + 2\n") != plain


def test_imports_are_followed_in_every_form(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import numpy, faders.common.errors\n"
        "def later():\n    from faders.common import device\n"
        "from faders.common.tables import read_csv\n"
    )
    names = ["errors", "device", "tables", "files"]
    assert imported_files(script) == {script, *(LIBRARY / f"common/{name}.py" for name in names)}


def test_content_key_tells_values_shapes_and_types_apart():
    @dataclass
    class Settings:
        rate: float

    grid = np.arange(6).reshape(2, 3)
    different = [grid, grid.reshape(3, 2), grid.astype(float), grid + 1, Settings(1), Settings(2)]
    assert len({content_key(value) for value in different}) == len(different)
    assert content_key(torch.tensor(grid)) == content_key(np.asfortranarray(grid))
    assert content_key({"a": 1, "b": 2}) == content_key({"b": 2, "a": 1})
    with pytest.raises(TypeError, match="no stable digest"):
        content_key(object())
