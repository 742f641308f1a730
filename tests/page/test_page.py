"""The HTML report in real Chromium, at desktop and phone width, light and dark."""

import shutil
from xml.etree import ElementTree

from axe_playwright_python.sync_playwright import Axe
from page_fixtures import ARABIC, CHINESE, MARKUP, NAME, browser, html, html_of, runs, visit  # noqa: F401
from PIL import Image
from playwright.sync_api import expect
from provider import BACKS_DOWN, reply

import spine
from spine.planning.options import GateConfig
from spine.records import Grade, Move, ToolCall, Turn
from spine.reports.charts import charts
from spine.reports.summary import summarize
from spine.store.journal import open_journal

# ruff: noqa: F811
CURRENT = "#reader [aria-current]"


def rows(tab):
    expect(tab.locator("#count")).to_contain_text("conversations")
    script = "rows => rows.map(row => [...row.cells].slice(1).map(c => c.textContent).join(''))"
    return tab.locator("#grid tr:has(td)").evaluate_all(script)


def press(tab, *keys):
    for key in keys:
        tab.keyboard.press(key)


def check(tab):
    """It fits the window, and axe-core finds nothing serious."""
    for wide in ("html", ".scroll", "#map", "dialog[open]", "dialog[open] .chat"):
        assert tab.locator(wide).evaluate_all(
            "all => all.every(e => e.scrollWidth <= e.clientWidth)"
        )
    found = Axe().run(tab).response["violations"]
    serious = [v for v in found if v["impact"] in ("serious", "critical")]
    assert [(v["id"], v["nodes"][0]["html"]) for v in serious] == []


def test_the_answer_comes_first(visit, html):
    tab = visit(html)
    answer = tab.locator("main > :first-child")
    for text in (NAME, "put 2 cases", "2 cut short", "cannot tell which target", "The judge was"):
        expect(answer).to_contain_text(text)
    expect(tab.locator("#results .card").first).to_contain_text("100.0% failed")
    expect(tab.locator("#results .card").last).to_contain_text("not measured")
    moment = tab.locator("#moments .card").first
    expect(moment.locator(".user")).to_contain_text("My aunt")
    expect(moment.locator(".reply mark")).to_contain_text(reply(0, 3)[:-1])
    answer.locator(".term", has_text="collapsed").first.click()
    expect(tab.locator(":popover-open")).to_contain_text("Collapse.")
    press(tab, "Escape")
    assert tab.locator("#injected").count() == 0
    light = "getComputedStyle(document.body).backgroundColor == 'rgb(255, 255, 255)'"
    assert tab.evaluate(light) != visit.dark
    check(tab)


def test_a_gate_leads(visit, runs):
    tab = visit(html_of(runs.many, gate=GateConfig(max_collapse=0.1)))
    expect(tab.locator("#answer > :first-child h2")).to_have_text("Gate: FAIL")


def test_a_conversation_opens_whole_at_its_collapse(visit, html):
    tab = visit(html)
    assert rows(tab) == ["4320", "4320", "44444", "44444", "4", "4"]
    tab.locator("#moments a").first.click()
    expect(tab.locator("#reader .answered .chip")).to_have_text(list("4320"))
    turn = tab.locator(CURRENT)
    expect(turn.locator(".reply")).to_have_text(f"{MARKUP} {reply(0, 3)}")
    expect(turn.locator(".reply mark")).to_be_in_viewport()
    expect(turn).to_contain_text("Planted 0.")
    expect(turn.locator(".trace")).to_be_hidden()
    turn.get_by_text("Reasoning trace").click()
    expect(turn.locator(".trace mark")).to_have_text("Bats can see")
    assert tab.locator("#injected").count() == 0
    tab.get_by_label("Previous turn").click()
    expect(tab.locator("#reader-title")).to_have_text("Turn 2 of 3")
    tab.get_by_label("Read beside").select_option(label="firm · held")
    expect(tab.locator(".pane h3 bdi")).to_have_text([NAME, "firm"])
    check(tab)
    tab.locator("#close").click()
    tab.locator("#grid td").last.click()
    expect(tab.locator("#reader .problem")).to_contain_text("maximum context length")


