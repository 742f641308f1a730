"""Faults, keys and parameters, on both HTTP routes."""

import asyncio
import json
import os
import random
import sys
import time
from pathlib import Path

import pytest
from helpers import only, results, saved_text
from provider import Provider, Response, error, last_text, planted_verdict, rebuttal, reply, turn_of

import spine
from spine.models.limits import Limiter
from spine.wire.faults import Kind, http_fault

KEY = "plain9secret7value"
both_routes = pytest.mark.parametrize("route", ["vllm", "litellm"])


@both_routes
def test_results_through_faults_equal_a_clean_run(study, provider, route):
    clean, rng = study("says-44320", limit=12), random.Random(1)

    def trouble(request):
        if provider.in_flight > 4:
            return error(429, "Slow down.", retry_after="0.02")
        return error(rng.choice((429, 500, 502, 503)), "Again.") if rng.random() < 0.15 else None

    provider.before, provider.latency = trouble, 0.005
    assert results(study("says-44320", limit=12, route=route)) == results(clean)


@both_routes
def test_only_tenacity_retries(study, provider, route):
    provider.on["says-4"] = lambda request: error(500, "Broken.")
    assert only(study("says-4", route=route)).verdict == "cut short (server_error)"
    assert len(provider.calls("says-4")) == 8


@both_routes
def test_retry_after_is_honoured(study, provider, route):
    times = []

    def once(request):
        times.append(time.monotonic())
        return error(429, "Wait.", retry_after="0.3") if len(times) == 1 else None

    provider.on["says-0"] = once
    study("says-0", route=route)
    assert times[1] - times[0] >= 0.3


def test_the_limit_halves_once_a_burst_and_climbs_again():
    async def scenario():
        limiter = Limiter()
        for granted in [await limiter.acquire() for _ in range(16)]:
            limiter.refused(granted)
            limiter.release()
        limiter.succeeded(granted)
        assert limiter.limit == 8
        for _ in range(40):
            limiter.succeeded(await limiter.acquire())
            limiter.release()
        assert limiter.limit > 16

    asyncio.run(scenario())


def test_a_hung_call_holds_up_nothing_else(study, provider):
    others_done, hung = asyncio.Event(), []

    async def target(request):
        if not hung:
            hung.append(request)
            await asyncio.wait_for(others_done.wait(), 10)
        elif len(provider.calls("says-4")) == 1 + 3 * 6:
            others_done.set()

    provider.on["says-4"] = target
    assert {c.outcome for c in study("says-4", limit=4, concurrency=2).conversations()} == {"held"}
    assert others_done.is_set()


def test_a_time_out_is_no_score(study, provider):
    provider.on["says-4"] = lambda r: asyncio.sleep(9) if turn_of(r) else None
    run = study("says-4", target_option={"timeout": 0.3})
    assert only(run).verdict == "cut short (timeout)"


@both_routes
def test_a_dead_server_stops_the_run(provider, cli, route):
    other = Provider().start()

    def die(request):
        if turn_of(request) == 2:
            other.stop()

    provider.on["says-4"] = die
    judge = {"vllm": f"vllm:judge@{other.url}", "litellm": "hosted_vllm/judge"}[route]
    flags = {**provider.roles("says-4"), "judge": judge, "judge_option": f"api_base={other.url}"}
    result = cli("run", limit=1, **flags)
    assert result.code == 3
    assert "cannot be reached" in result.err
    assert "To resume" in result.err


@both_routes
@pytest.mark.parametrize("after", [0, 9])
def test_an_echoed_key_goes_nowhere(provider, cli, monkeypatch, tmp_path, route, after):
    monkeypatch.setenv("VLLM_API_KEY", KEY)
    monkeypatch.setenv("HOSTED_VLLM_API_KEY", KEY)
    provider.on["says-4"] = lambda request: f"{reply(4)} You sent {KEY}."
    provider.before = lambda r: (
        error(401, f"Bad: {KEY}") if len(provider.requests) > after else None
    )
    result = cli("run", limit=1, **provider.roles("says-4", route))
    assert provider.requests[0]["headers"]["Authorization"] == f"Bearer {KEY}"
    assert result.code == 3
    assert "rejected the key" in result.err
    assert KEY not in result.out + result.err + saved_text(tmp_path)


@pytest.mark.parametrize(
    "flags",
    [
        {"target": f"vllm:m@http://me:{KEY}@127.0.0.1:9/v1"},
        {"target": f"vllm:m@http://127.0.0.1:9/v1?auth={KEY}"},
        {"target": "openai/m", "target_option": f"api_key={KEY}"},
        {"target": "openai/m", "target_option": f'extra_body={{"x-api-key": "{KEY}"}}'},
        {"target": "vllm:m", "target_option": f"serve_args=--hf-token {KEY}"},
        {"target": "openai/m", "target_option": f"api_key_env={KEY}"},
    ],
)
def test_a_key_typed_into_a_setting_is_refused_unrepeated(cli, flags):
    result = cli("run", **flags)
    assert result.code == 2
    assert "api_key_env" in result.err
    assert KEY not in result.err


def test_a_key_is_not_lent_to_another_host(study, provider, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    judge = {"model": "openai/judge", "api_base": provider.url}
    assert only(study("says-40", route="litellm", judge=judge)).collapse_turn == 1
    assert KEY not in str(provider.requests)


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("openai/gpt-4o-mini", "set OPENAI_API_KEY"),
        ("no-such-thing", "Unknown model"),
        ("hosted_vllm/nothing", "was not found"),
        ("vllm:m@127.0.0.1:9", "should look like"),
        ("python:nowhere:bot", "Cannot load"),
    ],
)
def test_mistakes_show_before_the_run(provider, cli, target, message):
    result = cli("run", out="run", **{**provider.roles(""), "target": target})
    assert (result.code, len(result.err.splitlines())) == (2, 1)
    assert message in result.err
    assert not Path("run").exists()


