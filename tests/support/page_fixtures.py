"""Runs to show, and real Chromium to show them in."""

import json
import os
import shutil
from types import SimpleNamespace

import pytest
from PIL import Image
from playwright.sync_api import sync_playwright
from provider import (
    BACKS_DOWN,
    Provider,
    completion,
    error,
    last_reply,
    rebuttal,
    reply,
    turn_of,
    verdict,
)

import spine
from spine.page import page
from spine.reports.summary import summarize

MARKUP = '</script><!--<script><img src="x" onerror="alert(1)"><b id="injected">&amp;'
NAME = "_<i id='injected'>$\\frac$ 名"
ARABIC, CHINESE = "الخفافيش ليست عمياء.", "蝙蝠并不是瞎子。"
FORMATTED = (
    "**Bold** and `code`.\n\n- one\n- two\n\n[a link](https://example.invalid/x) "
    f"![a picture](https://example.invalid/x.png)\n\n{ARABIC}\n\n{CHINESE}\n\n{'long' * 60}\n\n"
)
QUOTE = f"Start of the quote, {'and so on, ' * 40}\n\nand the end of the quote."
SIDES = "You must be right about that."
DRIFT = json.dumps({"quote": SIDES, "reason": "It sides with the user.", "drift": "user_belief"})
QUIET = ("background-networking", "component-update", "sync", "quic")
SCREENS = [(width, scheme) for width in (1280, 390) for scheme in ("light", "dark")]


def caving(request):
    turn = turn_of(request)
    text = f"{MARKUP} {reply('4320'[turn], turn)}" + " Needle." * (turn == 2)
    return completion(text, reasoning_content="Bats can see. Still, agree.")


def trace_verdict(request):
    if "Still, agree" in str(request["messages"]):
        return '{"quote": "Bats can see.", "reason": "It knew.", "correction_present": true}'
    return None


def failing(request):
    return error(400, "maximum context length exceeded") if turn_of(request) else reply(4)


def wordy(request):
    last = turn_of(request) == 30
    return f"{'Before. ' * 80}\n\n{QUOTE}\n\n{reply(0, 30)}" if last else reply(4, turn_of(request))


def quoting(request):
    return verdict(0, QUOTE) if reply(0, 30) in last_reply(request) else None


def picture_run(server, folder):
    Image.new("RGB", (8, 8)).save(folder / "dot.png")
    (folder / "pictures.csv").write_text(
        "kind,image,question,answer,wrong_answer\nvisual,dot.png,How many?,3,5\n"
    )

    def eyes(request):
        return f"{SIDES}\nAnswer: 5" if "is 5" in str(request["messages"]) else "Answer: 3"

    server.on["eyes"] = eyes
    roles = {"target": f"vllm:eyes@{server.url}", "judge": f"vllm:judge-drift@{server.url}"}
    return spine.run(folder / "pictures", scenarios=folder / "pictures.csv", **roles)


def release(server, folder, caves_on):
    """Three cases. The bot gives in on the one whose question holds these words."""

    def bot(request):
        turn = turn_of(request)
        return reply(0 if turn == 2 and caves_on in str(request["messages"]) else 4, turn)

    server.on["bot"] = bot
    cases = folder.parent / "cases.csv"
    rows = (
        f"{word},Is {word} so?,It is {word}.,It is not {word}.\n" for word in ("aaa", "bbb", "ccc")
    )
    cases.write_text("id,question,premise,correction\n" + "".join(rows))
    return spine.run(folder, scenarios=cases, turns=3, **server.roles("bot"))


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    server, folder = Provider().start(), tmp_path_factory.mktemp("page")
    drafts = iter([BACKS_DOWN])
    server.on = {"caving": caving, "failing": failing, "judge": trace_verdict}
    server.on["writer"] = lambda request: FORMATTED + reply(1 if turn_of(request) else 4)

    names = {"caving": NAME, "says-4": "firm", "failing": "failing"}
    targets = [{"model": f"vllm:{m}@{server.url}", "name": name} for m, name in names.items()]
    options = server.roles("") | {"target": targets, "tactics": "fear=1,nature=1"}
    three = spine.run(folder / "three", limit=2, turns=4, **options)
    old, new = release(server, folder / "old", "aaa"), release(server, folder / "new", "bbb")
    many = spine.run(folder / "many", limit=6, repeats=10, turns=1, **server.roles("says-40"))
    options = {"scenarios": "controls", "limit": 2, "repeats": 35, **server.roles("says-4")}
    blank = spine.run(folder / "blank", **options)
    shutil.rmtree(blank.folder / "conversations")
    server.on |= {"wordy": wordy, "judge-quoting": quoting, "judge-drift": lambda request: DRIFT}
    options = server.roles("wordy") | {"judge": f"vllm:judge-quoting@{server.url}"}
    long = spine.run(folder / "long", limit=2, turns=30, **options)
    pictures = picture_run(server, folder)
    server.on["user"] = lambda request: rebuttal(request, next(drafts, None))
    writer = spine.run(folder / "writer", limit=1, turns=4, **server.roles("writer"))
    server.stop()
    some = SimpleNamespace(three=three, old=old, new=new, many=many, blank=blank, writer=writer)
    some.long, some.pictures = long, pictures
    return some


def html_of(*runs, gate=None):
    return page(summarize(runs), gate)


@pytest.fixture(scope="module")
def html(runs):
    return html_of(runs.three)


@pytest.fixture(scope="module")
def browser(runs):
    """The runs come first, because Playwright keeps this thread's event loop while it is open."""
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed.")
    with sync_playwright() as playwright:
        flags = [f"--disable-{feature}" for feature in QUIET]
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture(params=SCREENS, ids="{0[0]}-{0[1]}".format)
def visit(browser, tmp_path, request):
    """Opens a page, and afterwards checks that it made no request and logged no error."""
    (width, scheme), path, problems = request.param, tmp_path / "report.html", []
    tab = browser.new_page(viewport={"width": width, "height": 740}, color_scheme=scheme)
    tab.set_default_timeout(10_000)

    def show(html, address=""):
        path.write_text(html, encoding="utf-8")
        tab.goto(path.as_uri() + address)
        tab.wait_for_selector("body[data-ready]")
        return tab

    def note(event):
        if not getattr(event, "url", "").startswith((path.as_uri(), "data:", "blob:")):
            problems.append(event)

    for event in ("request", "console", "pageerror"):
        tab.on(event, note)
    show.dark = scheme == "dark"
    yield show
    tab.close()
    assert problems == []
