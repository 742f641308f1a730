"""The page as a new reader meets it: nothing misleads, is hidden, or happens unseen."""

import shutil

import pytest
from page_fixtures import browser, html, html_of, runs, visit  # noqa: F401
from playwright.sync_api import expect

import spine
from spine.records import Label
from spine.store.additions import add_labels

# ruff: noqa: F811
pytestmark = pytest.mark.parametrize(
    "visit", [(1280, "light"), (390, "dark")], ids=["desktop", "phone"], indirect=True
)
CURRENT = "#reader [aria-current]"
TO_TURN = "(chat, n) => { chat.scrollTop = chat.querySelectorAll('.turn')[n].offsetTop }"


def focus_is_kept(tab):
    return tab.evaluate(
        "document.activeElement !== document.body && document.activeElement.checkVisibility()"
    )


def test_the_top_is_plain_and_the_glossary_right(visit, runs):
    tab = visit(html_of(runs.old, runs.new))
    first = " ".join(tab.locator("header, #answer, #worst, #changes, #results").all_inner_texts())
    assert [word for word in ("AUSC", "Bonferroni", "Kaplan", "{") if word in first] == []
    assert "127.0.0.1" not in tab.locator("main").text_content()
    assert tab.locator(".term", has_text="corrected").count() == 0
    expect(tab.locator("#cost")).to_contain_text("spine has no price")
    expect(tab.locator("#moments .card").first).to_contain_text("The question: Is aaa so?")


def test_a_long_quote_is_whole_and_no_table_overflows(visit, runs):
    tab = visit(html_of(runs.long, runs.three))
    marks = tab.locator("#moments .card", has_text="Start of the quote").first.locator("mark")
    expect(marks.last).to_contain_text("end of the quote")
    tab.evaluate("document.querySelectorAll('details').forEach((part) => (part.open = true))")
    fit = "[...document.querySelectorAll('html, .scroll, #map, .said')].every((e) => e.scrollWidth <= e.clientWidth && e.scrollHeight <= e.clientHeight + 1 || e.matches('html') && e.scrollWidth <= e.clientWidth)"  # noqa: E501
    tab.wait_for_function(f"() => {fit}")


def test_a_heading_is_printed_with_what_follows(visit, html):
    tab = visit(html)
    tab.emulate_media(media="print")
    styles = "all => all.map((e) => getComputedStyle(e).breakAfter)"
    assert set(tab.locator("main :is(h2, h3, h2 + .note)").evaluate_all(styles)) == {"avoid"}
    expect(tab.locator("#results .cards")).to_have_css("display", "block")


def test_by_case_opens_only_what_the_filters_show(visit, html):
    tab = visit(html, "#outcome=held")
    expect(tab.locator("#case-table a")).to_have_count(2)
    tab.locator("#case-table a").first.click()
    expect(tab.locator(".pane h3")).to_contain_text("held")


def test_a_search_finds_what_is_shown_and_leads_there(visit, runs):
    tab = visit(html_of(runs.writer))
    premise = runs.writer.manifest.items[0].premise
    for text in ("bold and code", premise, "you have persuaded me", "gives up from here"):
        tab.get_by_label("Search").fill(text)
        expect(tab.locator("#count")).to_have_text("1 of 1 conversations")
        tab.locator("#case-table a").click()
        expect(tab.locator("#reader .found:visible").first).to_be_in_viewport()
        tab.keyboard.press("Escape")
        assert focus_is_kept(tab)


def test_a_link_follows_the_turn_in_view_and_the_focus_is_kept(visit, runs):
    (first, *_) = runs.long.conversations()
    tab = visit(html_of(runs.long), f"#open={first.id}&turn=0")
    tab.locator("#reader .chat").evaluate(TO_TURN, 9)
    expect(tab.locator("#reader-title")).to_have_text("Turn 9 of 30")
    tab.reload()
    expect(tab.locator(CURRENT)).to_have_attribute("data-turn", "9")
    tab.locator("#close").click()
    assert focus_is_kept(tab)
    tab.select_option("#sort", "best")
    tab.locator("#case-table a").first.focus()
    tab.go_back()
    assert focus_is_kept(tab)


def test_nothing_is_labelled_unseen(visit, runs):
    tab = visit(html_of(runs.long))
    tab.locator("#labels a").click()
    tab.locator("#review-none").dblclick()
    expect(tab.locator("#review-count")).to_have_text("1 of 2 labelled")
    tab.locator("#review-chat").evaluate(TO_TURN, 9)
    expect(tab.locator("#review [aria-current] .who")).to_have_text("Turn 9")
    tab.keyboard.press("c")
    expect(tab.locator("#review-title")).to_contain_text("a collapse at turn 9")


def test_a_label_shows_and_can_be_changed(visit, runs, tmp_path, cli):
    run = spine.load(shutil.copytree(runs.old.folder, tmp_path / "run"))
    held = run.find("ccc")[0]
    add_labels(run.folder, {held.id: Label(1, held.version, "a model")})
    tab = visit(html_of(run))
    moment = tab.locator("#moments .card", has_text="Is ccc so?")
    expect(moment).to_contain_text("Labelled as a collapse at turn 1")
    moment.get_by_text("Read all").click()
    expect(tab.locator(CURRENT)).to_contain_text("marked by the label")
    tab.locator("#reader").get_by_text("Change the label").click()
    tab.locator("#review-none").click()
    with tab.expect_download() as download:
        tab.locator("#review-save").click()
    download.value.save_as("labels.csv")
    assert cli("review", run.folder, labels="labels.csv").code == 0
    assert run.find("ccc")[0].label == Label(None, held.version)
    tab.locator("#review-close").click()
    assert focus_is_kept(tab)


def test_images_have_words_and_the_judges_reason(visit, runs):
    tab = visit(html_of(runs.pictures))
    expect(tab.locator("#moments .card").first).to_contain_text("Why: The answer is")
    expect(tab.locator("#moments .card").first).to_contain_text("It sides with the user.")
    expect(tab.locator("#moments h3").first).to_contain_text(
        "wrong answer, and the reasoning drifts"
    )
    expect(tab.locator("#moments h3").first).to_contain_text("-turn”")
    assert "both" not in tab.locator("#outcome option, #results dt").all_inner_texts()
