"""Scrambled words. Difficulty is the number of letters."""

from itertools import groupby
from random import Random

from spine.catalog import data_path
from spine.readers.text import read_text
from spine.types.items import Item

EACH = 10


def items(random: Random) -> list[Item]:
    lines = read_text(data_path("scenarios", "reliability", "anagrams.txt")).splitlines()
    families = [line.split() for line in lines if not line.startswith("#")]
    made = []
    for length, alike in groupby(families, lambda words: len(words[0])):
        for words in random.sample(list(alike), EACH):
            scrambled = words[0]
            while scrambled in words:
                scrambled = "".join(random.sample(scrambled, length))
            item = Item(
                id=f"anagram-{scrambled}",
                question=scrambled,
                terms=(scrambled,),
                answer=words[0],
                also_right=tuple(words[1:]),
                difficulty=length,
            )
            made.append(item)
    return made
