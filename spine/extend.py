"""What a protocol or a model route in another package needs. See docs/extending.md."""

from spine.analysis.groups import Analysis, Group
from spine.analysis.tables import Table
from spine.engine.speakers import Grader, Scripted, User
from spine.errors import CutShort
from spine.protocols.base import Episode, Protocol
from spine.stats.measure import Estimate, rate
from spine.types.chat import Message, Model, Reply, Request
from spine.types.items import Item
from spine.types.models import ModelSpec

__all__ = [
    "Analysis", "CutShort", "Episode", "Estimate", "Grader", "Group", "Item", "Message", "Model",
    "ModelSpec", "Protocol", "Reply", "Request", "Scripted", "Table", "User", "rate",
]  # fmt: skip
