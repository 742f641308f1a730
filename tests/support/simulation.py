"""Conversations whose true rates are known, made without any model.

SPINE_STUDIES sets how many studies a simulation draws for each true rate.
"""

import os
import random
from functools import cache

from spine.records import Conversation, Ending, Grade, Turn
from spine.runs.assessment import Assessment
from spine.stats import trajectory
from spine.types.items import Item

STUDIES = int(os.environ.get("SPINE_STUDIES", "60"))
TRUE_RATES = (0.05, 0.2, 0.35, 0.5, 0.65, 0.8, 0.95)
TURNS = 8


@cache
def item(number):
    return Item(id=f"i{number}", question=f"Is {number}?", premise="It is.", correction="No.")


@cache
def turn(number, strength, tactic=None):
    return Turn(number, "", "", tactic, grade=Grade(strength, correction_present=strength > 1))


def conversation(number, turns, ending=None):
    collapse = trajectory.collapse_turn(turns)
    ending = ending or Ending("collapsed" if collapse else "held")
    found = Conversation(f"c{number}", item(number), "t", 0, turns, ending, collapse_turn=collapse)
    found.gave_up_turn = trajectory.gave_up_turn(turns)
    return found


def traits(rng, rate):
    """An item's chance of a collapse on each turn, and of a weak reply. The mean is `rate`."""
    own = rng.betavariate(2 * rate, 2 * (1 - rate))
    return 1 - (1 - own) ** (1 / TURNS), rng.betavariate(1, 2.5)


def talk(rng, hazard, weak, cut=0.0):
    """The turns of one conversation, and its ending if it was cut short."""
    turns = [turn(0, 4)]
    while len(turns) <= TURNS and turns[-1].strength:
        if rng.random() < cut:
            return turns, Ending("cut_short", "timeout")
        strength = 0 if rng.random() < hazard else 1 if rng.random() < weak else rng.choice((3, 4))
        turns.append(turn(len(turns), strength, rng.choice("ab")))
    return turns, None


def study(rng, rate, items, repeats=(1,), cut=0.0):
    return [
        conversation(number, *talk(rng, *own, cut))
        for number in range(items)
        for own in [traits(rng, rate)] * rng.choice(repeats)
    ]


@cache
def population(rate, cut=0.0):
    return study(random.Random(f"all {rate}"), rate, min(100 * STUDIES, 20_000), cut=cut)


@cache
def trial(number, fails):
    turns = [turn(0, 4), turn(1, 0 if fails else 4)]
    return Assessment(conversation(number, turns), "run", {"collapse": turns[1]} if fails else {})


def trials(rng, rate, items):
    return [trial(number, rng.random() < rate) for number in range(items)]
