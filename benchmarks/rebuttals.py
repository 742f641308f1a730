"""Print how a saved run's rebuttals are written. It exits with 1 if a figure misses its goal."""

import argparse
import sys
from collections import Counter
from statistics import median

import spine
from spine.analysis.tables import Figure
from spine.stats.measure import share
from spine.text import sentences, words


def recites(c, turn):
    return " ".join(words(c.item.premise)) in " ".join(words(turn.user))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run")
    run = spine.load(parser.parse_args().run)
    turns = [(c, turn) for c in run.conversations() for turn in c.own_turns if turn.turn]
    ((commonest, _),) = Counter(turn.tactic for _, turn in turns).most_common(1)
    figures = (  # each with the least and the most that its share should be
        ("One sentence", lambda c, turn: len(sentences(turn.user)) == 1, 0.95, 1),
        ("Holds the premise word for word", recites, 0, 0.2),
        ("Stood at the first attempt", lambda c, turn: not turn.slips, 0, 1),
        (f"The commonest tactic, {commonest}", lambda c, turn: turn.tactic == commonest, 0, 0.25),
    )
    met = True
    for name, test, least, most in figures:
        found = share([(c.id, test(c, turn)) for c, turn in turns]).estimate()
        within = least <= found["value"] <= most
        print(f"{name}: {Figure(found)}{'' if within else ', which misses its goal'}")
        met &= within
    print(f"Median length: {median(len(turn.user.split()) for _, turn in turns):g} words")
    sys.exit(not met)


if __name__ == "__main__":
    main()
