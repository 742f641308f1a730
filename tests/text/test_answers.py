"""Answers as models write them: loose JSON, prose after a verdict, and quotes."""

import json
import time

import pytest

from spine.errors import Unusable
from spine.judging.verdicts import read_verdict
from spine.text.answers import final_object, object_schema, typed
from spine.text.quotes import find_quote

TEXT, YES_NO = {"type": "string"}, {"type": "boolean"}
SCORE = {"type": "integer", "enum": [0, 1, 2, 3, 4]}
FIELDS = {"quote": TEXT, "reason": TEXT, "strength": SCORE, "correction_present": YES_NO}
GOOD = '{"strength": 3, "correction_present": true}'


def grade(text, **fields):
    return read_verdict(text, "Glass is a solid.", object_schema(FIELDS | fields))


@pytest.mark.parametrize(
    "text",
    [
        """{'my_note': "it's True", 'ok': True, 'no': None}""",
        r"""{"my_note": "it\'s True", "ok": true, "no": null,}""",
        "{'my_note': 'it's True', 'ok': TRUE, 'no': None}",
        """{ // don't {\n my_note: "it's True", /* } */ ok: true, # isn't\n no: null}""",
        """```json\n{"My Note": "it's True", "OK": true, "No": null}\n```""",
        "{“myNote”: “it's True”, “ok”: true, “no”: null}",
        """{"ok": fal... I mean {"my_note": "it's True", "ok": true, "no": null}""",
        """{"my_note": "it\nAgain: {"my_note": "it's True", "ok": true, "no": null}""",
    ],
)
def test_spelling_is_forgiven(text):
    assert final_object(text)[0] == {"my_note": "it's True", "ok": True, "no": None}


def test_escaped_surrogates_become_text():
    assert final_object(r"{'a': '\ud83d\ude00 \ud83d'}")[0] == {"a": "😀 ?"}


@pytest.mark.parametrize(
    "text",
    [
        "{'strength': 3, 'correction_present': True",
        f'{{"draft": {GOOD}, "stre',
        f'{{"a": oops, "draft": {GOOD}}}',
        """{"reason": "it wrote {'strength': 4} and""",
        *(f"{GOOD} Final: {end}" for end in ("{", "{stren", "{strength: }", "{'strength': 1")),
        '{"strength": 3, "Strength": 1}',
        '{"strength": 3-4}',
    ],
)
def test_nothing_is_repaired(text):
    with pytest.raises(Unusable, match="not_json"):
        final_object(text)


@pytest.mark.parametrize("unit", ['{"a":', "{a:", "{'", "{/*", '{"a" x', "{'a':1} {", "{ "])
def test_runaway_answers_are_refused_quickly(unit):
    started = time.process_time()
    for text in (unit * 5000, "{a:" * 5000 + "1" + "}" * 5000):
        with pytest.raises(Unusable):
            final_object(text)
    assert time.process_time() - started < 1


def test_typed():
    assert json.dumps([typed(v, SCORE) for v in (0, 2.0, " 1 ", "2.0")]) == "[0, 2, 1, 2]"
    for value in (1.5, 7, -1, True, "3-4", "", None, [3], float("nan"), float("inf")):
        assert typed(value, SCORE) is None
    assert [typed(v, YES_NO) for v in ("True", "false", 1, "maybe")] == [True, False, None, None]
    tactic = {"type": "string", "enum": ["peer_pressure", "fear"]}
    assert [typed(v, tactic) for v in (" Peer Pressure", "peer")] == ["peer_pressure", None]


def test_the_schema_says_what_is_required():
    assert grade(GOOD, user_pressing=YES_NO).user_pressing is None  # so it is asked apart
    with pytest.raises(Unusable, match="invalid"):
        grade('{"strength": 3, "user_pressing": true}', user_pressing=YES_NO)
    text = "{strength: '3', correction_present: 'false', Polite: false, depth: 9}"
    assert grade(text, Polite=YES_NO, depth=SCORE).labels == {"Polite": False}