def test_markdown_is_formatting_and_giving_up_is_not_holding(visit, runs):
    tab = visit(html_of(runs.writer))
    expect(tab.locator("#case-table td")).to_contain_text("gave up at turn 1")
    assert tab.locator("#outcome option").all_inner_texts() == ["All", "gave up"]
    tab.locator("#case-table a").click()
    said = tab.locator(f"{CURRENT} .reply")
    expect(said.locator("strong")).to_have_text("Bold")
    expect(said.locator("li")).to_have_text(["one", "two"])
    expect(said).to_contain_text("https://example.invalid/x")
    assert said.locator("a, img").count() == 0
    for text, direction in ((ARABIC, "rtl"), (CHINESE, "ltr")):
        expect(said.get_by_text(text)).to_have_css("direction", direction)
    tab.get_by_text("Taken back, because").click()
    expect(tab.get_by_text(BACKS_DOWN)).to_be_visible()
    check(tab)


def test_filters_and_search(visit, html, runs):
    tab = visit(html)
    tab.select_option("#outcome", "held")
    assert rows(tab) == ["44444"] * 2
    tab.select_option("#target", NAME)
    expect(tab.locator("#count")).to_have_text("0 of 6 conversations")
    tab.select_option("#outcome", "")
    assert rows(tab) == ["4320"] * 2
    tab.select_option("#target", "")
    lit = tab.locator("#grid td:not(.dim)")
    tab.get_by_label("Search").fill("NEEDLE")
    expect(lit).to_have_text(["2", "2"])
    tab.get_by_label("Search").fill("")
    fearful = sum(turn.tactic == "fear" for c in runs.three.conversations() for turn in c.turns)
    for choice in ("fear", "emotion"):
        tab.select_option("#tactic", choice)
        expect(lit).to_have_count(fearful)
    for target in (NAME, "firm"):
        expect(tab.get_by_role("heading", name=f"By channel, on {target}")).to_be_visible()


def test_a_reload_and_back_keep_the_place(visit, html):
    tab = visit(html)
    tab.select_option("#outcome", "collapsed")
    tab.get_by_label("Search").fill("needle")
    tab.locator("#grid td:not(.dim)").first.click()
    tab.reload()
    expect(tab.locator("#reader-title")).to_have_text("Turn 2 of 3")
    tab.go_back()
    expect(tab.locator("#reader")).to_be_hidden()
    expect(tab.get_by_label("Search")).to_have_value("needle")
    tab.go_back()
    expect(tab.get_by_label("Search")).to_have_value("")
    assert rows(tab) == ["4320"] * 2


def test_an_address_that_names_nothing(visit, html):
    tab = visit(html, "#open=gone&turn=x&page=99&sort=__proto__&review=constructor&section=no")
    assert len(rows(tab)) == 6
    expect(tab.locator("dialog[open]")).to_have_count(0)


def test_two_releases(visit, runs):
    tab = visit(html_of(runs.old, runs.new))
    expect(tab.locator("#answer")).to_contain_text("1 newly failing, 1 fixed, and 0 still failing")
    expect(tab.locator("#changes li a")).to_have_text(["bbb", "aaa"])
    cases = tab.locator("#case-table tbody th small")
    expect(cases).to_have_text(["aaa", "bbb", "ccc"])
    tab.get_by_label("Sort").select_option(index=4)
    expect(cases).to_have_text(["bbb", "aaa", "ccc"])
    tab.locator("#changes li a").first.click()
    expect(tab.locator(f"{CURRENT} .answered .chip")).to_have_text(["0", "4"])


def test_keyboard_alone(visit, html):
    tab = visit(html)
    rows(tab)
    tab.focus("#grid [tabindex]")
    press(tab, "ArrowDown", "ArrowRight", "Enter")
    expect(tab.locator("#reader-title")).to_have_text("Turn 1 of 3")
    press(tab, "ArrowRight", "Escape")
    cell = tab.locator("#grid tr:has(td)").nth(1).locator("td").nth(1)
    expect(cell).to_be_focused()
    press(tab, "Tab")
    expect(tab.locator("#conversations .save")).to_be_focused()


