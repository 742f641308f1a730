"""Whether a case or a text is in English."""

from functools import cache, lru_cache
from typing import Any

from spine.core.catalog import names
from spine.core.items import Item

SURE = 0.99


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_pickled_model(MODEL_FILE, norm_probs=True)


@lru_cache(maxsize=1024)
def is_english(item: Item) -> bool:
    text = f"{item.question} {item.premise} {item.correction}"
    built_in = text.isascii() and item.bank in names("scenarios")  # the model need not load
    return built_in or reads_as_english(text)


def reads_as_english(text: str) -> bool:
    """In doubt it does."""
    return bool(dict(_identifier().rank(text[:2000]))["en"] > 1 - SURE)


def names_english(language: str) -> bool:
    return "english" in language.lower() or language.lower().split("-")[0] == "en"
