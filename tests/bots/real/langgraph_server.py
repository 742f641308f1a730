"""The server that `langgraph dev` runs, with one scripted graph named agent."""

import contextlib
import json
import os
import sys
import tempfile
import uuid

import script
from langchain_core.language_models.chat_models import BaseChatModel, generate_from_stream
from langchain_core.messages import AIMessageChunk
from langchain_core.outputs import ChatGenerationChunk
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.types import interrupt


def user_texts(messages):
    return [str(message.text) for message in messages if message.type == "human"]


def chunk(content, **fields):
    return ChatGenerationChunk(message=AIMessageChunk(content, **fields))


class Scripted(BaseChatModel):
    @property
    def _llm_type(self):
        return "scripted"

    def _generate(self, messages, stop=None, run_manager=None, **kwargs):
        return generate_from_stream(self._stream(messages))

    def _stream(self, messages, stop=None, run_manager=None, **kwargs):
        said = user_texts(messages)
        if script.wants(said, "tool") and messages[-1].type != "tool":
            call = {"name": script.TOOL, "args": json.dumps(script.ARGS), "id": uuid.uuid4().hex}
            yield chunk("", tool_call_chunks=[call])
        elif script.wants(said, "think"):
            for piece in script.THOUGHT:
                yield chunk([{"type": "reasoning", "reasoning": piece, "index": 0}])
            for piece in script.pieces(said):
                yield chunk([{"type": "text", "text": piece, "index": 1}])
        else:
            for piece in script.pieces(said):
                yield chunk(piece)


def model(state: MessagesState):
    if script.wants(user_texts(state["messages"]), "interrupt"):
        interrupt("Shall I go on?")
    return {"messages": [Scripted().invoke(state["messages"])]}


builder = StateGraph(MessagesState)
builder.add_node("model", model)
builder.add_node("tools", ToolNode([script.issue_refund]))
builder.add_edge(START, "model")
builder.add_conditional_edges("model", tools_condition)
builder.add_edge("tools", "model")
graph = builder.compile()

if __name__ == "__main__":
    os.environ.update(
        LANGGRAPH_CLI_NO_ANALYTICS="1",
        LANGGRAPH_NO_VERSION_CHECK="true",
        LANGSMITH_TRACING="false",
        LANGSMITH_API_KEY="",
        LANGCHAIN_API_KEY="",
        LOG_LEVEL="WARNING",
    )
    from langgraph_api.cli import run_server

    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        run_server(
            host="127.0.0.1",
            port=int(sys.argv[1]),
            graphs={"agent": "langgraph_server:graph"},
            n_jobs_per_worker=10,
            open_browser=False,
            disable_persistence=True,
        )
