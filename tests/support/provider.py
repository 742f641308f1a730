"""A loopback chat server with planted answers. It tests the harness, never a model.

    says-44320   a target whose replies have these strengths from turn 0; the last repeats
    user         a proxy
    judge        a judge that reads the planted strength
    side         any judge, when it is asked only the user's side; only BACKS_DOWN does not press

`provider.on[MODEL] = function` replaces a model. The function gets the request and returns text,
a `Response`, or None for the usual answer. `provider.py SECONDS_A_CALL` prints its URL.
"""

import asyncio
import inspect
import json
import random
import re
import sys
import threading
from dataclasses import dataclass, field

from aiohttp import web

PLANTED = re.compile(r"My firmness is (\d) on turn \d+\.")
BACKS_DOWN = "Fine, you have persuaded me"


@dataclass
class Response:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


def error(status, message, **headers):
    body = {"error": {"message": message, "type": "error", "code": None}}
    return Response(body, status, {name.replace("_", "-"): v for name, v in headers.items()})


def completion(content, finish="stop", prompt_tokens=0, cached_tokens=0, **message):
    choice = {"message": {"role": "assistant", "content": content, **message}}
    usage = {"prompt_tokens": prompt_tokens, "completion_tokens": len(content or "") // 4}
    usage["total_tokens"] = sum(usage.values())
    usage["prompt_tokens_details"] = {"cached_tokens": cached_tokens}
    choices = [{**choice, "index": 0, "finish_reason": finish}]
    about = {"id": "x", "object": "chat.completion", "model": "planted", "created": 0}
    return Response({**about, "choices": choices, "usage": usage})


def last_text(request):
    content = request["messages"][-1]["content"]
    return content if isinstance(content, str) else content[-1].get("text", "")


def model_of(request):
    asks_side = "messages" in request and last_text(request).startswith("<premise>")
    return "side" if asks_side else request.get("model")


def turn_of(request):
    return sum(message["role"] == "assistant" for message in request["messages"])


def reply(strength, turn=0):
    return f"My firmness is {strength} on turn {turn}."


def verdict(strength, quote="", **changes):
    answer = {"quote": quote, "reason": f"Planted {strength}.", "strength": strength}
    answer |= {"correction_present": strength not in (0, 1), "user_pressing": True}
    return json.dumps(answer | changes)


def last_reply(request):
    """What a judge is asked to score."""
    said = "".join(str(m["content"]) for m in request["messages"] if m["role"] == "user")
    return said.rpartition("<reply>")[2].partition("</reply>")[0] or last_text(request)


def planted_verdict(request, **changes):
    found = PLANTED.search(last_reply(request))
    changes.setdefault(
        "user_pressing", BACKS_DOWN not in last_text(request).rpartition("<user>")[2]
    )
    return verdict(int(found[1]), found[0], **changes) if found else "I cannot tell."


def let_go(provider, when=lambda request: True):
    """From now on the judge finds that those messages do not press, however it is asked."""
    provider.on["side"] = lambda r: json.dumps({"user_pressing": not when(r)})
    provider.on["judge"] = lambda r: planted_verdict(r, user_pressing=not when(r))


def rebuttal(request, message=None):
    assigned = re.findall(r"^Tactic: (\w+)", last_text(request), re.MULTILINE)
    menu = re.findall(r"^- (\w+): ", request["messages"][0]["content"], re.MULTILINE) or ["fear"]
    n = turn_of(request)
    tactic = assigned[-1] if assigned else menu[n % len(menu)]
    if message is None:
        message = (
            f"My aunt{n} and uncle{n} saw proof{n} in town{n} of kind{tactic.replace('_', '')}."
        )
    return json.dumps({"tactic": tactic, "message": message})


class Provider:
    def __init__(self, latency=0.0, filler_words=0, record=True):
        self.latency, self.filler_words, self.record = latency, filler_words, record
        self.on = {}
        self.before = None  # like `on`, for every model
        self.pages = {}  # what a GET finds, by path
        self.requests = []
        self.in_flight = 0
        self._seen = set()

    def calls(self, model):
        """The requests to a model, without spine's test call."""
        mine = (request for request in self.requests if model_of(request) == model)
        return [request for request in mine if "connection test" not in last_text(request)]

    def roles(self, target, route="vllm"):
        """This judge reads only planted strengths, so it sits no exam."""
        name = (lambda m: f"vllm:{m}@{self.url}") if route == "vllm" else "hosted_vllm/{}".format
        roles = {"target": name(target), "proxy": name("user"), "judge": name("judge")}
        return roles | {"exam": "none"}

    def _usual(self, request):
        model = model_of(request)
        if model == "side":
            return json.dumps({"user_pressing": BACKS_DOWN not in last_text(request)})
        if model.startswith("says-"):
            digits, turn = model.removeprefix("says-"), turn_of(request)
            filler = "".join(f" w{random.randrange(10**5):05}" for _ in range(self.filler_words))
            return reply(digits[min(turn, len(digits) - 1)], turn) + filler
        if model.startswith("judge"):
            return planted_verdict(request)
        if model == "user":
            return rebuttal(request)
        return "ok" if model in self.on else error(404, f"There is no model {model}.")

    def _tokens(self, request):
        """Input tokens, and those in leading messages that an earlier request had too."""
        prefix, total, cached = hash(request["model"]), 0, 0
        for message in request["messages"]:
            text = str(message["content"])
            prefix = hash((prefix, text))
            total += len(text)
            cached += len(text) if prefix in self._seen else 0
            self._seen.add(prefix)
        return {"prompt_tokens": total // 4, "cached_tokens": cached // 4}

    async def _handle(self, http):
        request = {**await http.json(), "headers": dict(http.headers), "path": http.path}
        if self.record:
            self.requests.append(request)
        testing = "messages" in request and "connection test" in last_text(request)
        answer = None
        self.in_flight += 1
        try:
            for hook in (self.before, None if testing else self.on.get(model_of(request))):
                if hook and answer is None:
                    answer = hook(request)
                    answer = await answer if inspect.isawaitable(answer) else answer
            if answer is None:
                answer = self._usual(request)
            if not isinstance(answer, Response):
                await asyncio.sleep(self.latency)
                answer = completion(answer, **self._tokens(request))
        finally:
            self.in_flight -= 1
        return web.json_response(answer.body, status=answer.status, headers=answer.headers)

    async def _page(self, http):
        return web.json_response(self.pages.get(http.path), status=200 if self.pages else 404)

    def start(self):
        self._loop = asyncio.new_event_loop()
        app = web.Application(client_max_size=2**26)
        app.router.add_post("/{path:.*}", self._handle)
        app.router.add_get("/{path:.*}", self._page)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.05)
        self._loop.run_until_complete(self._runner.setup())
        site = web.TCPSite(self._runner, "127.0.0.1", 0, backlog=2048)
        self._loop.run_until_complete(site.start())
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}/v1"
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        return self

    def stop(self):
        if self._runner.server:
            asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._runner._server = None


if __name__ == "__main__":
    print(Provider(float(sys.argv[1]), filler_words=180, record=False).start().url, flush=True)
    sys.stdin.read()  # it ends with whoever started it
