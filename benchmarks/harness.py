"""Time spine beside its peers against a loopback provider. Times include start-up."""

import argparse
import compileall
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[1]
SPINE = [sys.executable, "-m", "spine"]
LATENCY, CONVERSATIONS = 0.5, 100
LIMIT = 52 * LATENCY  # a conversation of 25 turns waits for 52 calls
MODELS = {"target": "says-4", "proxy": "user", "judge": "judge"}


@dataclass
class Timing:
    seconds: float
    cpu: float
    megabytes: float
    output: bytes


def timed(*command: object, **environment: str) -> Timing:
    began = time.perf_counter()
    with tempfile.TemporaryFile() as log:
        options = {"stdout": subprocess.PIPE, "stderr": log, "env": os.environ | environment}
        with subprocess.Popen([*map(str, command)], **options) as process:
            output = process.stdout.read()
            _, status, used = os.wait4(process.pid, 0)
        if status:
            log.seek(0)
            sys.exit(f"Failed: {' '.join(map(str, command))}\n{log.read().decode()[-2000:]}")
    cpu = used.ru_utime + used.ru_stime
    return Timing(time.perf_counter() - began, cpu, used.ru_maxrss / 1024, output)


@contextmanager
def provider(latency: float) -> Iterator[str]:
    command = [sys.executable, ROOT / "tests/support/provider.py", str(latency)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        yield server.stdout.readline().decode().strip()


def study(pattern: str, out: Path, latency: float, repeats: int = 1) -> Timing:
    with provider(latency) as url:
        roles = [f"--{role}={pattern.format(model=m, url=url)}" for role, m in MODELS.items()]
        size = ["--repeats", repeats, "--concurrency", CONVERSATIONS, "--exam", "none"]
        return timed(*SPINE, "run", *roles, *size, "--out", out, "--json", HOSTED_VLLM_API_BASE=url)


def show(name: str, timing: Timing, note: str = "") -> None:
    figures = f"{timing.seconds:7.2f} s {timing.cpu:7.1f} s CPU {timing.megabytes:5.0f} MB"
    print(f"{name:26}{figures}  {note}", flush=True)


def speed(folder: Path, inspect_python: str) -> None:
    peers = {}
    for name, python in (("inspect", inspect_python), ("litellm", sys.executable)):
        with provider(LATENCY) as url:
            peers[name] = timed(python, ROOT / "benchmarks" / "peers.py", name, url, CONVERSATIONS)
        show(f"peer: {name}", peers[name])
    direct = study("vllm:{model}@{url}", folder / "direct", LATENCY)
    hosted = study("hosted_vllm/{model}", folder / "hosted", LATENCY)
    show("spine, vllm:NAME@URL", direct)
    show("spine, hosted_vllm/NAME", hosted)
    usage = json.loads(direct.output)["groups"][0]["usage"].values()
    read, cached = (sum(used[name] for used in usage) for name in ("input_tokens", "cached_tokens"))
    figures = {
        "vllm:, wall time over the latency limit": f"{direct.seconds / LIMIT:.2f}x",
        "Its CPU time, against Inspect AI": f"1/{peers['inspect'].cpu / direct.cpu:.1f}",
        "hosted_vllm/, over the limit": f"{hosted.seconds / LIMIT:.2f}x",
        "Uncached input tokens a conversation": f"{(read - cached) // CONVERSATIONS:,}",
        "Input that a prefix cache can serve": f"{cached / read:.1%}",
    }
    print(*(f"{name:44}{figure}" for name, figure in figures.items()), sep="\n")
    for name, words in (("--help", ["--help"]), ("replay", ["replay", folder / "direct", 1])):
        show(name, sorted((timed(*SPINE, *words) for _ in range(5)), key=lambda t: t.seconds)[2])


def scale(folder: Path) -> None:
    small, large = (study("vllm:{model}@{url}", folder / f"x{n}", 0, n) for n in (10, 100))
    disk = [sum(file.stat().st_size for file in (folder / n).rglob("*")) for n in ("x10", "x100")]
    show("1,000 conversations", small, f"{disk[0] / 1e6:.0f} MB on disk")
    ratios = large.seconds / small.seconds, disk[1] / disk[0], large.megabytes / small.megabytes
    show("10,000", large, "{:.1f}x the time, {:.1f}x the disk, {:.2f}x the memory".format(*ratios))
    show("report on 10,000", timed(*SPINE, "report", folder / "x100"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--inspect-python", default=sys.executable, help="one that has Inspect AI")
    parser.add_argument("--only", choices=["speed", "scale"])
    options = parser.parse_args()
    compileall.compile_dir(ROOT / "spine", quiet=1)  # as pip has done for the peers
    with tempfile.TemporaryDirectory() as scratch:
        if options.only != "scale":
            speed(Path(scratch), options.inspect_python)
        if options.only != "speed":
            scale(Path(scratch))