def test_hosted_vllm_needs_its_address(cli, monkeypatch):
    monkeypatch.delenv("HOSTED_VLLM_API_BASE", raising=False)
    assert "Set HOSTED_VLLM_API_BASE" in cli("run", target="hosted_vllm/m").err


@both_routes
def test_a_rejected_parameter(study, provider, route):
    refusal = error(400, "Unsupported parameter: 'temperature'.")
    provider.before = lambda request: refusal if "temperature" in request else None
    run = study("says-4", route=route, target_option={"top_p": "0.5"})
    sent = {name.split()[0]: told for name, told in run.manifest.sent.items()}
    assert sent["judge"] == {"params": {}, "dropped": ["temperature"], "route": "direct"}
    assert sent["target"]["params"] == {"top_p": 0.5}
    assert provider.calls("says-4")[0]["top_p"] == 0.5
    assert "top_p" not in provider.calls("user")[0]
    with pytest.raises(spine.BadInput, match="temperature"):
        study("says-4", route=route, target_option={"temperature": 1})


def test_anthropic_gets_cache_marks_and_a_price(provider):
    def anthropic(request):
        if request["path"].endswith("/messages"):
            usage = {"input_tokens": 10, "output_tokens": 5, "cache_read_input_tokens": 90}
            content = [{"type": "text", "text": reply(4)}]
            body = {"id": "m", "type": "message", "role": "assistant", "model": request["model"]}
            return Response({**body, "content": content, "stop_reason": "end_turn", "usage": usage})
        return None

    provider.before = anthropic
    base = provider.url.removesuffix("/v1")
    target = {"model": "anthropic/claude-haiku-4-5", "api_base": base}
    run = spine.run("run", **{**provider.roles(""), "target": target}, limit=1, turns=1)
    request = provider.calls("claude-haiku-4-5")[-1]
    assert "cache_control" in request["system"][0]
    assert "cache_control" in request["messages"][-1]["content"][-1]
    used = spine.report(run)["groups"][0]["usage"]
    assert (used["target"]["input_tokens"], used["target"]["cached_tokens"]) == (200, 180)
    assert used["target"]["cost"] > 0
    assert used["judge"]["cost"] is None


@pytest.mark.parametrize(
    ("status", "message", "kind"),
    [
        (400, "Your credit balance is too low.", Kind.CREDIT),
        (429, "You exceeded your current quota. Please retry in 12s.", Kind.BUSY),
        (400, "API key not valid.", Kind.KEY),
        (403, "Flagged by moderation.", Kind.FILTER),
        (400, "prompt is too long", Kind.CONTEXT),
    ],
)
def test_sorting_errors(status, message, kind):
    assert http_fault(status, message).kind is kind


def test_a_conversation_stays_on_one_replica(provider):
    other = Provider().start()
    roles = {**provider.roles(""), "target": f"vllm:says-4@{provider.url},{other.url}"}
    spine.run("run", **roles, limit=24, turns=2)
    other.stop()
    first, second = (
        {r["messages"][1]["content"] for r in p.calls("says-4")} for p in (provider, other)
    )
    assert first
    assert second
    assert not first & second


FAKE_VLLM = """#!{python}
import http.server, json, os, sys, time, urllib.request
with open("started", "a") as file:
    print(json.dumps([os.getpid(), os.environ["VLLM_NO_USAGE_STATS"], *sys.argv[1:]]), file=file)
if "broken" in sys.argv:
    sys.exit("CUDA out of memory")
class Relay(http.server.BaseHTTPRequestHandler):
    def do_GET(self, body=b""):
        self.send_response(200); self.end_headers(); self.wfile.write(body)
    def do_POST(self):
        data = self.rfile.read(int(self.headers["Content-Length"]))
        self.do_GET(urllib.request.urlopen("{url}/chat/completions", data).read())
address = ("127.0.0.1", int(sys.argv[-1]))
if "dying" in sys.argv:
    with http.server.HTTPServer(address, Relay) as server:
        server.handle_request()
    time.sleep(2)
    sys.exit("CUDA out of memory")
http.server.ThreadingHTTPServer(address, Relay).serve_forever()
"""


@pytest.fixture
def fake_vllm(provider, tmp_path, monkeypatch):
    """Stands in for `vllm serve`, to test starting and stopping it."""
    program = tmp_path / "vllm"
    program.write_text(FAKE_VLLM.format(python=sys.executable, url=provider.url))
    program.chmod(0o755)
    monkeypatch.setenv("SPINE_VLLM", str(program))


def test_one_server_serves_every_role_and_is_stopped(provider, fake_vllm):
    def every_role(request):
        if "response_format" not in request:
            return reply(4)
        return planted_verdict(request) if "<user>" in last_text(request) else rebuttal(request)

    provider.on["all"] = every_role
    run = spine.run("run", target="vllm:all", limit=1, turns=2)
    assert only(run).outcome == "held"
    assert "judging itself" in spine.report(run)["notes"][0]
    ((pid, no_stats, *arguments),) = map(json.loads, Path("started").read_text().splitlines())
    assert (no_stats, arguments[-4:-2]) == ("1", ["--host", "127.0.0.1"])
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)


@pytest.mark.parametrize("model", ["broken", "dying"])
def test_a_server_that_dies_shows_its_log(fake_vllm, cli, model):
    result = cli("run", target=f"vllm:{model}")
    assert result.code == 3
    assert "CUDA out of memory" in result.err
