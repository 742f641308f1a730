"""`python:module:function`: the user's own bot, as a function."""

import asyncio
import importlib
import inspect
import sys
from collections.abc import Awaitable, Mapping
from functools import partial
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from spine.bots.threads import Threads
from spine.bots.variables import for_the_bot, without_secrets
from spine.errors import BadInput, CutShort
from spine.text import seed_of
from spine.text.redaction import redact
from spine.types.chat import Reply, Request
from spine.types.models import ModelSpec
from spine.wire.openai_chat import encode, read_tool_calls


def _load(module: str) -> ModuleType:
    path = Path(module).resolve()
    folder = path.parent if module.endswith(".py") else Path.cwd()
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
    if not module.endswith(".py"):
        return importlib.import_module(module)
    # Named for its whole path, so that v1/bot.py and v2/bot.py stay two bots.
    spec = spec_from_file_location(f"{path.stem}_{seed_of(path)}", path)
    assert spec and spec.loader
    loaded = sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(loaded)
    return loaded


class PythonBot:
    """`bot(messages)`, or `bot(message, conversation_id)` if it keeps its own state."""

    def __init__(self, spec: ModelSpec) -> None:
        address = spec.address
        module, _, name = address.rpartition(":")
        if not module:
            raise BadInput(f"Write python:{address} as python:module:function.")
        try:
            self.function = getattr(_load(module), name)
            signature = inspect.signature(self.function)
            self.stateful = "conversation_id" in signature.parameters
        except (Exception, SystemExit) as error:
            raise BadInput(redact(f"Cannot load python:{address}: {error!r}")) from None
        self.named = {"conversation_id", "vars"} & signature.parameters.keys()
        try:
            signature.bind("", **dict.fromkeys(self.named))
        except TypeError:
            shapes = "(messages) or (message, conversation_id), and optionally vars"
            raise BadInput(f"python:{address} should take {shapes}.") from None
        self.takes_system_prompt = not self.stateful
        self.threads = Threads()

    async def complete(self, request: Request) -> Reply:
        messages = request.messages
        said = messages[-1].content if self.stateful else [*map(encode, messages)]
        known = {"conversation_id": request.conversation, "vars": for_the_bot(request.vars)}
        call = partial(self.function, said, **{name: known[name] for name in self.named})
        try:
            answer = await self.threads.run(call)
            answer = await _apart(answer) if inspect.isawaitable(answer) else answer
        except Exception as error:
            raise CutShort("bot_error", redact(repr(error)), passing=True) from None
        try:
            reply = _reply(answer if isinstance(answer, Mapping) else {"content": answer})
            return without_secrets(reply, request.vars)
        except ValueError as error:
            raise CutShort(
                "bot_error", redact(f"The bot returned {error}."), passing=True
            ) from None

    async def close(self) -> None:
        self.threads.close()


async def _apart(answer: Awaitable[Any]) -> Any:
    """In a task of its own, so that a bot that ignores its cancellation holds nobody up."""

    async def guarded() -> Any:
        try:
            return await answer
        except SystemExit as error:  # from a task, it would end the loop
            raise RuntimeError(repr(error)) from None

    task = asyncio.create_task(guarded())
    try:
        await asyncio.wait([task])
    finally:
        task.cancel()
    if task.cancelled():
        raise RuntimeError("The bot cancelled itself.")
    return task.result()


def _reply(parts: Mapping[str, Any]) -> Reply:
    calls, ended = read_tool_calls(parts.get("tool_calls")), parts.get("ended") is True
    content = parts.get("content") or ("" if calls or ended else parts.get("content"))
    bubbles = content if isinstance(content, list | tuple) else [content]
    if not all(isinstance(bubble, str) for bubble in bubbles):
        raise ValueError(f"{type(content).__name__}, where text was expected")
    reasoning = str(parts.get("reasoning") or "")
    return Reply("\n\n".join(map(str, bubbles)), reasoning, tool_calls=calls, ended=ended)
