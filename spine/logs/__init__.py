"""Chat logs, as products save them."""

from spine.logs.log import Chat, Log
from spine.logs.turns import turns_of

__all__ = ["Chat", "Log", "turns_of"]
