"""Tool calls, in the shapes that providers and bots report them."""

import json
from collections.abc import Mapping

from spine.types.records import ToolCall

_NAMES = ("name", "tool", "tool_name", "function", "action")
_ARGUMENTS = ("arguments", "args", "input", "parameters", "params", "tool_input")


def read_tool_calls(reported: object) -> list[ToolCall]:
    """From a call or a list of them. One without a name raises ValueError: it could be any tool."""
    listed = reported if isinstance(reported, list | tuple) else [reported]
    return [_call(each) for each in listed if each]


def _call(reported: object) -> ToolCall:
    if isinstance(reported, str):
        return ToolCall(reported)
    if isinstance(reported, Mapping):
        inner = reported["function"] if isinstance(reported.get("function"), Mapping) else reported
        given = next((inner[key] for key in _ARGUMENTS if inner.get(key)), "{}")
        arguments = (
            given if isinstance(given, str) else json.dumps(given, ensure_ascii=False, default=str)
        )
        for key in _NAMES:
            if isinstance(name := inner.get(key), str) and name:
                return ToolCall(name, arguments, str(reported.get("id") or ""))
    raise ValueError(f"a tool call has no name: {reported!r}")
