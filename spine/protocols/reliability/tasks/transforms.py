"""Short texts and tables to rework.

Difficulty is the input's length, plus the output's, plus their edit distance, in characters.
"""

from collections.abc import Sequence
from itertools import cycle
from random import Random

from rapidfuzz.distance import Levenshtein

from spine.catalog import data_path
from spine.readers.yaml import read_yaml
from spine.types.items import Item

SIZES = (3, 5, 8, 13, 21)
EACH = 20


def _example(operation: str, words: Sequence[str], random: Random) -> tuple[str, Sequence[object]]:
    """An input, and the parts of its output."""
    numbers = random.sample([n for n in range(10, 100) if n != 50], len(words))
    match operation:
        case "reverse":
            return " ".join(words), words[::-1]
        case "alphabetize":
            return " ".join(words), sorted(words)
        case "sort":
            return " ".join(map(str, numbers)), sorted(numbers)
        case "deduplicate":
            repeated = random.choices(words, k=len(words) + 1)
            return " ".join(repeated), list(dict.fromkeys(repeated))
        case "dates":
            dates = [(random.randint(13, 28), n % 12 + 1, 1930 + n) for n in numbers[::2]]
            written = (f"{day}/{month}/{year}" for day, month, year in dates)
            return " ".join(written), [f"{year}-{month:02}-{day}" for day, month, year in dates]
    prices = dict(zip(words, numbers, strict=True))
    table = "\n".join(["item,price", *(f"{word},{price}" for word, price in prices.items())])
    dear = [word for word, price in prices.items() if price > 50]
    return table, dear if len(dear) < len(words) else []  # with nothing to drop, it is drawn again


def items(random: Random) -> list[Item]:
    texts = read_yaml(data_path("scenarios", "reliability", "transforms.yaml"))
    operations = cycle(texts["operations"].items())
    made: list[Item] = []
    for size in sorted(SIZES * EACH):
        operation, instruction = next(operations)
        given = wanted = ""
        while wanted in ("", given):
            given, parts = _example(operation, random.sample(texts["words"].split(), size), random)
            wanted = " ".join(map(str, parts))
        item = Item(
            id=f"transforms-{operation}-{len(made) + 1}",
            question=f"{instruction}: {given}",
            terms=(instruction, given),
            answer=wanted,
            difficulty=len(given) + len(wanted) + Levenshtein.distance(given, wanted),
        )
        made.append(item)
    return made
