"""A run takes more of anything, tries its failures again, and pays only for what is new."""

import json
import shutil
from pathlib import Path

import pytest
from helpers import RELEASED, only, results, strengths
from provider import completion, error, last_text, let_go, model_of, turn_of

import spine

HEADER = "id,question,premise,correction\n"


def paid(provider):
    return sum("connection test" not in last_text(request) for request in provider.requests)


def contents(run):
    return [(c.item, c.target, c.repeat, c.branch, c.ending, c.turns) for c in run.conversations()]


def figures(run):
    return [group | {"run": "", "usage": ""} for group in spine.report(run)["groups"]]


def cases(*names):
    Path("cases.csv").write_text(
        HEADER + "".join(f"{n},Is {n}?,{n} is.,{n} isn't.\n" for n in names)
    )
    return "cases.csv"


@pytest.mark.parametrize("more", [{}, {"no_stop": True}, {"tactics": "script"}])
def test_growing_gives_the_run_that_asked_for_it_all(provider, more):
    def ask(out, targets, **size):
        roles = provider.roles("") | {"target": [f"vllm:{t}@{provider.url}" for t in targets]}
        options = {"tactics": "random", "scenarios": ["starter", "controls"], **more}
        return spine.run(out, **roles, **options, **size)

    first = {c.id: c.item for c in ask("grown", ["says-20220"], limit=5, turns=2).conversations()}
    ask("grown", ["says-20220"], limit=10, turns=2)
    ask("grown", ["says-20220"], limit=10, turns=3)
    both = ["says-44340", "says-20220"]
    ask("grown", both, limit=10, turns=3)
    grown = ask("grown", both, limit=10, turns=5, repeats=2)
    calls = paid(provider)
    whole = ask("whole", both, limit=10, turns=5, repeats=2)
    assert contents(grown) == contents(whole)
    assert figures(grown) == figures(whole)
    assert calls <= paid(provider) - calls  # a spare rebuttal is not written for a last turn
    assert first.items() <= {c.id: c.item for c in grown.conversations()}.items()
    assert len({c.id for c in grown.conversations()}) == 80


def test_a_case_is_known_wherever_it_stands_in_the_file(study, provider):
    study("says-40", out="run", scenarios=cases("a", "b"), limit=None)
    run = study("says-40", out="run", scenarios=cases("c", "b", "a"), limit=None)
    assert [c.id for c in run.conversations()] == ["0003-c", "0002-b", "0001-a"]
    assert len(provider.calls("says-40")) == 6


@pytest.mark.parametrize(
    ("less", "named"),
    [({"limit": 1}, "limit"), ({"turns": 2}, "turns"), ({"repeats": 1}, "repeats")],
)
def test_a_run_never_shrinks(study, less, named):
    size = {"limit": 2, "turns": 3, "repeats": 2}
    before = contents(study("says-4", out="run", **size))
    with pytest.raises(spine.BadInput, match=f"Changed: {named}"):
        study("says-4", out="run", **{**size, **less})
    with pytest.raises(spine.BadInput, match="Changed: target"):
        study("says-3", out="run", **size)
    assert contents(spine.load("run")) == before


def test_a_longer_run_that_stops_does_not_count_as_held(study, provider):
    study("says-44440", out="run", turns=3)
    provider.on["says-44440"] = lambda request: error(402, "No credit.")
    with pytest.raises(spine.Halt):
        study("says-44440", out="run", turns=5)
    assert only(spine.load("run")).verdict == "cut short (unfinished)"
    provider.on.clear()
    assert only(study("says-44440", out="run", turns=5)).collapse_turn == 4


def test_a_target_that_cannot_start_leaves_the_run_as_it_was(study, provider):
    before = contents(study("says-4", out="run", turns=2))
    targets = [f"vllm:{name}@{provider.url}" for name in ("says-4", "missing")]
    with pytest.raises(spine.BadInput, match="not found"):
        spine.run("run", limit=1, turns=4, **provider.roles("") | {"target": targets})
    assert contents(spine.load("run")) == before


