import pytest
import torch

from faders.common.errors import InputError
from faders.common.model_folder import load_weights, read_description, save_model


@pytest.fixture
def folder(tmp_path):
    torch.manual_seed(0)
    save_model(tmp_path / "model", torch.nn.GRU(2, 3), {"width": 3})
    return tmp_path / "model"


def test_a_moved_folder_gives_the_same_model(folder):
    moved = folder.rename(folder.with_name("elsewhere"))
    loaded = torch.nn.GRU(2, read_description(moved)["width"])
    load_weights(moved, loaded)
    torch.manual_seed(0)
    torch.testing.assert_close(loaded.state_dict(), torch.nn.GRU(2, 3).state_dict())


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("model.json", '{"format_version": 99}', "format 99.*Upgrade"),
        ("model.json", '{"format_', "model.json is damaged"),
        ("weights.safetensors", "cut", "weights.safetensors is missing or damaged"),
    ],
)
def test_damage_is_named(folder, name, content, message):
    (folder / name).write_text(content)
    with pytest.raises(InputError, match=message):
        read_description(folder)
        load_weights(folder, torch.nn.GRU(2, 3))


def test_other_folders_and_other_models_are_refused(folder):
    with pytest.raises(InputError, match="not a model folder"):
        read_description(folder.parent)
    with pytest.raises(InputError, match="does not fit"):
        load_weights(folder, torch.nn.GRU(2, 4))
