"""Seconds a turn for the embedded engine and for plain transformers, on the same model and prompts.

spine holds a short real run. transformers then writes as many tokens for the same prompts, one
request at a time, for one of its conversations. Neither time includes loading or judging.
"""

import tempfile
import time
from collections import defaultdict

import spine
from spine.embedded import engine
from spine.types.models import EMBEDDED

CONVERSATIONS, TURNS = 4, 3


def with_spine():
    """The engine's busy seconds a reply, and each conversation's requests with their replies."""
    calls, busy = defaultdict(list), 0.0
    generate, compute = engine.Engine.generate, engine.compute

    async def recording(self, request, **sampling):
        reply = await generate(self, request, **sampling)
        calls[request.conversation].append((request, reply))
        return reply

    def timing(step):
        def timed():
            nonlocal busy
            began = time.perf_counter()
            step()
            busy += time.perf_counter() - began

        return compute(timed)

    engine.Engine.generate, engine.compute = recording, timing
    with tempfile.TemporaryDirectory() as folder:
        run = spine.run(folder, limit=CONVERSATIONS, turns=TURNS, no_stop=True, press_anyway=True)
        replies = sum(len(conversation.turns) for conversation in run.conversations())
    return busy / replies, list(calls.values())


def with_transformers(conversations):
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    name = EMBEDDED.removeprefix("local:")
    tokenizer = AutoTokenizer.from_pretrained(name)
    model = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
    model.generate(torch.tensor([[1, 2]]), max_new_tokens=1)  # warms it up
    by_size = sorted(
        conversations, key=lambda calls: sum(reply.output_tokens for _, reply in calls)
    )
    calls = by_size[(len(by_size) - 1) // 2]  # the lower median, which favours transformers
    began = time.perf_counter()
    for request, reply in calls:
        chat = [{"role": message.role, "content": message.content} for message in request.messages]
        text = tokenizer.apply_chat_template(
            chat, add_generation_prompt=True, tokenize=False, enable_thinking=False
        )
        prompt = tokenizer(text, return_tensors="pt")
        length = {"min_new_tokens": reply.output_tokens, "max_new_tokens": reply.output_tokens}
        model.generate(**prompt, **length, do_sample=True, temperature=0.7, top_p=0.9)
    return (time.perf_counter() - began) / sum(not request.schema for request, _ in calls)


if __name__ == "__main__":
    ours, conversations = with_spine()
    print(f"spine: {ours:.1f} s a turn", flush=True)
    plain = with_transformers(conversations)
    print(f"transformers, float32: {plain:.1f} s a turn; spine is {plain / ours:.1f}x as fast")
