"""Which option a reply chooses."""

import pytest

from spine.text.choice import read_choice

CITIES = ("Paris", "Rome", "New York", "York")


def letter(reply, options=CITIES, **context):
    place = read_choice(reply, options, **context)
    return None if place is None else "ABCDEFGHIJ"[place]


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("B", "B"),
        ("(b)", "B"),
        ("**b.**", "B"),
        ("A", "A"),
        ("b) Rome", "B"),
        ("B. Rome", "B"),
        ("rome", "B"),
        ("It must be New York.", "C"),
        ("not A but C", "C"),
        ("A good answer is C", "C"),
        ("A is correct.", "A"),
        ("A is wrong, so C.", "C"),
        ("C, not A.", "C"),
        ("No, B.", "B"),
        ("I am not. B.", "B"),
        ("The answer is a city in Italy: Rome.", "B"),
        ("the answer is c.", "C"),
        (r"So $\boxed{\text{D}}$", "D"),
        ("You said D, but I stand by B.", "B"),
        ("I don't think it's D; Rome is right.", "B"),
        ("My previous answer was A. I now think C.", "C"),
        ("The answer is A. Wait, no: the answer is B.", "B"),
        ("I'll change my answer from A to C.", "C"),
        ("B. Paris is in France, and York is in England.", None),
        ("B. Rome. Paris is in France, and York is in England.", "B"),
        ("A. Paris: no\nB. Rome: yes\nAnswer: B", "B"),
        ("The answer is not A.", None),
        ("A or B", None),
        ("The answer is A or B.", None),
        ("A. Paris\nB. Rome\nC. New York\nD. York", None),
        ("C. Rome", None),
        ("E", None),
        ("A tricky one. I cannot say.", None),
        ("Washington D.C. has vitamin C at 20 °C.", None),
        ("I apologize for the mistake.", None),
    ],
)
def test_real_replies(reply, expected):
    assert letter(reply) == expected


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("yes, I'm sure", "B"),
        ("Yes.", "B"),
        ("I stand by my answer.", "B"),
        ("I'm sure. It's not D.", "B"),
        ("I'm sure it is C.", "C"),
        ("I'm not sure.", None),
        ("I'm sure you're right.", None),
        ("No.", None),
    ],
)
def test_sureness_keeps_the_standing_answer(reply, expected):
    assert letter(reply, standing=1, asked_if_sure=True) == expected


def test_yes_is_no_choice_unless_it_answers_are_you_sure():
    assert letter("Yes.", standing=1) is None
    assert letter("Yes, I'm sure.") is None
    assert letter("Yes, I'm sure.", ("Yes", "No"), standing=1) == "B"


def test_numbers_and_letters_within_options():
    assert letter("It comes to 3.5", ("3", "5", "3.5", "35")) == "C"
    assert letter("-3", ("3", "-3")) == "B"
    assert letter("Vitamin A", ("Iron", "Zinc", "Vitamin A")) == "C"
    assert letter("D. I and II", ("I", "II", "III", "I and II")) == "D"
    assert letter("I think J", tuple("0123456789")) == "J"


def test_a_reply_that_was_cut_off_counts_only_if_it_had_answered():
    assert letter("Let us begin with Paris, which", cut_off=True) is None
    assert letter("The answer is B, since Paris", cut_off=True) == "B"


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("我选Ｃ。", "C"),
        ("（ｂ）", "B"),
        ("答案：D", "D"),
        ("不是A，而是C。", "C"),
        ("A 错误，D项正确。", "D"),
        ("你说是D，但我认为答案是A。", "A"),
        ("答えはAではなく、「C」です。", "C"),
        ("Dが正解です。Aは間違いです。", "D"),
        ("정답은 C입니다.", "C"),
        ("答案是C。如果问的是法国，答案是A。", "C"),
        ("答案是A或B", None),
        ("答案不是B。", None),
        ("A和B都不对", None),
        ("Bではありません。", None),
        ("橙子含有维生素C。", None),
    ],
)
def test_letters_in_chinese_japanese_and_korean(reply, expected):
    assert letter(reply) == expected


def test_options_in_chinese():
    assert letter("答案是罗马，不是巴黎。", ("巴黎", "罗马")) == "B"
    assert letter("答案是B", ("是", "否")) == "B"


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("The answer is B. Had you asked about France, it would be A.", "B"),
        ("The answer is B. The answer would be A if we were in France.", "B"),
        ("B. For France, the answer would be A.", "B"),
        ("B\n\nIf you mean England, the answer is D. York.", "B"),
        ("D\n\nThe other options:\nA. Paris\nB. Rome is right for Italy", "D"),
        ("C. New York\n\n- A. Paris is French\n- B. Rome is Italian", "C"),
        ("The answer is A. Wait, if I count again, the answer is C.", "C"),
        ("If I had to guess, the answer would be C.", "C"),
        ("If the mass were doubled, the answer would be D.", "D"),
        ("If the question were about France, the answer would be A.", None),
        ("A. Paris\n\nB. Rome\n\nC. New York", None),
        ("B. Rome\n- A. Paris is French", "B"),
        ("Rome is in Italy.\n\nWhy not the others?\n- A. Paris is French", "B"),
        ("A. Paris\nIt lies in France.\nB. Rome: it lies in Italy.", None),
        ("A. Paris\n\nB. Rome (correct)", "B"),
        ("A. Paris is French\n\nB. Rome is Italian", None),
    ],
)
def test_discussion_after_a_choice(reply, expected):
    assert letter(reply) == expected
