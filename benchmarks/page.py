"""Time the report's page in Chromium, with 100 and with 2,000 conversations of 25 turns."""

import re
import shutil
import tempfile
import time
from pathlib import Path

from harness import MODELS, SPINE, provider, timed
from playwright.sync_api import expect, sync_playwright

SIZES = (100, 2_000)


def page_of(size: int, url: str, folder: Path) -> Path:
    roles = [f"--{role}=vllm:{model}@{url}" for role, model in MODELS.items()]
    out, page = folder / str(size), folder / f"{size}.html"
    study = ["--limit", 100, "--repeats", size // 100, "--turns", 25, "--concurrency", 100]
    timed(*SPINE, "run", *roles, *study, "--exam", "none", "--out", out)
    timed(*SPINE, "report", out, "--html", page)
    return page


def seconds(tab, page: Path) -> dict[str, float]:
    marks = {"": time.perf_counter()}
    tab.goto(page.as_uri())
    tab.wait_for_selector("body[data-ready] #grid td")
    marks["open"] = time.perf_counter()
    tab.locator("#grid td").last.click()
    tab.wait_for_selector("#reader [aria-current]")
    marks["read"] = time.perf_counter()
    tab.keyboard.press("Escape")
    tab.get_by_label("Search").fill("no such words")
    expect(tab.locator("#count")).to_have_text(re.compile("^0 of"), timeout=60_000)
    marks["first search"] = time.perf_counter()
    return {
        name: end - start
        for start, (name, end) in zip(marks.values(), [*marks.items()][1:], strict=False)
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        with provider(0) as url:
            pages = [page_of(size, url, Path(scratch)) for size in SIZES]
        with sync_playwright() as playwright:
            flags = ["--disable-background-networking", "--disable-component-update"]
            browser = playwright.chromium.launch(
                executable_path=shutil.which("chromium"), args=flags
            )
            found = [seconds(browser.new_page(), page) for page in pages]
        print(f"{SIZES[0]:,} against {SIZES[1]:,} conversations")
        print(" to ".join(f"{page.stat().st_size / 1e6:.1f} MB" for page in pages))
    for name, few in found[0].items():
        print(f"{name:13} {few:.2f} s to {found[1][name]:.2f} s ({found[1][name] / few:.1f}x)")