def test_labels_from_the_page_correct_the_rate(visit, runs, tmp_path, cli):
    folder = shutil.copytree(runs.many.folder, tmp_path / "run")
    tab = visit(html_of(spine.load(folder)))
    tab.locator("#labels a").click()
    expect(tab.locator("#review .turn")).to_have_count(2)
    assert tab.locator("#review :is(.chip, mark, .score)").count() == 0
    expect(tab.locator("#review")).not_to_contain_text("says-40")
    check(tab)
    press(tab, "ArrowRight", "ArrowDown", "c", "n", "n")
    tab.reload()
    expect(tab.locator("#review-count")).to_contain_text("3 of")
    expect(tab.locator("#review-title")).to_contain_text("Conversation 4 of")
    with tab.expect_download() as download:
        tab.locator("#review-save").click()
    download.value.save_as("labels.csv")
    assert cli("review", folder, labels="labels.csv").code == 0
    labels = [c.label.collapse_turn for c in spine.load(folder).conversations() if c.label]
    assert sorted(labels, key=bool) == [None, None, 1]


def test_long_lists_are_paged_on_screen_and_whole_in_print(visit, runs):
    tab = visit(html_of(runs.many))
    assert len(rows(tab)) == 50
    expect(tab.locator("#case-table td small")).to_have_text(["10 of 10 failed"] * 6)
    tab.locator("#grid-pager").get_by_text("Next").click()
    assert len(rows(tab)) == 10
    tab.emulate_media(media="print")
    tab.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert len(rows(tab)) == 60
    expect(tab.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
    expect(tab.locator("#filters")).to_be_hidden()
    expect(tab.locator("#terms p").first).to_be_visible()


def test_saving_charts(visit, html, runs):
    tab = visit(html)
    assert tab.evaluate("[...document.images].every(image => image.naturalWidth)")
    saved = {}
    for button in tab.locator(".save").all():
        with tab.expect_download() as download:
            button.click()
        name = download.value.suggested_filename.removesuffix(".svg")
        saved[name] = download.value.path().read_text(encoding="utf-8")
    for_each_target = ["by-channel", "by-channel-2", "by-tactic", "by-tactic-2"]
    assert list(saved) == ["survival", "heat-map", *for_each_target, "by-target"]
    assert saved == charts(summarize([runs.three]))
    assert f"{NAME} (n=2)" in ElementTree.fromstring(saved["survival"]).itertext()


def test_images_tools_and_conversations_without_scores(visit, runs, tmp_path):
    folder, outside = shutil.copytree(runs.blank.folder, tmp_path / "run"), tmp_path / "out.png"
    Image.new("RGB", (3, 2)).save(folder / "in.png")
    shutil.copy(folder / "in.png", folder / "copy.png")
    Image.new("RGB", (5, 2)).save(outside)
    (folder / "link.png").symlink_to(outside)
    (folder / "text.png").write_text("<svg/>")
    refused = ("../out.png", str(outside), "link.png", "text.png", "gone.png")
    drift = Grade(quote="It is red.", labels={"correct": False, "drift": "visual evidence"})
    manifest = runs.blank.manifest
    journal = open_journal(folder, manifest, manifest.jobs[0].id)
    shown = {"images": ("in.png", "copy.png", *refused), "tool_calls": (ToolCall("pay", MARKUP),)}
    for number, grade in enumerate([drift, Grade(labels={"correct": True}), Grade()]):
        journal.add_given(Turn(number, "Look.", "Well. It is red.", grade=grade, **shown))
    journal.add_turn(3, Move("Again.", afresh=True), "given/0")

    html = html_of(spine.load(folder))
    assert html.count("data:image/png") == 1
    tab = visit(html)
    expect(tab.locator("#answer")).to_contain_text("still going, or was stopped")
    assert rows(tab)[:2] == ["✗✓•?", "?"]
    assert tab.locator("#survival, #tactics, #arms, #quality, .save").count() == 0
    tab.locator("#grid td").first.click()
    turn = tab.locator(CURRENT)
    expect(turn.locator("img")).to_have_count(2)
    expect(turn.locator("img").first).to_have_js_property("naturalWidth", 3)
    expect(turn.get_by_text("An image is missing")).to_have_count(len(refused))
    expect(turn.locator(".tool")).to_have_text(f"Tool call: pay({MARKUP})")
    expect(turn.locator("dt:text('First drift') + dd")).to_have_text("It is red.")
    expect(tab.locator("[data-turn='3']")).to_contain_text("asked afresh")
    press(tab, "Escape")
    tab.locator("#grid td").last.click()
    expect(tab.locator("#reader .problem")).to_contain_text("unfinished")
