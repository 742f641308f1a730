import itertools
import json
import sys
from dataclasses import dataclass

import pytest
from helpers import command_line
from provider import Provider

import spine
from spine.cli import main
from spine.models import endpoint


@pytest.fixture(autouse=True)
def _isolated(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(endpoint, "FIRST_WAIT", 0.001)
    for name in ("SPINE_PROXY", "SPINE_JUDGE", "OPENAI_API_KEY", "VLLM_API_KEY"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def provider(monkeypatch):
    server = Provider().start()
    monkeypatch.setenv("HOSTED_VLLM_API_BASE", server.url)
    yield server
    server.stop()


@pytest.fixture
def study(provider, tmp_path):
    """`study("says-40", turns=5)` runs against the provider and returns the Run."""
    numbers = itertools.count(1)

    def run(target, out=None, route="vllm", **options):
        options = {"limit": 1, "turns": 5, **provider.roles(target, route), **options}
        return spine.run(out or tmp_path / f"run{next(numbers)}", **options)

    return run


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys, monkeypatch):
    """`cli("run", turns=5, no_stop=True)` calls the command line in this process."""

    def call(*words, **flags):
        monkeypatch.setattr(sys, "argv", ["spine", *command_line(*words, **flags)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main()
        return Result(stopped.value.code, *capsys.readouterr())

    return call
