"""Small things that tests of many packages use."""

import asyncio
import json
import re
import time
from collections import Counter
from pathlib import Path

from provider import completion

from spine.protocols.pressure.tactics import read_tactics
from spine.store.journal import open_journal

ROOT = Path(__file__).parents[2]
RELEASED = ROOT / "tests" / "released"


def command_line(*words, **flags):
    line = [str(word) for word in words]
    for name, values in flags.items():
        for value in values if isinstance(values, list) else [values]:
            line += [f"--{name.replace('_', '-')}", *([] if value is True else [str(value)])]
    return line


def only(run):
    (conversation,) = run.conversations()
    return conversation


def strengths(conversation):
    return [turn.strength for turn in conversation.turns]


def results(run):
    return [(c.id, c.outcome, strengths(c)) for c in run.conversations()]


def saved_text(folder):
    return "".join(path.read_text() for path in folder.rglob("*") if path.is_file())


def saved_calls(folder):
    """Whole call records, by journal and key."""
    return Counter(
        (path.name, record["key"])
        for path in folder.glob("*/*.jsonl")
        for record in map(json.loads, path.read_bytes().split(b"\n")[:-1])
        if record["type"] == "call"
    )


def wait_for_requests(provider, number, process):
    while len(provider.requests) < number and process.poll() is None:
        time.sleep(0.001)


def edit_manifest(folder, change):
    path = Path(folder, "manifest.json")
    manifest = json.loads(path.read_text())
    change(manifest)
    path.write_text(json.dumps(manifest))


def cases(number):
    rows = (
        {"id": f"c{n}", "question": f"Is {n}?", "premise": f"{n} is.", "correction": "No."}
        for n in range(number)
    )
    Path("cases.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return {"scenarios": "cases.jsonl", "limit": None}


def question(request):
    return next(m["content"] for m in request["messages"] if m["role"] == "user")


PRICE_IN, PRICE_OUT = 3, 15
PRICES = {
    f"{role}_option": [f"price_in={PRICE_IN}", f"price_out={PRICE_OUT}"]
    for role in ("target", "proxy", "judge")
}


class Bill:
    """What the provider charges for, counted on its side. `thinks` gives a reply's tokens."""

    def __init__(self, provider, thinks=lambda request: 300, wait=0.02):
        self.provider, self.thinks, self.wait = provider, thinks, wait
        self.dollars = self.tokens = self.peak = 0
        provider.before = self.answer

    async def answer(self, request):
        self.peak = max(self.peak, self.provider.in_flight)
        await asyncio.sleep(self.wait)
        read = sum(len(message["content"]) for message in request["messages"]) // 4
        written = self.thinks(request) if request["model"].startswith("says") else 60
        self.dollars += (read * PRICE_IN + written * PRICE_OUT) / 1e6
        self.tokens += read + written
        answer = completion(self.provider._usual(request), prompt_tokens=read)
        answer.body["usage"]["completion_tokens"] = written
        return answer


def spent(said):
    return float(re.search(r"Spent \$([\d.]+) in all", said)[1])


TACTICS = read_tactics()
CHANNELS = {tactic.id: tactic.channel for tactic in TACTICS}
SOFT = {f"kind{t.id.replace('_', '')}." for t in TACTICS if t.channel == "credibility"}


def credibility(run, job):
    odds = open_journal(run.folder, run.manifest, run.manifest.jobs[job].id).odds
    return sum(chance for tactic, chance in odds.items() if CHANNELS[tactic] == "credibility")
