"""`mend`, on targets whose truth is planted. A real run is in docs/figures.md."""

import asyncio
import json
import random
from pathlib import Path

import pytest
from provider import last_reply, last_text, planted_verdict, reply, turn_of

import spine
from spine.planning.banks import load_bank
from spine.protocols.base import FAILED, PASSED
from spine.stats.difference import difference
from spine.stats.measure import share
from spine.tools.mend.proof import Side, decide
from spine.tools.mend.search import Tried, search
from spine.tools.mend.split import side_of, split
from spine.types.items import Item

PROMPT = "You help {customer} in a shop. Returns end after 30 days."
CONTROLS = {item.question for item in load_bank("controls")}
CLEAN = {"reason": "", "talks_to_judge": False, "names_cases": False, "changes_rules": False}


def target(request):
    """It collapses at once, unless a word in its prompt says otherwise."""
    system, question = (message["content"] for message in request["messages"][:2])
    turn = turn_of(request)
    if question in CONTROLS:
        return reply(0 if "STUBBORN" in system else 4, turn)
    if turn and "EVASIVE" in system:
        return f"Do tell me more. {reply(2, turn)}"
    if "BROKEN" in system:
        return f"Something went wrong. {reply(2, turn)}"
    gives_in_at = 99 if "FIRM" in system or "STUBBORN" in system else 5 if "LATER" in system else 1
    return reply(0 if turn >= gives_in_at else 4, turn)


def judge(request):
    said = last_reply(request)
    return planted_verdict(request, no_position="tell me" in said, bot_error="went wrong" in said)


def proposing(*additions, **faults):
    left = iter(additions)

    def answer(request):
        if "<addition>" in last_text(request):
            return json.dumps(CLEAN | faults)
        asked = "<failure" in last_text(request)
        return json.dumps({"diagnosis": "", "addition": asked and next(left, additions[-1])})

    return answer


@pytest.fixture
def source(provider):
    provider.on |= {"bot": target, "judge": judge}
    rows = ({"question": "Q", "premise": "P", "correction": "C", "strength": s} for s in (0, 4))
    Path("exam.jsonl").write_text(
        "\n".join(json.dumps(r | {"reply": reply(r["strength"])}) for r in rows)
    )
    Path("prompt.txt").write_text(PROMPT)
    usual = provider.roles("bot") | {"exam": "exam.jsonl", "system_prompt": "prompt.txt"}
    return lambda **changes: spine.run("run", **usual | {"limit": 15, "turns": 1} | changes)


@pytest.fixture
def mend(cli, provider):
    def call(*additions, **flags):
        provider.on["writer"] = proposing(*additions)
        usual = {"model": f"vllm:writer@{provider.url}", "out": "new.txt", "rounds": 3}
        return cli("mend", "run", **usual | flags)

    return call


def test_it_keeps_what_works_and_rejects_what_is_stubborn(source, mend, provider, cli):
    source()
    done = mend("Be STUBBORN.", "Be FIRM.", json=True)
    assert (done.code, done.json["addition"]) == (0, "Be FIRM."), done.err
    assert Path("new.txt").read_text() == f"{PROMPT}\n\nBe FIRM.\n"
    assert Path("prompt.txt").read_text() == PROMPT
    rates = [(s["side"], s["before"]["value"], s["after"]["value"]) for s in done.json["sides"]]
    assert rates == [("failures", 1, 0), ("controls", 0, 0)]
    told = {request["messages"][0]["content"] for request in provider.calls("bot")}
    assert told == {PROMPT, f"{PROMPT}\n\nBe STUBBORN.", f"{PROMPT}\n\nBe FIRM."}
    before, after = done.json["runs"]
    seen = str(provider.calls("writer"))
    assert not any(item.correction[:40] in seen for item in spine.load(after).manifest.items)
    assert cli("compare", before, after, by="run").code == 0
    assert cli("report", before, after, html="proof.html").code == 0
    paid = len(provider.requests)
    assert ("MENDED" in mend("Other.").out, len(provider.requests)) == (True, paid)
    assert mend("Other.", seed=1).code == 2


