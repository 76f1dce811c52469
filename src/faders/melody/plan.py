"""The models that a config asks for. The Snakefile reads this, so it imports nothing heavy."""

import ast
import re
from collections.abc import Mapping
from itertools import product
from pathlib import Path
from typing import Any

from faders.common.errors import InputError, suggestion
from faders.melody.job import VaeJob


def attribute_names() -> list[str]:
    """The functions marked `@attribute`, found without running their module."""
    tree = ast.parse(Path(__file__).with_name("attributes.py").read_bytes())
    return [
        node.name
        for node in tree.body
        if isinstance(node, ast.FunctionDef)
        and any(ast.unparse(mark).startswith("attribute(") for mark in node.decorator_list)
    ]


def plan_vaes(settings: Mapping[str, Any]) -> dict[str, VaeJob]:
    """The grid of attributes, methods and γ and the extra models, for each seed, by name."""
    groups = [(attribute,) for attribute in settings["attributes"]]
    kinds = list(product(groups, settings["methods"], settings["gammas"]))
    kinds += [(tuple(x["attributes"]), x["method"], x["gamma"]) for x in settings["extra_models"]]
    jobs = [VaeJob(*kind, seed) for kind in kinds for seed in settings["seeds"]]  # type: ignore[call-arg]
    return {job.name: job for job in jobs}


def regularised_attributes(settings: Mapping[str, Any]) -> list[str]:
    """The attributes that some VAE has, each once."""
    jobs = plan_vaes(settings).values()
    return list(dict.fromkeys(name for job in jobs for name in job.attributes))


def featured_vaes(settings: Mapping[str, Any]) -> list[str]:
    """The models whose samples the report plays: for each attribute, `pt` at the highest γ."""
    method = "pt" if "pt" in settings["methods"] else settings["methods"][0]
    gamma, seed = max(settings["gammas"]), settings["seeds"][0]
    return [VaeJob((attribute,), method, gamma, seed).name for attribute in settings["attributes"]]


def check_settings(settings: Mapping[str, Any]) -> None:
    """Refuse what the schema cannot see to be wrong."""
    known = attribute_names()
    lists = [job.attributes for job in plan_vaes(settings).values()]
    if max(map(len, lists)) >= settings["vae"]["shape"]["latent"]:
        raise InputError("melody.vae.shape.latent must exceed the attributes of any one model.")
    lists += [settings["warm_up"]["attributes"], *filter(None, settings["faders"].values())]
    for name in (name for names in lists for name in names):
        if name == "dynamic_range":
            raise InputError(
                "melody: tokens have no velocity, so no model can learn dynamic_range."
            )
        if name not in known:
            raise InputError(f"melody: there is no attribute {name!r}. {suggestion(name, known)}")
    if settings["split"]["validation"] + settings["split"]["test"] >= 1:
        raise InputError("melody.split: validation and test together leave nothing to train on.")
    try:
        re.compile(settings["extraction"]["track_names"])
    except re.error as error:
        raise InputError(f"melody.extraction.track_names: {error}.") from error
