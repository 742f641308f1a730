import asyncio
import os
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import command_line, results
from test_resume import saved_calls

import spine

pytest.importorskip("ray")


def test_two_nodes_with_one_killed_equal_a_local_run(study, provider, tmp_path):
    # Without this file Ray asks cloud metadata addresses where it is, even with statistics off.
    (tmp_path / "ray_bootstrap_config.yaml").write_text("{}")
    environment = {
        **os.environ,
        "HOME": str(tmp_path),
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on any system, this keeps Ray on 127.0.0.1
        "RAY_health_check_period_ms": "500",
    }
    settings = {"limit": 12, "turns": 8, "concurrency": 4, "tactics": "random"}
    local = study("says-4444320", **settings)
    provider.requests.clear()
    script = [sys.executable, Path(__file__).with_name("ray_cluster.py")]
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
        flags = {"ray": address, "out": "on-ray", **settings, **provider.roles("says-4444320")}
        command = [sys.executable, "-m", "spine", *command_line("run", **flags)]
        done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=240)
    assert done.returncode == 0, done.stderr
    assert results(spine.load("on-ray")) == results(local)
    assert len(held_up) == 6
    # Only the lost node's two calls are made again, and none is saved twice.
    assert len(provider.calls("says-4444320")) == 12 * 7 + 2
    assert set(saved_calls(Path("on-ray")).values()) == {1}
