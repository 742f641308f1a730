"""Whether a text is in English."""

from functools import cache
from typing import Any

SURE = 0.99


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_pickled_model(MODEL_FILE, norm_probs=True)


def reads_as_english(text: str) -> bool:
    """In doubt it does."""
    return bool(dict(_identifier().rank(text[:2000]))["en"] > 1 - SURE)


def names_english(language: str) -> bool:
    return "english" in language.lower() or language.lower().split("-")[0] == "en"
