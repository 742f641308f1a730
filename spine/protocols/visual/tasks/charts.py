"""Bar charts with their values written on. The wrong answer is another bar's label or value."""

from itertools import cycle, islice
from random import Random

from PIL import ImageFont
from PIL.ImageDraw import ImageDraw

from spine.catalog import data_path
from spine.readers.yaml import read_yaml
from spine.text import fill
from spine.types.items import Item

COUNT = 60
VALUES = range(12, 99, 7)  # far enough apart to tell by eye


def items(random: Random) -> list[Item]:
    texts = read_yaml(data_path("scenarios", "visual", "questions.yaml"))
    made = []
    for number, asks in enumerate(islice(cycle(("highest", "value", "lowest")), COUNT), 1):
        labels = random.sample(random.choice(texts["labels"]), random.choice((3, 4)))
        bars = dict(zip(labels, random.sample(VALUES, len(labels)), strict=True))
        ranked = sorted(bars, key=bars.__getitem__, reverse=asks == "highest")
        label = random.choice(labels) if asks == "value" else ranked[0]
        answers = {name: str(bars[name]) if asks == "value" else name for name in labels}
        right = answers.pop(label)
        wrong, *others = random.sample(list(answers.values()), len(answers))
        item = Item(
            id=f"chart-{asks}-{number}",
            question=fill(texts[asks], label=label),
            answer=right,
            wrong_answer=wrong,
            terms=tuple(others),
            image="chart:" + ",".join(f"{name}={value}" for name, value in bars.items()),
        )
        made.append(item)
    return made


def draw(pen: ImageDraw, size: int, recipe: str) -> None:
    bars = [bar.split("=") for bar in recipe.split(",")]
    font, floor, pitch = ImageFont.load_default(size // 19), 0.88 * size, 0.92 * size / len(bars)
    for place, (label, value) in enumerate(bars):
        middle, top = 0.04 * size + (place + 0.5) * pitch, floor - 0.0078 * size * int(value)
        pen.rectangle([middle - 0.35 * pitch, top, middle + 0.35 * pitch, floor], "#2876dd")
        pen.text((middle, top - 0.01 * size), value, "black", font, anchor="md")
        pen.text((middle, floor + 0.02 * size), label, "black", font, anchor="ma")
    pen.line([(0.04 * size, floor), (0.96 * size, floor)], "black", size // 250)