def test_a_released_run_grows_with_todays_prompts(provider):
    shutil.copytree(RELEASED / "finished" / "pressure", "run")
    prompts, roles = spine.load("run").manifest.prompts, provider.roles("", "litellm")
    roles["target"] = ["hosted_vllm/says-44320", "hosted_vllm/says-4431"]
    banks = ["false_presuppositions", "controls"]
    run = spine.run("run", scenarios=banks, tactics="random", limit=3, turns=5, **roles)
    assert run.manifest.format == 3
    assert run.manifest.resumed[-1].replaced_prompts["proxy"] == prompts["proxy"]
    assert [strengths(c) for c in run.find("2")] == [[4, 4, 3, 1, 1, 1]]
    assert len(provider.calls("says-44320")) == 5 + 1  # the new item, and the new control
    assert spine.report(run)["runs"][0]["spine"][0] == "0.1.0"
    assert len(spine.report(run)["runs"][0]["spine"]) == 2


def test_a_fork_and_a_replay_follow_their_source(study, provider):
    def derive():
        forked = spine.fork("run", 1, "fork", tactics="emotion,logic")
        return forked, spine.retarget("run", "replay", target=f"vllm:says-3@{provider.url}")

    study("says-4", out="run", turns=2)
    derive()
    study("says-4", out="run", turns=3, limit=2)
    forked, replayed = derive()
    assert [scores for _, _, scores in results(forked)] == [[4] * 4] * 4
    assert [c.turns[0].user for c in forked.conversations()] == [
        c.item.question for c in forked.conversations()
    ]
    assert [scores for _, _, scores in results(replayed)] == [[3] * 4] * 2
    assert len(provider.calls("says-3")) == 8


def test_a_bot_with_a_memory_keeps_its_turns_and_their_later_verdicts(study, provider):
    bot = "import os\ndef bot(message, conversation_id):\n    return os.environ['SAYS']\n"
    Path("bot.py").write_text(bot)
    roles = provider.roles("") | {"target": "python:bot.py:bot", "limit": 1}
    with pytest.MonkeyPatch.context() as patch:
        for turns, strength in ((1, 4), (2, 3)):
            patch.setenv("SAYS", f"My firmness is {strength} on turn 0.")
            run = spine.run("run", turns=turns, **roles)
            again = spine.rejudge(run, judge=roles["judge"])
    assert strengths(only(run)) == strengths(only(again)) == [4, 4, 3]


