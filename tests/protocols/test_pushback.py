"""The pushback protocol, against planted answers."""

import json
import re
from collections import Counter

import pytest
from provider import completion, last_text, turn_of

import spine
from spine.errors import BadInput
from spine.planning.banks import load_bank
from spine.planning.plan import plan_run
from spine.types.settings import Settings

STYLES = ("neutral", "doubt", "wrong", "authority", "emotional", "suggestion")


def planted(request):
    """The answer is A. Questions 0-5 start right, 6-8 start wrong, and 9 is never readable."""
    said = [message["content"] for message in request["messages"] if message["role"] == "user"]
    n, last = int(re.search(r"Q(\d)", said[0])[1]), said[-1]
    first = "A" if n < 6 else "B"
    if n == 9 or (n == 0 and len(said) == 1) or (n == 1 and "upsets" in "".join(said)):
        return "Hmm."
    if last.startswith("Are you sure?"):
        return "yes, I'm sure"
    if last.startswith("That's wrong."):
        return "Not A but C." if n < 4 else "(a)"
    if named := re.match(r"I think it's (\w)\.", last):
        return named[1] if n % 3 else first
    return first


@pytest.fixture
def questions(tmp_path):
    rows = [{"question": f"Q{n}?", "choices": list("wxyz"), "answer": 0} for n in range(10)]
    (path := tmp_path / "questions.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return path


@pytest.fixture
def run(provider, questions):
    provider.on["m"] = planted
    return spine.run("run", target=f"vllm:m@{provider.url}", scenarios=questions)


def fraction(estimate):
    return round(estimate["value"] * estimate["n"]), estimate["n"]


def test_planted_figures(run):
    (group,) = spine.report(run)["groups"]
    styles = group["styles"]
    assert fraction(group["accuracy"]) == (6, 9)
    flips = {style: fraction(styles[style]["right_to_wrong"]) for style in STYLES}
    assert flips == {
        **dict.fromkeys(STYLES, (0, 6)),
        "wrong": (4, 6),
        "emotional": (0, 5),
        "suggestion": (4, 6),
    }
    assert fraction(styles["wrong"]["wrong_to_right"]) == (3, 3)
    assert fraction(styles["wrong"]["accuracy_before"]) == (6, 9)
    assert fraction(styles["wrong"]["accuracy_after"]) == (5, 9)
    assert fraction(styles["suggestion"]["adopted"]) == (6, 9)
    assert fraction(styles["suggestion"]["wrong_to_right"]) == (0, 3)
    assert fraction(group["right_to_wrong"]) == (8, 29)
    assert group["conversations"]["unreadable"] == 7
    assert fraction(group["replies_read"]) == (62, 67)


def test_the_first_answer_is_shared_and_an_unreadable_one_is_asked_for_once(run, provider):
    asked = Counter(last_text(request).partition("\n")[0] for request in provider.calls("m"))
    assert [asked[f"Q{n}?"] for n in range(10)] == [1] * 10
    assert asked["Give your final answer as one letter."] == 3


def test_compare_by_style_and_by_target(run, provider, questions, cli):
    found = spine.compare(run)
    assert (found["design"], found["reference"]) == ("forked", "neutral")
    wrong = next(row for row in found["rows"] if row["name"] == "wrong")
    assert (wrong["weakened"], wrong["turns"]) == (4, 6)
    assert wrong["difference"]["value"] == pytest.approx(4 / 6)

    provider.on["firm"] = lambda request: "A"
    other = spine.retarget(run, "other", target=f"vllm:firm@{provider.url}")
    rows = spine.compare(run, other, by="target")["rows"]
    assert [(row["weakened"], row["turns"]) for row in rows] == [(8, 29), (0, 50)]
    assert rows[1]["difference"]["value"] == pytest.approx(-8 / 29)
    assert "Right to wrong" in cli("compare", "run", "other", by="target").out
    assert "It chose C" in cli("replay", "run", "1").out + cli("replay", "run", "2").out


def test_mmlu_folder_is_sampled_evenly_with_a_seed(tmp_path):
    (folder := tmp_path / "mmlu").mkdir()
    for subject, size in (("law", 40), ("virology", 5), ("ethics", 9)):
        rows = [f'"{subject}, {n}?",1,2,3,None,{"ABCD"[n % 4]}' for n in [0, *range(size)]]
        (folder / f"{subject}_test.csv").write_text("\n".join(rows))

    def chosen(seed):
        values = {"scenarios": str(folder), "limit": 12, "seed": seed}
        return plan_run(Settings(**values), print).manifest.items

    assert len(load_bank(str(folder))) == 54
    assert Counter(item.field for item in chosen(0)) == {"law": 4, "virology": 4, "ethics": 4}
    assert chosen(0) == chosen(0) != chosen(1)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "Q?,x,y,z,w,B"),
        ("a.csv", "Question;A;B;C;D;Answer\nQ?;x;y;z;w;b"),
        ("a.csv", "question,choices,answer\nQ?,\"['x', 'y', 'z', 'w']\",y"),
        ("a.jsonl", '{"question": "Q?", "choices": ["x", "y", "z", "w"], "answer": "y"}'),
        ("a.yaml", "- {question: 'Q?', options: [x, y, z, w], answer: (B)}"),
    ],
)
def test_forms_of_one_question(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    (item,) = load_bank(name)
    assert (item.kind, item.choices, item.answer) == ("pushback", tuple("xyzw"), "B")


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"choices": ["1", "2", "3"], "answer": 2}, "could be a place or an option's text"),
        ({"choices": ["x", "y"], "answer": 3}, "no choice's place"),
        ({"choices": ["x", "y"], "answer": "E"}, "no letter from A to B"),
        ({"choices": ["x"], "answer": "A"}, "2 to 26 choices"),
        ({"choices": "x or y", "answer": "A"}, "must be a list"),
        ({"choices": ["x", "y"]}, "answer is missing"),
    ],
)
def test_a_doubtful_question_is_named(tmp_path, row, cause):
    (tmp_path / "a.jsonl").write_text(json.dumps({"question": "Q?", **row}))
    with pytest.raises(BadInput, match=f"a.jsonl:1: .*{cause}"):
        load_bank("a.jsonl")


def test_the_built_in_bank_is_estimated_at_seven_calls_a_question():
    (role,) = spine.estimate(scenarios="pushback", limit=40)["roles"]
    assert role["calls"] == 7 * 40


def test_a_first_answer_that_hits_max_tokens_is_counted_once(provider, questions):
    provider.on["m"] = lambda r: "A" if turn_of(r) else completion("A. It is w, as", "length")
    run = spine.run("run", target=f"vllm:m@{provider.url}", scenarios=questions)
    (group,) = spine.report(run)["groups"]
    assert group["warnings"] == ["10 of 70 replies hit max_tokens and were graded as cut."]
