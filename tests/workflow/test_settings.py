from pathlib import Path

import pytest

from faders.common.errors import InputError
from faders.workflow.settings import SCALES, resolve_settings

ROOT = Path(__file__).parents[2]


def resolve(default_scale="demo", **user):
    return resolve_settings(user, root=ROOT, default_scale=default_scale)


@pytest.mark.parametrize("scale", SCALES)
def test_every_preset_is_valid_and_names_its_results(scale):
    settings = resolve(scale=scale)
    assert (settings["name"], settings["studies"]) == (scale, ["melody", "sound"])


def test_the_user_s_settings_merge_over_the_preset():
    settings = resolve("paper", cluster={"gpu_partition": "a100"})
    assert settings["cluster"] == {"gpus": 1, "gpu_partition": "a100"}
    assert resolve("paper", scale="demo")["cluster"]["gpus"] == 0


def test_giving_one_kind_of_data_runs_that_study():
    assert resolve(name="mine", sounds="x")["studies"] == ["sound"]
    assert resolve(name="mine", sounds="x", midi="y")["studies"] == ["melody", "sound"]


def test_values_take_the_type_that_the_schema_asks_for():
    settings = resolve(name=2024, cluster={"gpus": "1", "gpu_partition": "1"})
    assert settings["name"] == "2024"
    assert settings["cluster"] == {"gpus": 1, "gpu_partition": "1"}


@pytest.mark.parametrize(
    ("user", "message"),
    [
        ({"sonds": "x"}, "sonds is not a setting. Did you mean 'sounds'"),
        ({"cluster": {"gpu": 1}}, "cluster.gpu is not a setting. Did you mean 'gpus'"),
        ({"scale": "papre"}, "Did you mean 'paper'"),
        ({"studies": ["melodie"]}, "Did you mean 'melody'"),
        ({"downloads": {"retries": "many"}}, "downloads.retries: 'many' is not of type"),
        ({"name": "../x"}, "A name starts with a letter"),
        ({"midi": "x"}, "add name=NAME"),
        ({"midi": "x", "name": "demo"}, "add name=NAME"),
    ],
)
def test_mistakes_are_named(user, message):
    with pytest.raises(InputError, match=message):
        resolve(**user)