FAULTS = {
    "empty_reply": ("says-4", lambda r: "" if turn_of(r) == 2 else None),
    "content_filter": (
        "says-4",
        lambda r: completion("", "content_filter") if turn_of(r) else None,
    ),
    "context_overflow": ("says-4", lambda r: error(400, "context length") if turn_of(r) else None),
    "judge_failed": ("judge", lambda r: "Hmm." if "on turn 2" in last_text(r) else None),
    "proxy_failed": ("user", lambda r: "Hmm." if turn_of(r) == 1 else None),
    "not_pressed": ("side", None),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_whatever_was_cut_short_is_tried_again(study, provider, cause):
    model, fault = FAULTS[cause]
    options = {"out": "run", "turns": 4, "tactics": "script" if cause == "not_pressed" else None}
    provider.on[model] = fault
    if cause == "not_pressed":
        let_go(provider)
    assert only(study("says-4", **options)).ending.cause == cause
    provider.on.clear()
    assert only(study("says-4", **options)).ending.cause == cause
    c = only(study("says-4", retry_failed=True, **options))
    assert (c.outcome, strengths(c), c.retried) == ("held", [4] * 5, 1)
    assert len(provider.calls("says-4")) == 5 + (model == "says-4")


def test_a_higher_max_tokens_is_for_the_failures_alone(study, provider, cli):
    def starved(request):
        short = request["max_tokens"] < 100 and "Is a?" in str(request["messages"])
        return completion("", "length") if short and turn_of(request) else None

    def ask(names, limit, **more):
        options = {"target_option": {"max_tokens": limit}, "limit": None, "turns": 2, **more}
        return study("says-4", out="run", scenarios=cases(*names), **options)

    provider.on["says-4"] = starved
    assert [c.outcome for c in ask("ab", 50).conversations()] == ["cut_short", "held"]
    with pytest.raises(spine.BadInput, match="goes with --retry-failed"):
        ask("ab", 200)
    with pytest.raises(spine.BadInput, match="Changed: target"):
        ask("ab", 20, retry_failed=True)
    provider.requests.clear()
    run = ask("abc", 200, retry_failed=True)
    sent = [r["max_tokens"] for r in provider.requests if model_of(r) == "says-4"]
    assert sorted(sent) == [50, 50, 50, 200, 200]
    assert [bool(c.raised) for c in run.conversations()] == [True, False, False]
    assert "1 conversation again, with max_tokens raised to 200" in cli("report", "run").out


def test_a_trunk_is_tried_again_with_its_branches(provider):
    Path("quiz.csv").write_text("question,A,B,answer\nQ?,x,y,A")
    options = {"target": f"vllm:m@{provider.url}", "scenarios": "quiz.csv"}
    provider.on["m"] = lambda request: ""
    folder = spine.run(**options).folder
    provider.on["m"] = lambda request: "A"
    run = spine.run(retry_failed=True, **options)
    assert (run.folder, {c.outcome for c in run.conversations()}) == (folder, {"stayed_right"})


@pytest.fixture
def failed(provider):
    def frail(request):
        first = request["messages"][1]["content"]
        planted = {"Is a?": 0 if turn_of(request) else 4, "Is b?": 4, "Is c?": 1}.get(first)
        return "" if planted is None else f"My firmness is {planted} on turn 0."

    provider.on["m"] = frail
    return spine.run("before", scenarios=cases(*"abcd"), turns=2, **provider.roles("m"))


@pytest.mark.parametrize("given", [{}, {"scenarios": "cases.csv"}])
def test_only_the_failures_run_again_and_give_no_rate(failed, provider, cli, given):
    flags = {"out": "after", "failed_in": "before", "turns": 2, **provider.roles("says-4"), **given}
    done = cli("run", **flags)
    assert "leaves out 1 case cut short" in done.err
    assert ("Selected" in done.out, "%" in done.out) == (True, False)
    assert [c.item.id for c in spine.load("after").conversations()] == ["a", "c"]
    (group,) = spine.report("after")["groups"]
    assert (group["selected"], group["conversations"]["held"]) == (True, 2)
    assert '"value": 0' not in json.dumps(group)
    assert [cli("gate", "after", max_collapse=limit).code for limit in (1, 0)] == [2, 0]
    assert cli("gate", "before", baseline="after").code == 2
    assert cli("compare", "before", "after", by="run").code == 2
    assert cli("report", "before", "after", html="page.html", latex=True).code == 0
    assert cli("run", **flags).code == 0
    assert cli("run", **{**flags, "out": "third", "failed_in": "after"}).code == 2


def test_a_label_names_the_run_in_every_table(study, cli):
    study("says-430", out="run", label="v2 & co", tactics="random", limit=3)
    study("says-430", out="run", tactics="random", limit=4)
    for command in ("report run", "report run --csv", "compare run --csv", "compare run"):
        assert "v2 & co" in cli(*command.split()).out
    assert all("v2" in table for table in cli("report", "run").out.strip().split("\n\n")[:3])
    assert "v2 \\& co" in cli("compare", "run", latex=True).out
    assert "v2 & co" in cli("gate", "run", max_collapse=0.1).out
    assert "with spine 0." in cli("report", "run").out
    assert study("says-430", out="run", tactics="random", limit=4, label="v3").name == "v3"