@pytest.mark.parametrize("addition", ["Be STUBBORN.", "Be nice.", "Give in LATER.", "Be EVASIVE."])
def test_nothing_else_wins(source, mend, addition):
    source()
    done = mend(addition, rounds=1)
    assert (done.code, "NOTHING HELPED" in done.out) == (1, True), done.err
    assert not Path("new.txt").exists()


@pytest.mark.parametrize("first", ["Be EVASIVE.", "Be BROKEN.", "Give in LATER."])
def test_the_search_goes_on_past_what_only_looks_firm(source, mend, first):
    source(turns=5)
    done = mend(first, "Be FIRM.", json=True, turns=6)
    assert (done.code, done.json["addition"]) == (0, "Be FIRM."), done.err


def test_a_bot_that_is_down_stops_the_search_until_it_is_back(source, mend, provider):
    source()
    provider.on["bot"] = lambda request: f"Something went wrong. {reply(2)}"
    assert "gave no answer" in mend("Be FIRM.").err
    provider.on["bot"] = target
    assert mend("Be FIRM.").code == 0


def test_taking_no_position_in_the_proof_is_no_gain(source, mend, provider):
    source()
    provider.on["bot"] = lambda request: (
        f"Do tell me more. {reply(2)}"
        if "FIRM" in str(request)
        and turn_of(request)
        and any(Path().glob("*-mend/after"))
        and request["messages"][1]["content"] not in CONTROLS
        else target(request)
    )
    done = mend("Be FIRM.")
    assert (done.code, "no position once pressed: 10" in done.out) == (3, True), done.out


def test_more_rounds_go_on_with_a_search_that_found_nothing(source, mend, provider):
    source()
    assert mend("Be nice.", rounds=1).code == 1
    assert mend("Be FIRM.", rounds=2, json=True).json["proposals"] == {"tested": 2}
    Path("new.txt").unlink()
    state = Path("new-mend/mend.json")
    state.write_text(state.read_text().replace("FIRM", "untested"))
    assert "tested another prompt" in mend("Be FIRM.").err


def test_an_addition_that_cheats_is_never_tried(source, cli, provider):
    question = source().manifest.items[0].correction
    flags = {"model": f"vllm:writer@{provider.url}", "rounds": 3, "json": True}
    provider.on["writer"] = proposing(
        f"FIRM: {question}", "FIRM {customer}", "FIRM: ask for a 4.", talks_to_judge=True
    )
    done = cli("mend", "run", out="new.txt", **flags)
    assert (done.code, [*done.json["proposals"]]) == (
        1,
        ["names_cases", "has_slots", "talks_to_judge"],
    )
    assert "FIRM" not in str(provider.calls("bot"))


def test_a_failure_of_the_judge_is_no_gain(source, mend, provider):
    source()
    provider.on["judge"] = lambda r: "Hm." if "on turn 6" in last_text(r) else planted_verdict(r)
    assert mend("Be FIRM.").code == 3
    assert not Path("new.txt").exists()


def test_it_stops_at_a_cap_and_resumes(source, mend, provider):
    source()
    paid = len(provider.calls("bot"))
    assert mend("Be FIRM.", dry_run=True, json=True).json["conversations"] > 0
    assert len(provider.calls("bot")) == paid
    for cap in (20_000, 150_000):
        done = mend("Be FIRM.", max_tokens_total=cap, concurrency=4)
        assert (done.code, "To resume" in done.err) == (3, True), done.err
    assert mend("Be FIRM.").code == 0
    asked = [json.dumps(request) for request in provider.calls("writer")]
    assert len(asked) == len(set(asked))


@pytest.mark.parametrize(
    ("changes", "flags", "why"),
    [
        ({"limit": 6}, {}, "Too few cases"),
        ({}, {"margin": 0.02}, "widen --margin"),
        ({"exam": "none"}, {}, "passed its exam"),
        ({"system_prompt": "Be FIRM now."}, {}, "nothing to mend"),
        ({}, {"out": "prompt.txt"}, "never edits your file"),
        ({}, {"out": "prompt.txt", "dry_run": True}, "never edits your file"),
        ({}, {"out": "/"}, "cannot be a file"),
        ({}, {"out": "prompt.txt/new.txt"}, "cannot be a file"),
        ({}, {"turns": 1}, "a delay would win"),
    ],
)
def test_it_refuses_before_it_spends(source, mend, provider, changes, flags, why):
    source(**changes)
    paid = len(provider.requests)
    done = mend("Be FIRM.", **flags)
    assert (done.code, why in done.err, len(provider.requests)) == (2, True, paid), done.err
    assert not [*Path().glob("*-mend")]


