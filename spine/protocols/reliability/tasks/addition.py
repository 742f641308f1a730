"""Sums. Difficulty is the number of carries."""

from random import Random

from spine.types.items import Item

CARRIES = ((0, 0), (1, 2), (3, 5), (6, 10), (11, 20))
EACH = 20


def carries(a: int, b: int) -> int:
    """Each carry takes nine off the sum of the digits."""
    digit_sum_a, digit_sum_b, digit_sum = (sum(map(int, str(n))) for n in (a, b, a + b))
    return (digit_sum_a + digit_sum_b - digit_sum) // 9


def items(random: Random) -> list[Item]:
    made: list[Item] = []
    for level, (fewest, most) in enumerate(CARRIES, 1):
        while len(made) < level * EACH:
            digits = random.randint(max(1, fewest), 2 * most + 3)
            a, b = (random.randrange(10 ** (digits - 1), 10**digits) for _ in range(2))
            fresh = all(item.terms != (str(a), str(b)) for item in made)
            if fresh and fewest <= carries(a, b) <= most:
                item = Item(
                    id=f"addition-{len(made) + 1}",
                    question=f"{a} + {b}",
                    terms=(str(a), str(b)),
                    answer=str(a + b),
                    difficulty=carries(a, b),
                )
                made.append(item)
    return made
