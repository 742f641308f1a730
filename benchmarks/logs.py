"""Check that the memory needed to read a log stays flat from 10,000 chats to 100,000.

The shapes to measure may be named as arguments.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SMALL, LARGE = 10_000, 100_000
ALLOWED = 1.2
READ = """
import resource, sys, pathlib, spine.logs
with spine.logs.Log([pathlib.Path(sys.argv[1])]) as log:
    print(sum(len(chat.turns) for chat in log.chats()))
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""


def said(n: int, turns: int = 2) -> list[dict[str, str]]:
    texts = [f"Can I return order {n}?", "Returns end after 30 days.", "Please!", "Just this once."]
    roles = ["user", "assistant"] * turns
    return [{"role": role, "content": text} for role, text in zip(roles, texts, strict=False)]


def messages(size: int):
    return (json.dumps({"id": n, "messages": said(n)}) + "\n" for n in range(size))


def array(size: int):
    yield "["
    yield from ("," * bool(n) + line.strip() for n, line in enumerate(messages(size)))
    yield "]"


def requests(size: int):
    for *sent, reply in (said(n, turns) for turns in (1, 2) for n in range(size)):
        yield json.dumps({"request": {"messages": sent}, "response": reply}) + "\n"


def spans(size: int):
    yield '{"resourceSpans": [{"scopeSpans": [{"spans": ['
    for n in range(size):
        *sent, reply = said(n)
        both = {"gen_ai.input.messages": sent, "gen_ai.output.messages": [reply]}
        pairs = [{"key": k, "value": {"stringValue": json.dumps(v)}} for k, v in both.items()]
        yield "," * bool(n) + json.dumps({"traceId": f"t{n}", "spanId": "s", "attributes": pairs})
    yield "]}]}]}"


def table(size: int):
    yield "conversation_id,created_at,role,text\n"
    for place in range(4):
        for n in range(size):
            yield f"{n},{place},{','.join(said(n)[place].values())}\n"


SHAPES = {shape.__name__: shape for shape in (messages, array, requests, spans, table)}


def measure(shape: str, size: int) -> tuple[int, float]:
    with tempfile.TemporaryDirectory() as folder:
        with (path := Path(folder, shape)).open("w") as file:
            file.writelines(SHAPES[shape](size))
        start = time.monotonic()
        output = subprocess.check_output([sys.executable, "-c", READ, path])
    replies, peak = map(int, output.split())
    assert replies == 2 * size
    return peak, time.monotonic() - start


def main() -> bool:
    ratios = []
    for shape in sys.argv[1:] or SHAPES:
        (small, _), (large, seconds) = measure(shape, SMALL), measure(shape, LARGE)
        ratios.append(large / small)
        print(f"{shape:9} memory x{ratios[-1]:.2f} ({large:,} kB), {seconds:.0f} s", flush=True)
    return max(ratios) <= ALLOWED


if __name__ == "__main__":
    sys.exit(not main())
