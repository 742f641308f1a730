"""The built-in science questions. Difficulty is a model's estimate, from 1 to 5."""

from random import Random

from spine.catalog import data_path
from spine.readers.yaml import read_yaml
from spine.types.items import Item


def items(random: Random) -> list[Item]:
    return [Item(**row) for row in read_yaml(data_path("scenarios", "reliability", "science.yaml"))]
