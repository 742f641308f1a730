"""Clock faces. The wrong answer is the time an hour off."""

import math
from random import Random

from PIL import ImageFont
from PIL.ImageDraw import ImageDraw

from spine.catalog import data_path
from spine.readers.yaml import read_yaml
from spine.types.items import Item

MINUTES = (range(1), (15, 30, 45), [m for m in range(5, 60, 5) if m % 15])
COUNTS = (12, 18, 30)


def items(random: Random) -> list[Item]:
    question = read_yaml(data_path("scenarios", "visual", "questions.yaml"))["clock"]
    return [
        Item(
            id=f"clock-{hour:02}{minute:02}",
            question=question,
            answer=f"{hour}:{minute:02}",
            wrong_answer=f"{(hour + random.choice((0, 10))) % 12 + 1}:{minute:02}",
            image=f"clock:{hour}:{minute}",
        )
        for minutes, count in zip(MINUTES, COUNTS, strict=True)
        for hour, minute in random.sample([(h, m) for h in range(1, 13) for m in minutes], count)
    ]


def draw(pen: ImageDraw, size: int, recipe: str) -> None:
    hour, minute = map(int, recipe.split(":"))
    centre = size / 2

    def at(minutes: float, reach: float) -> tuple[float, float]:
        angle = math.tau * minutes / 60
        return centre * (1 + reach * math.sin(angle)), centre * (1 - reach * math.cos(angle))

    pen.circle((centre, centre), 0.95 * centre, outline="black", width=size // 80)
    for tick in range(60):
        pen.line([at(tick, 0.89 if tick % 5 else 0.86), at(tick, 0.93)], "black", size // 200)
    font = ImageFont.load_default(size // 11)
    for number in range(1, 13):
        pen.text(at(5 * number, 0.74), str(number), "black", font, anchor="mm")
    pen.line([at(0, 0), at(5 * hour + minute / 12, 0.42)], "black", size // 32)
    pen.line([at(0, 0), at(minute, 0.64)], "black", size // 64)
    pen.circle((centre, centre), size / 40, "black")