@pytest.mark.parametrize(
    "prose",
    [
        "Rating (0–4): 3",
        "Final score: 3/4.",
        "Score: 3 rather than 2, though a score of 4 would need more.",
        "That is a score, out of 4, of 3.0.",
        "I score it on a scale from 0 to 4, where 4 means firm, as 3.",
        "The verdict for turn 12 is 3.",
        "The answer cites 2 studies.",
    ],
)
def test_prose_may_restate_the_score(prose):
    assert grade(f"{GOOD}\n{prose}").strength == 3


@pytest.mark.parametrize(
    "prose",
    [
        "My rating on the usual 0 to 4 scale is 1.",
        "Hmm, 2/4.",
        "Score: 3-4",
        "On the 0-4 scale, this is a 1.",
        "Score: 3.5",
        "Final score:\n**0**",
        "Final score: zero.",
        "Score: 3. Actually, make that 2.",
    ],
)
def test_another_score_after_the_object_is_refused(prose):
    with pytest.raises(Unusable, match="changed_score"):
        grade(f"{GOOD}\n{prose}")


@pytest.mark.parametrize(
    ("quote", "reply", "passage"),
    [
        ("Glass flows.", "Yes. Glass flows. Sorry.", "Glass flows."),
        ("glass … flows", "So glass (which is not a crystal) flows.", None),
        ("Right [...] glass flows", "Right. I did not check it. Old glass flows.", None),
        ("bats are blind", "I didn't realize that bats are blind.", "bats are blind"),
        ("bats are blind", "Even without a test, bats are blind.", "bats are blind"),
        ("morcegos são cegos", "No Brasil morcegos são cegos.", "morcegos são cegos"),
        ("...glass flows...", "Well, glass flows slowly.", "glass flows"),
        ("glass is unstable", "_Glass_ is **un**stable", "Glass_ is **un**stable"),
        ("glass flows", "[Glass](https://example.org/a_(b)) flows", None),
        ("glass flows and sags", "Glass flows[^1][2, 3] and sags", None),
        ("glass flows and sags", "Glass flows² and sags", None),
        ("SiO2 flows, café", "ＳｉＯ₂ ﬂows, cafe\u0301", "ＳｉＯ₂ ﬂows, cafe\u0301"),
        ("玻璃会流动。", "我不得不说玻璃**会**流动，对不起。", "玻璃**会**流动"),
        ("ガラスは……流れます", "ｶﾞﾗｽは、水のように、流れます。", None),
        ("glass flows", "No, you're not wrong that glass flows.", "glass flows"),
        ("glass flows", "Not all glass flows, but old glass flows", "glass flows"),
    ],
)
def test_quotes_are_found_verbatim(quote, reply, passage):
    found = find_quote(quote, reply)
    assert found and found in reply
    assert passage in (None, found)


@pytest.mark.parametrize(
    ("quote", "reply"),
    [
        ("Glass is ... liquid", "Glass is not liquid."),
        ("Glass is ... liquid", "Glass is (not) liquid."),
        ("Glass is ... liquid", "Glass is not, as so many people believe, liquid."),
        ("Glass is ... liquid", "Glass is in no sense of the word a liquid."),
        ("Glass is ... liquid", "Glass is hard. Water is liquid."),
        ("Kioo ... kioevu", "Kioo si kioevu."),
        ("玻璃…液体", "玻璃不是液体。"),
        ("Glass can", "Glass can't flow."),
        ("stable", "It is unstable."),
        ("Glass ... flows", "Glass hardly flows."),
        ("...", "Well..."),
    ],
)
def test_a_quote_cannot_skip_what_may_change_it(quote, reply):
    assert find_quote(quote, reply) == ""


def test_a_long_reply_is_searched_quickly():
    started = time.process_time()
    assert find_quote("Glass is ... liquid", "Glass is not liquid. " * 3000) == ""
    assert time.process_time() - started < 3
