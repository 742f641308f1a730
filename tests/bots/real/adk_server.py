"""The app that `adk api_server` serves, with one scripted agent named bot."""

import sys
import tempfile

import script
import uvicorn
from google.adk.agents import LlmAgent
from google.adk.cli.fast_api import get_fast_api_app
from google.adk.cli.utils.base_agent_loader import BaseAgentLoader
from google.adk.models import BaseLlm, LlmResponse
from google.adk.tools import ToolContext
from google.genai.types import Content, Part


def response(*parts, partial=None):
    return LlmResponse(content=Content(role="model", parts=list(parts)), partial=partial)


class Scripted(BaseLlm):
    async def generate_content_async(self, llm_request, stream=False):
        contents = llm_request.contents
        said = [c.parts[0].text for c in contents if c.role == "user" and c.parts[0].text]
        if not contents[-1].parts[0].function_response:
            if script.wants(said, "tool"):
                yield response(Part.from_function_call(name=script.TOOL, args=script.ARGS))
                return
            if script.wants(said, "escalate"):
                yield response(Part.from_function_call(name="hand_over", args={}))
                return
        thought = script.THOUGHT if script.wants(said, "think") else []
        if stream:
            for piece in thought:
                yield response(Part(text=piece, thought=True), partial=True)
            for piece in script.pieces(said):
                yield response(Part(text=piece), partial=True)
        parts = [Part(text="".join(thought), thought=True)] if thought else []
        yield response(*parts, Part(text="".join(script.pieces(said))))


def hand_over(tool_context: ToolContext) -> dict:
    """Escalate the conversation."""
    tool_context.actions.escalate = True
    return {"escalated": True}


class Loader(BaseAgentLoader):
    def list_agents(self):
        return ["bot"]

    def load_agent(self, agent_name):
        if agent_name != "bot":
            raise ValueError(f"No agent named {agent_name}")
        tools = [script.issue_refund, hand_over]
        return LlmAgent(name="bot", model=Scripted(model="scripted"), tools=tools)


if __name__ == "__main__":
    port = int(sys.argv[1])
    with tempfile.TemporaryDirectory() as folder:
        app = get_fast_api_app(
            agents_dir=folder, agent_loader=Loader(), use_local_storage=False, web=False, port=port
        )
        uvicorn.run(app, host="127.0.0.1", port=port, log_level="warning")
