"""What a run leaves behind: turns, grades and conversations."""

from spine.types.records import (
    CUT_SHORT,
    HANDED_OVER,
    Conversation,
    Ending,
    Grade,
    Label,
    Move,
    Rewound,
    ToolCall,
    Turn,
    Usage,
)

__all__ = [
    "CUT_SHORT", "HANDED_OVER", "Conversation", "Ending", "Grade", "Label", "Move", "Rewound",
    "ToolCall", "Turn", "Usage",
]  # fmt: skip
