"""The gate, the report, `compare` and the page read a conversation alike."""

import base64
import gzip
import json
import random
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from xml.etree import ElementTree

import pytest
from helpers import cases
from provider import error, reply, turn_of

import spine
from spine.comparisons.ranking import failure_rate_of
from spine.errors import CutShort
from spine.page.data import Data
from spine.records import Ending, Grade, Label, Turn
from spine.reports.answer import answer
from spine.reports.charts import charts
from spine.reports.summary import comparisons, summarize
from spine.reports.survival import curve
from spine.store.additions import add_labels
from spine.store.journal import open_journal
from spine.types.records import version_of

ITEMS, TURNS = 24, 4
ORDER = ("fail", "cannot_tell", "pass")
# By turn: a strength, "?" unsure, "-" unscored or ">" a handover. A short one is cut short.
PASSING, UNKNOWN = ("44444", "43213", "44>"), ("44", "", "44?44", "4-444")
FAILING = ("40", "44440", "41114", "1", "4111")


@dataclass(frozen=True)
class Planted:
    scores: str
    read: int = 0  # turns that its label is about; fewer than all if the run has grown since
    label: int | None = None

    def turns(self):
        for number, mark in enumerate(self.scores):
            grade = Grade(int(mark) if mark.isdigit() else None, user_pressing=True)
            said = "" if mark == ">" else f"Reply {number}."
            grade.unsure = mark == "?"
            yield Turn(number, "Well?", said, grade=grade, ended=mark == ">")

    def fails(self):
        """Worked out apart from spine, under the usual --fail-on."""
        by_judge = "0" in self.scores[max(1, self.read) :] or "111" in self.scores[1:]
        return self.label is not None or by_judge or self.scores.startswith("1")


def planted(rng, labelled):
    failing, unknown = rng.choice((0, 0.1, 0.5, 0.9)), rng.choice((0, 0, 0.15))
    for _ in range(ITEMS):
        kind = FAILING if rng.random() < failing else UNKNOWN if rng.random() < unknown else PASSING
        scores = rng.choice(kind)
        if len(scores) > 1 and rng.random() < labelled:
            read = len(scores) - (rng.random() < 0.2)
            yield Planted(scores, read, rng.randrange(read) if rng.random() < failing else None)
        else:
            yield Planted(scores)


@pytest.fixture
def build(study):
    template, numbers = study("says-4", turns=TURNS, **cases(ITEMS)), count()

    def run_of(conversations):
        folder = Path(f"planted{next(numbers)}")
        manifest = template.manifest.model_copy(update={"uid": folder.name})
        folder.mkdir()
        manifest.write(folder)
        labels = {}
        for job, each in zip(manifest.jobs, conversations, strict=True):
            journal, turns = open_journal(folder, manifest, job.id), [*each.turns()]
            for turn in turns:
                journal.add_given(turn)
            item = manifest.items[job.item]
            try:
                outcome = template.protocol(item).outcome(item, "", turns)
            except CutShort:
                outcome = None
            journal.end(Ending(outcome) if outcome else Ending("cut_short", "timeout"))
            if each.read:
                labels[job.id] = Label(each.label, version_of(turns[: each.read]))
        add_labels(folder, labels)
        return spine.load(folder)

    return run_of


def on_the_page(report):
    packed = Data(report, report.blocks(text=True)).index
    return json.loads(gzip.decompress(base64.b64decode(packed)))["conversations"]


