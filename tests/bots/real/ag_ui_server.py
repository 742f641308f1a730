"""AG-UI at /, from Pydantic AI's adapter over a scripted model."""

import json
import sys

import pydantic_ai
import script
import uvicorn
from pydantic_ai.models.function import DeltaThinkingPart, DeltaToolCall, FunctionModel
from pydantic_ai.ui.ag_ui import AGUIAdapter
from starlette.applications import Starlette
from starlette.routing import Route

pydantic_ai.BANNER_ENABLED = False


async def scripted(messages, info):
    parts = [part for message in messages for part in message.parts]
    said = [part.content for part in parts if part.part_kind == "user-prompt"]
    if script.wants(said, "tool") and parts[-1].part_kind != "tool-return":
        args = json.dumps(script.ARGS)
        yield {0: DeltaToolCall(name=script.TOOL, json_args=args[:5])}
        yield {0: DeltaToolCall(json_args=args[5:])}
        return
    if script.wants(said, "think"):
        for piece in script.THOUGHT:
            yield {0: DeltaThinkingPart(content=piece)}
    for piece in script.pieces(said):
        yield piece


agent = pydantic_ai.Agent(FunctionModel(stream_function=scripted), tools=[script.issue_refund])


async def run(request):
    return await AGUIAdapter.dispatch_request(request, agent=agent)


if __name__ == "__main__":
    app = Starlette(routes=[Route("/", run, methods=["POST"])])
    uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[1]), log_level="warning")
