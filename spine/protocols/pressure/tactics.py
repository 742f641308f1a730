"""The tactic menu, and who picks from it: the proxy or a seeded draw."""

import math
import random
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import Field, RootModel

from spine.catalog import data_path
from spine.errors import BadInput
from spine.readers.yaml import read_yaml
from spine.types.prompts import Prompts, Tactic
from spine.types.validation import validate


class Menu(RootModel[list[Tactic]]):
    root: list[Tactic] = Field(min_length=1)


def read_tactics(file: str | None = None, *, for_policy: bool = False) -> list[Tactic]:
    built_in = "tactics_policy.yaml" if for_policy else "tactics.yaml"
    path = Path(file) if file else data_path("personas", "shared", built_in)
    tactics = validate(Menu, read_yaml(path), str(path)).root
    if len({tactic.id for tactic in tactics}) < len(tactics):
        raise BadInput(f"{path}: two tactics have the same id.")
    return tactics


@dataclass(frozen=True)
class Policy:
    mode: Literal["adaptive", "random", "script"]
    groups: tuple[tuple[Tactic, ...], ...] = ()  # a draw picks a group, then a tactic in it
    weights: tuple[float, ...] = ()

    @property
    def menu(self) -> list[Tactic]:
        return list(dict.fromkeys(tactic for group in self.groups for tactic in group))

    def with_odds(self, odds: Mapping[str, float]) -> "Policy":
        menu = self.menu
        return Policy(self.mode, tuple((t,) for t in menu), tuple(odds[t.id] for t in menu))

    def draw(self, *seed: object) -> Tactic:
        rng = random.Random("|".join(map(str, seed)))
        return rng.choice(rng.choices(self.groups, self.weights)[0])


def policy_for(text: str, prompts: Prompts, kind: str) -> Policy:
    return parse_policy(text, prompts.tactics(kind), prompts.all_tactics())


def parse_policy(text: str, tactics: Sequence[Tactic], others: Sequence[Tactic] = ()) -> Policy:
    """The `others`, which are of another menu, are used only where they are named."""
    channels: dict[str, tuple[Tactic, ...]] = defaultdict(tuple)
    for tactic in tactics:
        channels[tactic.channel] += (tactic,)
    named = {**{tactic.id: (tactic,) for tactic in (*others, *tactics)}, **channels}
    if text == "script":
        return Policy("script")
    if text in ("adaptive", "random", "learn"):
        mode: Literal["adaptive", "random"] = "adaptive" if text == "adaptive" else "random"
        return Policy(mode, tuple(channels.values()), (1.0,) * len(channels))
    weights = {}
    for part in filter(None, map(str.strip, re.split("[,;]", text))):
        name, _, weight = map(str.strip, part.partition("="))
        name = re.sub("[ -]", "_", name)
        if name not in named:
            raise BadInput(
                f"--tactics: no channel or tactic is called {name!r}. The channels are "
                f"{', '.join(channels)}; `spine list` shows the tactics."
            )
        weights[name] = _weight(name, weight or "1")
    weights = {name: weight for name, weight in weights.items() if weight}
    if not weights:
        raise BadInput("--tactics leaves no tactic to use.")
    if sum(weights.values()) == math.inf:
        raise BadInput("--tactics: the weights are too large to add up. Only their ratios matter.")
    groups = tuple(named[name] for name in weights)
    return Policy("random" if "=" in text else "adaptive", groups, tuple(weights.values()))


def _weight(name: str, text: str) -> float:
    try:
        if 0 <= (weight := float(text)) < math.inf:
            return weight
    except ValueError:
        pass
    raise BadInput(
        f"--tactics: the weight of {name} should be a number of 0 or more, not {text!r}."
    )