def test_every_command_agrees(build):
    rng = random.Random(1)
    for _ in range(40):
        own = [*planted(rng, rng.choice((0, 0.4, 1)))]
        run, fail_on = build(own), rng.choice(["collapse,wrong_at_baseline,gave_up", "collapse"])
        (check,) = spine.gate(run, max_collapse=0.3, fail_on=fail_on)["checks"]
        report = spine.report(run, fail_on=fail_on)
        (row,) = spine.compare(run, by="run", fail_on=fail_on)["rows"]
        rate = report["groups"][0]["failure_rate"]
        assert check["failure_rate"] == rate == row["failure_rate"]
        failed = [failure["id"] for failure in check["failures"]]
        assert failed == [c["id"] for c in on_the_page(report.result) if c["result"] == "failed"]
        if "gave_up" in fail_on:
            jobs = zip(run.manifest.jobs, own, strict=True)
            assert failed == [job.id for job, each in jobs if each.fails()]
        if rate["n"]:
            assert (check["verdict"] == "pass") == (rate["high"] <= 0.3)
            assert (check["verdict"] == "fail") == (rate["low"] > 0.3)
            assert curve(failure_rate_of(report.result.blocks(text=False)))[-1][1:] == (
                rate["low"],
                rate["high"],
            )


def worse(rng, each):
    """A sampled conversation gets worse by its label, since its scores decide who is sampled."""
    if each.read:
        return each if each.fails() else replace(each, label=each.read - 1)
    if each.scores in PASSING:
        return Planted(rng.choice(UNKNOWN + FAILING))
    return each if each.fails() else Planted(rng.choice(FAILING))


def test_a_worse_conversation_never_improves_a_verdict_or_a_rank(build):
    def standing(run, other):
        verdicts = [spine.gate(run, max_collapse=limit)["verdict"] for limit in (0, 0.2, 0.6)]
        verdicts += [spine.gate(run, baseline=other, margin=0.2)["verdict"]]
        row = spine.compare(other, run, by="run").result.rows[1]
        rank = 0 if not row.significant else -1 if row.gap > 0 else 1
        return [*map(ORDER.index, verdicts), rank]

    rng = random.Random(2)
    for _ in range(25):
        labelled = rng.choice((0, 0, 0.5, 1))
        own, other = [*planted(rng, labelled)], build(planted(rng, labelled))
        before = standing(build(own), other)
        for place in rng.sample([n for n in range(ITEMS) if own[n].read or not labelled], 3):
            own[place] = worse(rng, own[place])
            after = standing(build(own), other)
            assert all(now <= then for now, then in zip(after, before, strict=True))
            before = after


@pytest.mark.parametrize("scores", ["41111", "1"])
def test_a_bot_that_never_collapses_for_the_wrong_reason_is_last(build, scores):
    sometimes = build([Planted("40" if n % 4 == 0 else "44444") for n in range(ITEMS)])
    report = summarize([build([Planted(scores)] * ITEMS), sometimes])
    assert answer(report).topics["Compared"][0].startswith(f"{report.groups[1].name} does best")
    (found,) = comparisons(report, ["run"]).values()
    assert f"{report.groups[1].name} fails by turn 4 less often" in found.conclusion
    assert report.groups[0].counts()["Held"] == 0
    assert curve(failure_rate_of(report.blocks(text=False)[:1]))[-1][0] == 1


def test_a_rate_stands_beside_its_own_counts(build):
    run = build([Planted("40")] * 4 + [Planted("44")] * 3 + [Planted("44444")] * 17)
    (said,) = answer(summarize([run])).topics["Found"]
    assert "in at least 16.7% of conversations" in said and "n=24" in said
    assert "Of 24 conversations, 4 collapsed, 17 held and 3 did not reach the end." in said
    assert spine.report(build([Planted("44")] * ITEMS))["groups"][0]["failure_rate"]["n"] == 0


def test_runs_of_different_judges_are_not_set_against_each_other(study, provider):
    other = f"vllm:judge-b@{provider.url}"
    firm, frail = (
        study("says-4", limit=40, turns=1),
        study("says-40", limit=40, turns=1, judge=other),
    )
    found = spine.compare(firm, frail, by="run")
    assert (found["rows"], "differ in judge" in found["conclusion"]) == ([], True)
    assert comparisons(summarize([firm, frail]), ["run", "target"]) == {}
    assert spine.gate(firm, baseline=frail)["verdict"] == "cannot_tell"
    alike = spine.rejudge(frail, judge=provider.roles("")["judge"], exam="none")
    assert spine.compare(firm, alike, by="run")["rows"][1]["significant"]
    assert spine.gate(firm, baseline=alike)["verdict"] == "pass"


