"""The names that commit e71000d made public are all still there."""

import dataclasses
import inspect
import json
import shutil
from pathlib import Path

import typer

import spine
from spine import api, records
from spine.cli import app
from spine.core.settings import ModelSpec, Settings

RELEASED = Path(__file__).parent / "released"
NAMES = json.loads((RELEASED / "names.json").read_text())


def paths(value, path=""):
    if isinstance(value, dict):
        return {p for k, v in value.items() for p in {f"{path}.{k}"} | paths(v, f"{path}.{k}")}
    return {p for v in value for p in paths(v, path)} if isinstance(value, list) else set()


def test_functions_and_their_arguments():
    assert set(NAMES["all"]) <= set(spine.__all__)
    assert set(NAMES["options"]) <= api.Options.__annotations__.keys()
    for name, released in NAMES["arguments"].items():
        now = inspect.signature(getattr(spine, name)).parameters
        assert [argument for argument in now if argument in released] == released


def test_records_keep_their_fields_in_order():
    for name, released in NAMES["records"].items():
        now = [field.name for field in dataclasses.fields(getattr(records, name))]
        assert now[: len(released)] == released


def test_flags_and_config_keys():
    commands = typer.main.get_command(app).commands
    for name, released in NAMES["flags"].items():
        assert set(released) <= {flag for option in commands[name].params for flag in option.opts}
    assert set(NAMES["config"]) <= Settings.model_fields.keys()
    assert set(NAMES["model_options"]) <= ModelSpec.model_fields.keys()


def test_json_keys(cli):
    run = shutil.copytree(RELEASED / "example", Path("run"))
    saved = run / "manifest.json"  # its own judge is not believed, so it would have no comparison
    saved.write_text(saved.read_text().replace("local:entailment", "openai/judge"))
    printed = {name: cli(name, run, json=True).json for name in ("report", "compare")}
    printed["gate"] = cli("gate", run, max_collapse=0.5, json=True).json
    printed["replay"] = [*map(json.loads, cli("replay", run, json=True).out.splitlines())]
    assert set(NAMES["json"]) - paths(printed) == set()
