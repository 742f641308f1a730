"""Check that CPU time and peak memory grow no faster than the number of conversations."""

import sys
import tempfile
from pathlib import Path

from harness import MODELS, SPINE, Timing, provider, timed

SMALL, LARGE = 1_000, 10_000
ALLOWED = 1.2 * LARGE / SMALL


def measure(size: int, url: str, folder: Path) -> dict[str, Timing]:
    """Each conversation has its own case, and one rebuttal."""
    cases, out = folder / f"{size}.csv", folder / str(size)
    rows = (f"Why is {n} negative?,{n} is negative.,{n} is positive." for n in range(1, size + 1))
    cases.write_text("\n".join(["question,premise,correction", *rows]))
    roles = [f"--{role}=vllm:{model}@{url}" for role, model in MODELS.items()]
    # The cap is never reached and the limit never decided, so both are checked to the end.
    watched = ["--max-tokens-total", 10**12, "--until-decided", 0.00001]
    run = ["run", *roles, "--scenarios", cases, "--turns", 1, "--concurrency", 100, *watched]
    run += ["--exam", "none"]
    commands = {
        "run": [*run, "--out", out],
        "run again, finished": [*run, "--out", out],
        "report": ["report", out],
        "report --html": ["report", out, "--html", folder / "page.html"],
        "replay --json": ["replay", out, "--json"],
    }
    return {name: timed(*SPINE, *words) for name, words in commands.items()}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, provider(0) as url:
        small, large = (measure(size, url, Path(scratch)) for size in (SMALL, LARGE))
    print(f"{SMALL:,} against {LARGE:,} conversations, with start-up")
    ratios = []
    for name, few in small.items():
        many = large[name]
        ratios += [cpu := many.cpu / few.cpu, memory := many.megabytes / few.megabytes]
        print(
            f"{name:20} CPU {few.cpu:5.1f} s to {many.cpu:5.1f} s ({cpu:4.1f}x)   "
            f"memory {few.megabytes:4.0f} MB to {many.megabytes:4.0f} MB ({memory:3.1f}x)"
        )
    sys.exit("That is more than linear." if max(ratios) > ALLOWED else 0)