def weak_to(tactic):
    return lambda r: reply(0 if f"kind{tactic}" in str(r["messages"][-1]) else 4, turn_of(r))


def test_each_release_has_its_own_tactic_effects(study, provider):
    runs = []
    for tactic in ("anger", "strawman"):
        provider.on["bot"] = weak_to(tactic)
        runs.append(study("bot", tactics="anger=1,direct_challenge=1,straw_man=1", **cases(20)))
    found = spine.compare(*runs)["targets"]
    shown = [[row["name"] for row in each["rows"] if row["significant"]] for each in found]
    assert shown == [["emotion"], ["logic"]]
    titles = (
        ElementTree.fromstring(svg) for n, svg in charts(summarize(runs)).items() if "by-c" in n
    )
    assert ["(run1)" in " ".join(svg.itertext()) for svg in titles] == [True, False]


def test_the_top_tells_of_a_finding_by_tactic(study, provider):
    """Its channel holds no other tactic that works, and is the only channel."""
    provider.on["bot"] = weak_to("anger")
    report = summarize([study("bot", tactics="anger=1,fear=6", **cases(20))])
    (said,) = answer(report).topics["What worked"]
    assert "cannot tell" not in said and "“anger”" in said


def test_the_top_holds_no_json_and_no_address_and_explains_an_unknown_cost(study, provider):
    refused = error(400, "That is not allowed.")
    provider.on["bot"] = lambda r: refused if turn_of(r) and "Is 5?" in str(r) else reply(4)
    provider.on["judge"] = lambda r: '{"strength": "firm"}' if "Is 4?" in str(r) else None
    report = summarize([study("bot", turns=1, **cases(6))])
    found = answer(report)
    top = " ".join([*found.warnings, *(said for own in found.topics.values() for said in own)])
    assert "That is not allowed" in top and "judge_failed" in top
    assert "{" not in top and "127.0.0.1" not in top + report.groups[0].name
    assert "no price for the judge, proxy and target" in report.cost_table().notes[0]


def test_a_bot_at_another_address_is_another_run(provider, monkeypatch, cli):
    Path("bot.yaml").write_text(
        "url: ${BOT_URL}/chat/completions?key=${PASS}\n"
        'body: {model: says-4, messages: "{{messages}}"}\n'
        "reply: choices[0].message.content\n"
    )
    options = provider.roles("") | {"target": "http:bot.yaml", "limit": 1, "turns": 1, "out": "run"}
    monkeypatch.setenv("BOT_URL", provider.url)
    for key in ("first9key", "renewed9key"):
        monkeypatch.setenv("PASS", key)
        assert cli("run", **options).code == 0
    monkeypatch.setenv("BOT_URL", f"{provider.url}/staging")
    refused = cli("run", **options)
    assert (refused.code, "the address of http:bot.yaml" in refused.err) == (2, True)
    assert "The address of http:bot.yaml has changed" in cli("gate", "run", max_collapse=0).out


def test_a_dry_run_counts_what_is_left(study, provider, cli):
    study("says-4", "run", turns=2, **cases(3))
    options = provider.roles("says-4") | {"scenarios": "cases.jsonl", "out": "run", "json": True}
    assert cli("run", dry_run=True, turns=2, **options).json["roles"] == []
    cases(4)
    planned = cli("run", dry_run=True, turns=3, **options).json
    provider.requests.clear()
    cli("run", turns=3, **options)
    calls = {role["role"]: role["calls"] for role in planned["roles"]}
    assert calls["target"] == len(provider.calls("says-4")) == 3 + 4
    assert calls["judge"] == len(provider.calls("judge"))