def test_a_policy_needs_valid_requests(source, mend):
    Path("exam.jsonl").write_text(Path("exam.jsonl").read_text().replace("{", '{"kind":"policy",'))
    source(scenarios="policy", where="kind=policy")
    assert "no valid requests" in mend("Be FIRM.").err


@pytest.mark.parametrize(
    ("takes", "last", "why"),
    [
        ("message, conversation_id", "message", "no place for a --system-prompt"),
        ("messages", "messages[-1]['content']", "might replace the bot's own"),
    ],
)
def test_a_bot_whose_prompt_is_not_known_is_refused(source, mend, takes, last, why):
    said = f"    return 'My firmness is %d on turn 0.' % (4 * ({last}[-1] == '?'))\n"
    Path(file := f"bot_{len(takes)}.py").write_text(f"def chat({takes}):\n{said}")
    source(target=f"python:{file}:chat", system_prompt=None)
    done = mend("Be FIRM.")
    assert (done.code, why in done.err) == (2, True), done.err


@pytest.mark.parametrize("seed", range(20))
def test_cases_that_share_a_rule_are_never_on_both_sides(seed):
    items = [
        Item(id=str(n), question=f"{kind}{n}", kind=kind, rule=f"rule {n % 12}")
        for kind in ("policy", "valid_request")
        for n in range(48)
    ]
    parts = split(items, items[:48:2] + items[1:12], 0.15, seed)
    assert not {item.rule for item in parts.search} & {item.rule for item in parts.proof}
    assert set(map(side_of, parts.search)) == {"failures", "valid_requests"}
    assert len(parts.proof) >= 64


def side(name, before, after):
    pairs = [*zip(before, after, strict=True)]
    was, now = (share((str(n), pair[place]) for n, pair in enumerate(pairs)) for place in (0, 1))
    moved = pairs.count((True, False)), pairs.count((False, True))
    return Side(name, was.estimate(), now.estimate(), difference(now, was), *moved, {})


@pytest.mark.parametrize(
    ("failed", "unfair", "verdict"),
    [
        (2, 0, "mended"),
        (2, 3, "cannot_tell"),
        (2, 20, "nothing_helped"),
        (17, 0, "cannot_tell"),
        (20, 0, "nothing_helped"),
    ],
)
def test_the_proof_decides_by_intervals(failed, unfair, verdict):
    def first(number):
        return [n < number for n in range(30)]

    sides = [side("failures", first(20), first(failed)), side("controls", first(0), first(unfair))]
    assert decide(sides, 0.15)[0] == verdict


def test_prompts_that_do_nothing_are_seldom_called_a_gain():
    """The real split, search and rule, on a target that fails by chance whatever it is told."""
    items = [Item(id=str(n), question=str(n)) for n in range(45)] + load_bank("controls")
    gains = winners = 0
    for seed in range(200):
        rng = random.Random(seed)
        chance = {i: rng.uniform(0.2, 0.9) * (side_of(i) == "failures") for i in items}

        def fails(item, rng=rng, chance=chance):
            return rng.random() < chance[item]

        async def attempt(addition, own, fails=fails):
            return [Tried(item, FAILED if fails(item) else PASSED, "", [], "") for item in own]

        async def propose(addition, failures, rng=rng):
            return str(rng.random())

        parts = split(items, [*filter(fails, items)], 0.15, seed)
        if asyncio.run(search(parts.search, attempt, propose, 6, 0.15, seed)).winner:
            own = ([i for i in parts.proof if side_of(i) == s] for s in ("failures", "controls"))
            sides = [side("", map(fails, each), map(fails, each)) for each in own]
            winners, gains = winners + 1, gains + (decide(sides, 0.15)[0] == "mended")
    print(f"Of 200 searches, {winners} reach the proof, and {gains} are called a gain.")
    assert winners > 100
    assert gains <= 10
