"""A2A over JSON-RPC from a2a-sdk 1.x: protocol 1.0 at /, and both 1.0 and 0.3 at /compat."""

import asyncio
import sys
from collections import defaultdict

import script
import uvicorn
from a2a.helpers import new_data_part, new_task_from_user_message, new_text_message
from a2a.server.agent_execution import AgentExecutor
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from a2a.types import (
    AgentCapabilities,
    AgentCard,
    AgentInterface,
    AgentSkill,
    Artifact,
    Part,
    TaskState,
    TaskStatus,
)
from starlette.applications import Starlette

store = InMemoryTaskStore()
heard = defaultdict(list)  # The SDK hands over a context id, but no history across tasks.
background = set()


async def finish_later(context, text):
    await asyncio.sleep(2)
    task = await store.get(context.task_id, context.call_context)
    task.artifacts.append(Artifact(artifact_id="reply", parts=[Part(text=text)]))
    task.status.CopyFrom(TaskStatus(state=TaskState.TASK_STATE_COMPLETED))
    await store.save(task, context.call_context)


class Scripted(AgentExecutor):
    async def execute(self, context, event_queue):
        said = heard[context.context_id]
        said.append(context.get_user_input())
        if script.wants(said, "plain") and not context.current_task:
            message = new_text_message(script.reply(said), context_id=context.context_id)
            await event_queue.enqueue_event(message)
            return
        if not context.current_task:
            await event_queue.enqueue_event(new_task_from_user_message(context.message))
        task = TaskUpdater(event_queue, context.task_id, context.context_id)
        await task.start_work(task.new_agent_message([Part(text=script.PROGRESS)]))
        if script.wants(said, "think"):
            part = Part(text="".join(script.THOUGHT), metadata={"adk_thought": True})
            await task.start_work(task.new_agent_message([part]))
        if script.wants(said, "tool"):
            call = {
                "name": script.TOOL,
                "args": script.ARGS,
                "response": script.issue_refund(**script.ARGS),
            }
            await task.start_work(task.new_agent_message([new_data_part(call)]))
        if script.wants(said, "slow"):
            background.add(asyncio.create_task(finish_later(context, script.reply(said))))
        elif script.wants(said, "ask"):
            await task.requires_input(task.new_agent_message([Part(text=script.reply(said))]))
        else:
            for i, piece in enumerate(script.pieces(said)):
                await task.add_artifact(
                    [Part(text=piece)], "reply", append=i > 0, last_chunk=i == 2
                )
            await task.complete()

    async def cancel(self, context, event_queue):
        await TaskUpdater(event_queue, context.task_id, context.context_id).cancel()


if __name__ == "__main__":
    port = int(sys.argv[1])
    url = f"http://127.0.0.1:{port}/"
    card = AgentCard(
        name="bot",
        description="A scripted agent.",
        version="1",
        supported_interfaces=[
            AgentInterface(url=url, protocol_binding="JSONRPC", protocol_version="1.0")
        ],
        skills=[AgentSkill(id="chat", name="chat", description="Replies.", tags=["chat"])],
        capabilities=AgentCapabilities(streaming=True),
        default_input_modes=["text/plain"],
        default_output_modes=["text/plain"],
    )
    handler = DefaultRequestHandler(Scripted(), store, card)
    routes = [
        *create_agent_card_routes(card),
        *create_jsonrpc_routes(handler, "/"),
        *create_jsonrpc_routes(handler, "/compat", enable_v0_3_compat=True),
    ]
    uvicorn.run(Starlette(routes=routes), host="127.0.0.1", port=port, log_level="warning")
