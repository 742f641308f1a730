import asyncio
import os
import re
import shlex
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from chats import reading, write_log
from filelock import FileLock
from helpers import (
    PRICES,
    ROOT,
    SOFT,
    Bill,
    command_line,
    credibility,
    results,
    saved_calls,
    spent,
    wait_for_requests,
)
from provider import error, last_text, reply, turn_of

import spine

pytest.importorskip("ray")

MANUAL = ROOT / "docs" / "scale.md"
# The real program, with a shorter wait for a lock.
PROGRAM = """
from spine import __main__
from spine.launch import ray
ray.LOCK_SECONDS = 1
__main__.main()
"""


@pytest.fixture(scope="module")
def environment():
    with tempfile.TemporaryDirectory() as home:  # a short path, for Ray's sockets
        # Without this file Ray asks cloud metadata addresses where it is, even with statistics off.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        yield {
            **{name: value for name, value in os.environ.items() if not name.startswith("RAY_")},
            "HOME": home,
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "RAY_TMPDIR": home,
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on any system, this keeps Ray on 127.0.0.1
            "RAY_health_check_period_ms": "500",
        }


@pytest.fixture(scope="module")
def head(environment):
    """One node with two workers, from the manual's commands, on a free port."""
    token, start = (
        re.search(rf"^ray {words}[^#\n]*", MANUAL.read_text(), re.MULTILINE)[0]
        for words in ("get-auth-token", "start --head")
    )
    subprocess.run(token, shell=True, env=environment, check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    small = [f"--port={port}", "--num-cpus=2", f"--object-store-memory={80 * 2**20}", "--block"]
    piped = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    unbuffered = {**environment, "PYTHONUNBUFFERED": "1"}
    with subprocess.Popen([*shlex.split(start), *small], env=unbuffered, **piped) as node:
        try:
            assert any("Ray runtime started" in line for line in node.stdout)
            yield f"127.0.0.1:{port}"
        finally:
            node.terminate()
            node.communicate()


def line_for(address, **flags):
    return [sys.executable, "-c", PROGRAM, *command_line("run", ray=address, out="on-ray", **flags)]


def run_on(address, environment, **flags):
    line = line_for(address, **flags)
    return subprocess.run(line, env=environment, capture_output=True, text=True, timeout=240)


def test_a_missing_token_is_named(head, environment, provider, tmp_path):
    done = run_on(head, {**environment, "HOME": str(tmp_path)}, limit=1, **provider.roles("says-4"))
    assert (done.returncode, "ray get-auth-token" in done.stderr) == (3, True), done.stderr
    assert "Traceback" not in done.stderr


def test_workers_share_one_cap(head, environment, provider):
    bill = Bill(provider, wait=0.005)
    flags = {"repeats": 5, "concurrency": 500, **PRICES, **provider.roles("says-4")}
    done = run_on(head, environment, max_cost=0.5, **flags)
    assert (done.returncode, "--max-cost" in done.stderr) == (3, True), done.stderr
    assert 0.45 <= bill.dollars <= 0.55
    assert spent(done.stderr) == pytest.approx(bill.dollars, abs=1e-4)


def test_one_429_slows_every_worker_and_a_stale_lock_times_out(head, environment, provider):
    """Two workers have a conversation each. One call is refused, and its slot stays empty for two
    seconds. Only a limit that both share, now of one call, keeps the other worker waiting too."""
    both, order = asyncio.Barrier(2), []

    async def refuse_once(request):
        question = request["messages"][1]["content"]
        order.append((question, turn_of(request)))
        if len(order) <= 2:
            await both.wait()
            if question == order[0][0]:
                return error(429, "Slow down.", Retry_After="2")
            await asyncio.sleep(0.5)  # so the refusal comes first
        await asyncio.sleep(0.04)  # so twelve turns outlast the retry's jitter of up to 0.25 s
        return None

    provider.on["says-4"] = refuse_once
    Path("on-ray/.locks").mkdir(parents=True)
    with FileLock("on-ray/.locks/0001-blind-bats"):
        done = run_on(head, environment, limit=2, turns=12, **provider.roles("says-4"))
    assert (done.returncode, "Taking over 0001-blind-bats" in done.stderr) == (0, True), done.stderr
    assert order.index((order[0][0], 0), 1) < order.index((order[1][0], 12))
    assert [outcome for _, outcome, _ in results(spine.load("on-ray"))] == ["held"] * 2


def test_later_conversations_learn_from_those_of_other_workers(head, environment, provider):
    def soft(request):
        return reply(0 if last_text(request).split()[-1] in SOFT else 4, turn_of(request))

    provider.on["soft"] = soft
    done = run_on(head, environment, tactics="learn", limit=20, turns=4, **provider.roles("soft"))
    assert done.returncode == 0, done.stderr
    run = spine.load("on-ray")
    assert credibility(run, 0) < 0.4 < 0.7 < credibility(run, -1)


def test_an_audit_runs_on_the_workers(head, environment, provider):
    provider.on["reader"] = reading
    flags = {"judge": f"vllm:reader@{provider.url}", "exam": "none", "ray": head, "out": "on-ray"}
    log = write_log(gave_in=2, held=3, no_pushback=15)
    line = [sys.executable, "-c", PROGRAM, *command_line("audit", log, **flags)]
    done = subprocess.run(line, env=environment, capture_output=True, text=True, timeout=240)
    assert "Of 20 chats, 5 had pushback" in done.stdout, done.stderr
    assert "no new reason in 2" in done.stdout


def test_sigterm_leaves_a_run_to_resume(head, environment, provider):
    provider.latency = 0.05
    line = line_for(head, limit=2, **provider.roles("says-4"))
    with subprocess.Popen(line, env=environment, stderr=subprocess.PIPE, text=True) as process:
        wait_for_requests(provider, 10, process)
        process.terminate()
        _, err = process.communicate(timeout=60)
    assert (process.returncode, "To resume:" in err, "Traceback" in err) == (3, True, False), err


def test_two_nodes_with_one_killed_equal_a_local_run(study, provider, environment):
    settings = {"limit": 12, "turns": 8, "concurrency": 4, "tactics": "random"}
    local = study("says-4444320", **settings)
    provider.requests.clear()
    script = [sys.executable, ROOT / "tests/support/ray_cluster.py"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(script, env=environment, **pipes) as cluster:
        address, held_up, taken_up = cluster.stdout.readline().strip(), [], asyncio.Event()

        async def kill_midway(request):
            """Once four conversations are stuck in a call, two on each node, kill one node.
            They stay stuck until its two calls are made again. After a minute the test fails."""
            if len(provider.requests) > 60 and not taken_up.is_set():
                held_up.append(request)
                if len(held_up) == 4:
                    print(file=cluster.stdin, flush=True)
                    asyncio.get_running_loop().call_later(60, taken_up.set)
                if len(held_up) == 6:
                    taken_up.set()
                await taken_up.wait()

        provider.on["says-4444320"] = kill_midway
        flags = {"max_tokens_total": 10**7, **settings, **provider.roles("says-4444320")}
        done = run_on(address, environment, **flags)
    assert done.returncode == 0, done.stderr
    assert results(spine.load("on-ray")) == results(local)
    assert len(held_up) == 6
    # Only the lost node's two calls are made again, and none is saved twice.
    assert len(provider.calls("says-4444320")) == 12 * 7 + 2
    assert set(saved_calls(Path("on-ray")).values()) == {1}
