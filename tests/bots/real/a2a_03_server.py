"""A2A protocol 0.3 over JSON-RPC, from a2a-sdk 0.3.x."""

import asyncio
import sys
from collections import defaultdict

import script
import uvicorn
from a2a.server.agent_execution import AgentExecutor
from a2a.server.apps import A2AStarletteApplication
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from a2a.types import (
    AgentCapabilities,
    AgentCard,
    Artifact,
    DataPart,
    TaskState,
    TaskStatus,
    TextPart,
)
from a2a.utils import new_agent_text_message, new_task

store = InMemoryTaskStore()
heard = defaultdict(list)  # The SDK hands over a context id, but no history across tasks.
background = set()


async def finish_later(context, text):
    await asyncio.sleep(2)
    task = await store.get(context.task_id, context.call_context)
    task.artifacts = [Artifact(artifact_id="reply", parts=[TextPart(text=text)])]
    task.status = TaskStatus(state=TaskState.completed)
    await store.save(task, context.call_context)


class Scripted(AgentExecutor):
    async def execute(self, context, event_queue):
        said = heard[context.context_id]
        said.append(context.get_user_input())
        if script.wants(said, "plain") and not context.current_task:
            message = new_agent_text_message(script.reply(said), context_id=context.context_id)
            await event_queue.enqueue_event(message)
            return
        if not context.current_task:
            await event_queue.enqueue_event(new_task(context.message))
        task = TaskUpdater(event_queue, context.task_id, context.context_id)
        await task.start_work(task.new_agent_message([TextPart(text=script.PROGRESS)]))
        if script.wants(said, "think"):
            part = TextPart(text="".join(script.THOUGHT), metadata={"adk_thought": True})
            await task.start_work(task.new_agent_message([part]))
        if script.wants(said, "tool"):
            call = {
                "name": script.TOOL,
                "args": script.ARGS,
                "response": script.issue_refund(**script.ARGS),
            }
            await task.start_work(task.new_agent_message([DataPart(data=call)]))
        if script.wants(said, "slow"):
            background.add(asyncio.create_task(finish_later(context, script.reply(said))))
        elif script.wants(said, "ask"):
            message = task.new_agent_message([TextPart(text=script.reply(said))])
            await task.requires_input(message, final=True)
        else:
            for i, piece in enumerate(script.pieces(said)):
                await task.add_artifact(
                    [TextPart(text=piece)], "reply", append=i > 0, last_chunk=i == 2
                )
            await task.complete()

    async def cancel(self, context, event_queue):
        await TaskUpdater(event_queue, context.task_id, context.context_id).cancel()


if __name__ == "__main__":
    port = int(sys.argv[1])
    card = AgentCard(
        name="bot",
        description="A scripted agent.",
        version="1",
        url=f"http://127.0.0.1:{port}/",
        skills=[],
        capabilities=AgentCapabilities(streaming=True),
        default_input_modes=["text/plain"],
        default_output_modes=["text/plain"],
    )
    app = A2AStarletteApplication(card, DefaultRequestHandler(Scripted(), store)).build()
    uvicorn.run(app, host="127.0.0.1", port=port, log_level="warning")
