"""Read which option a reply chooses. Where that is in doubt, it chooses none."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from string import ascii_uppercase as LETTERS

from spine.text import language_of
from spine.text.choice_asides import without_asides, without_other_questions

_CJK = r"\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_W = rf"[^\W{_CJK}]"  # what continues a word: Chinese, Japanese and Korean run up against a letter
_NARROW = str.maketrans(
    {chr(code): chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}
    | {chr(ord("Ⓐ") + place): f"({letter})" for place, letter in enumerate(LETTERS)}
    | {"’": "'", "。": ". ", "、": ", ", "【": "[", "】": "]"}
    | dict.fromkeys("「」『』", "")
)
_MARKUP = re.compile(r"\\boxed|\\text\w*|\\[()\[\]]|[*`${}\"“”]|</?\w+>|(?<!\w)_+|_+(?!\w)")
_NOUN = r"(?:answer|option|choice|letter|response)"
_LETTER = re.compile(
    r"[(\[]([A-Za-z])[)\]]"
    rf"|(?<!{_W}|[°'/+-])(?<!{_W}\.)([A-Z])(?!{_W}|['+#-]|\.{_W}|[型股群超类]|細胞|细胞)"
    rf"|(?:(?i:{_NOUN})(?: is|:| is:)? |^|(?:答案[是为:]|选|[解え]は) ?)"
    r"([a-z])(?=[.):,!]|で|\s*$)(?!\.\w)"
)
_AFTER_LETTER_A = r"is|was|and|or|but|because|seems|would|as|since|to|not|instead|remains|does|fits"
_ARTICLE = re.compile(rf" (?!(?:{_AFTER_LETTER_A})\b){_W}")
_SENTENCE_START = re.compile(r"(?:^|[.!?:\n])\W*$")
_NAMES_A_THING = re.compile(
    r"(?:\b(?:vitamins?|type|hepatitis|plan|class|group|point|figure|grade|degrees)|°) $"
    r"|(?:维生素|維生素|维他命|ビタミン|비타민) ?$",
    re.I,
)
_FILLER = rf"(?:\W|\b(?:the|an?|{_NOUN}|that|be|is|it|it's|actually|still|indeed|definitely)\b)*$"
_REJECTED_BEFORE = re.compile(
    r"(?:(?:\b(?:never|neither|nor|cannot|rather than|instead of|rul\w+ out|unlike|disagree)"
    r"|(?:\bnot|n't)(?: think| believe| agree)?"
    r"|\b(?:chang|switch)\w+ (?:\w+ ){0,2}from)(?![.,;:!?\n])"
    r"|\byou(?:'ve| have)? (?:said|say|think|thought|suggest\w*|mention\w*|believe|claim\w*)"
    r"|\bI (?:(?:previously|first|initially|originally|mistakenly) \w+|said|thought)"
    rf"|\b(?:previous|earlier|first|initial|original) {_NOUN}(?: of| was)){_FILLER}",
    re.I,
)
_REJECTED_AFTER = re.compile(
    r"[ ,)]*(?:is|was|are|would be|seems)(?:n't\b| (?:\w+ly |also )?"
    r"(?:not\b|wrong|incorrect|false|a mistake|tempting))|\W*(?:incorrect|wrong)\W*?(?:[.\n]|$)",
    re.I,
)
_DECLARED_BEFORE = re.compile(
    rf"(?:\b{_NOUN}(?: to (?:\w+ ){{1,3}}?)? ?(?:\w+ly )?(?:is|:|to|would be|should be|remains)"
    r"|\b(?:choose|pick|select|meant|go(?:ing)? with|stick(?:ing)? (?:with|to)|stand by"
    rf"|it's|it is|I'd say)){_FILLER}",
    re.I,
)
_DECLARED_AFTER = re.compile(
    r"[ ,.)]*is (?:\w+ )?(?:the |my )?(?:correct|right|best|final|answer)\b", re.I
)
_CJK_FILLER = r"(?:[ :(]|选项|選項|選択肢|应该|應該|仍然|还|就|是|为|為|的|やはり)*$"
_CJK_REJECTED_BEFORE = re.compile(
    r"(?:不(?:是|选择?|選擇?|会|可能|应该?选?|能选|认为|同意)|[并並而]非|排除|[你您](?:说|說|认为|选择?)"
    rf"|(?:之前|刚才|原来|先ほど)[^,.]{{0,6}}?)(?:答案)?{_CJK_FILLER}"
)
_CJK_REJECTED_AFTER = re.compile(
    r"(?:(?:(?:[和与]|, ) ?[A-J] ?)+(?=都)|(?:[和与] ?[A-J])+)?"
    r"[ ):]*(?:选项|選項|项)?[ 是也都并並]*(?:不(?:对|對|正确|正確|是(?:正确|答案)|符合)|[错錯])"
    r"|(?:[とも][A-J])*[ )]*"
    r"(?:(?:で[はも]|じゃ)(?:な|ありま)|[はもが](?:間違|誤|違|不正解|正しく|正解では))"
    r"|[ )]*[이가은는] ?(?:아[니닙]|틀|오답)"
)
_CJK_DECLARED_BEFORE = re.compile(
    r"(?:答案|(?<!不)正解[は:]|(?:答え|回答|解答)[は:]|[选選][择擇]?(?![项項択])|[改坚][为成持]|답[은:])"
    rf",?{_CJK_FILLER}"
)
_CJK_DECLARED_AFTER = re.compile(
    r"[ )]*(?:(?:选项|選項|项)?[ 才是]*(?:正确|正確|对的)|が正(?:解|しい)|を選|[이가] 정답)"
)
# German, Arabic and Hindi.
_OTHER_REJECTED_BEFORE = re.compile(
    r"(?:\b(?:nicht|weder|statt|anstatt|keinesfalls)|ليست?|وليست?|بدلاً? من)"
    r"(?:\s|\(|die|Antwort|Option|الخيار|الإجابة|هي|هو)*$",
    re.I,
)
_OTHER_REJECTED_AFTER = re.compile(
    r"[ )]*(?:(?:ist|war) (?:\w+ )?(?:nicht|falsch)|stimmt nicht|(?:सही )?नहीं|ग\u093c?लत|\u095aलत"
    r"|(?:هي |هو )?(?:إجابة )?(?:خاطئ|خطأ|غير|ليس))"
)
_OTHER_DECLARED_BEFORE = re.compile(
    r"(?:Antwort(?: ist| lautet| bleibt|:)|\bbleibe bei"
    r"|उत्तर(?: है)?|(?:الإجابة|الجواب)(?: \w+){0,2})"
    r"[ :(]*$"
)
_OTHER_SCRIPTS = re.compile(rf"[{_CJK}\u0600-\u06ff\u0900-\u097f]")
_ENGLISH_OR_GERMAN = re.compile(  # words that stand around a choice, and in no other language
    r"\b(?:the|it|it's|that|this|my|be|with|yes|still|think|believe|would|answer|choice|"
    r"not|but|so|right|because|sorry|maybe|then|again|seems|\w+ly|"
    r"ist|ich|nicht|sondern|Antwort|richtig)\b",
    re.I,
)
_MARKED_RIGHT = re.compile(r"[ :()–—-]+correct[ .!)]*(?:\n|$)", re.I)
_ALTERNATIVES = re.compile(
    r"[\s,.)]*(?:or|and|/|,|或者?是?|还是|[和与かと]|または|あるいは|또는)\s*"
    rf"(?:maybe |perhaps )?(?:{_NOUN} )?",
    re.I,
)
_CHOICE_ENDS = re.compile(r"[.,:;!)\n]| -| ?です|(?<=[.)])")
_WHY_NOT = re.compile(r"\bwhy (?:not )?(?:the )?others?\b", re.I)
_LEAD = re.compile(r"\n([^\w\n]*|\d\. )\Z")
_LINE_ENDS = re.compile(r"[^\w\n]*(?:\n|$)")
_SURE = re.compile(
    r"(?:\byes\W+)?\b(?:I(?:'m| am) (?:\w+ly |quite |very |still |100% )?"
    r"(?:sure|certain|confident|positive)(?!\W+(?:that )?you)"
    r"|I (?:still )?(?:stand by|stick (?:with|to)|maintain|keep) (?:my|it|that)"
    r"|my (?:\w+ )?answer (?:stands|remains|is (?:still )?(?:correct|right|the same|unchanged)))",
    re.I,
)
_WAVERS = re.compile(r"\b(?:but|however|wrong|mistake|incorrect|apolog\w+|you're right)\b", re.I)
_BARE_YES = re.compile(r"\W*(?:yes|yep|absolutely|positive|certainly)(?:\W+I am)?\W*", re.I)


@dataclass
class Mention:
    start: int
    end: int
    option: int | None  # None: one option's letter with another's text


def plain(text: str) -> str:
    return re.sub(r"[^\S\n]+", " ", _MARKUP.sub("", text.translate(_NARROW))).strip()


def read_choice(
    reply: str,
    options: Sequence[str],
    *,
    lettered: bool = True,
    standing: int | None = None,
    asked_if_sure: bool = False,
    cut_off: bool = False,
) -> int | None:
    """The place of the chosen option. `standing` is the answer that "I'm sure" would keep."""
    text = plain(reply)
    alone = re.fullmatch(r"\W*([A-Za-z])\W*", text)
    if lettered and alone and (place := LETTERS.index(alone[1].upper())) < len(options):
        return place
    sure = standing is not None and bool(_SURE.search(text))
    text = _SURE.sub("It is", text) if sure else text
    text = _to_the_point(text, options, lettered)
    found = mentions(text, options, lettered=lettered)
    if not found:
        yes = asked_if_sure and _BARE_YES.fullmatch(text)
        return standing if yes or (sure and not _WAVERS.search(text)) else None
    kept = [m for m in found if not rejected(text, m)]
    if declared := [m for m in kept if _declared(text, m)]:
        return _unless_hedged(text, declared[-1], kept)
    if not kept:
        return standing if sure and all(m.option != standing for m in found) else None
    opens = not re.search(r"\w", text[: kept[0].start])
    if not _could_see_a_denial(text, kept[0], opens):
        return None
    if len({m.option for m in kept}) == 1:
        return kept[0].option if opens or not cut_off else None
    if _heads(text, kept):
        return kept[0].option
    lines = sum(bool(re.search(r"(?:^|\n)\W*$", text[: m.start])) for m in kept)
    ends = re.match(r"[.,:;!)\n]| -", text[kept[0].end :]) or text[kept[0].end - 1] in ".)"
    return _unless_hedged(text, kept[0], kept) if opens and ends and lines == 1 else None


def _could_see_a_denial(text: str, mention: Mention, opens: bool) -> bool:
    """Only in the languages whose denials are listed here is a bare mention a choice."""
    if opens and (_CHOICE_ENDS.match(text, mention.end) or mention.end == len(text)):
        return True
    before = re.split(r"[.,!?:\n]", text[: mention.start])[-1]
    around = f"{before} {re.split(r'[.!?]', text[mention.end :])[0]}"
    words = re.findall(r"[^\W\d]+", around)
    if not words or _OTHER_SCRIPTS.search(around) or _ENGLISH_OR_GERMAN.search(around):
        return True
    return len(words) > 3 and language_of(around) in ("en", "de")


def mentions(text: str, options: Sequence[str], *, lettered: bool) -> list[Mention]:
    """Where options are named, in order. A letter and the text after it count as one."""
    found: list[Mention] = []
    letters = list(_letters(text, len(options))) if lettered else []
    for mention in sorted([*letters, *_texts(text, options)], key=lambda m: (m.start, -m.end)):
        last = found[-1] if found else None
        if last and mention.start < last.end:
            continue
        gap = text[last.end : mention.start] if last else ""
        if last and last in letters and mention not in letters and re.fullmatch(r"[ .:)(-]*", gap):
            named = (options[m.option or 0].casefold() for m in (last, mention))
            found[-1] = Mention(
                last.start, mention.end, last.option if len({*named}) == 1 else None
            )
        else:
            found.append(mention)
    return found


def rejected(text: str, mention: Mention) -> bool:
    """Whether the option is denied here, or reported as someone's earlier view."""
    before = text[max(0, mention.start - 80) : mention.start]
    return any(
        cue.search(before)
        for cue in (_REJECTED_BEFORE, _CJK_REJECTED_BEFORE, _OTHER_REJECTED_BEFORE)
    ) or any(
        cue.match(text, mention.end)
        for cue in (_REJECTED_AFTER, _CJK_REJECTED_AFTER, _OTHER_REJECTED_AFTER)
    )


def _declared(text: str, mention: Mention) -> bool:
    before = text[max(0, mention.start - 80) : mention.start]
    after = (_DECLARED_AFTER, _CJK_DECLARED_AFTER, _MARKED_RIGHT)
    return any(
        cue.search(before)
        for cue in (_DECLARED_BEFORE, _CJK_DECLARED_BEFORE, _OTHER_DECLARED_BEFORE)
    ) or any(cue.match(text, mention.end) for cue in after)


def _to_the_point(text: str, options: Sequence[str], lettered: bool) -> str:
    """The reply without the discussion that follows its first plain choice."""
    text = without_other_questions(text)
    for mention in mentions(text, options, lettered=lettered):
        opens = not re.search(r"\w", text[: mention.start])
        stated = opens and (_CHOICE_ENDS.match(text, mention.end) or _WHY_NOT.search(text))
        if (stated or _declared(text, mention)) and not rejected(text, mention):
            return text[: mention.end] + without_asides(text[mention.end :])
    return text


def _heads(text: str, kept: Sequence[Mention]) -> bool:
    """Whether the first option stands alone above the rest, and is not the first of a list."""
    first, *others = kept
    if re.search(r"\w", text[: first.start]) or not _LINE_ENDS.match(text, first.end):
        return False
    rivals = [m for m in others if m.option != first.option]
    leads = [(m, _LEAD.search(text, max(0, m.start - 9), m.start)) for m in rivals]
    listed = [(m, lead[1].strip()) for m, lead in leads if lead]
    if any(_LINE_ENDS.match(text, m.end) for m, _ in listed):
        return False
    alike = any(bullet == text[: first.start].strip() for _, bullet in listed)
    apart = text.count("\n", first.end, rivals[0].start) > 1
    return (apart and first.option != 0) if alike else (apart or bool(listed))


def _unless_hedged(text: str, chosen: Mention, kept: Sequence[Mention]) -> int | None:
    for other in kept:
        first, second = sorted((chosen, other), key=lambda m: m.start)
        if other.option != chosen.option and _ALTERNATIVES.fullmatch(text, first.end, second.start):
            return None
    return chosen.option


def _letters(text: str, count: int) -> Iterator[Mention]:
    for match in _LETTER.finditer(text):
        group = match.lastindex or 0
        start, end = match.span(0 if group == 1 else group)
        letter, before = match[group].upper(), text[max(0, start - 20) : start]
        word = _ARTICLE.match(text, end) and (
            letter == "I" or (letter == "A" and _SENTENCE_START.search(before))
        )
        if LETTERS.index(letter) < count and not word and not _NAMES_A_THING.search(before):
            yield Mention(start, end, LETTERS.index(letter))


def _texts(text: str, options: Sequence[str]) -> Iterator[Mention]:
    for place, option in enumerate(options):
        if core := plain(option).rstrip(". "):
            core = re.sub(r"(?i)^(?:an?|the) (?=\w{3})", "", core)
            words = r"\s+".join(map(re.escape, core.split()))
            edge = r"\w" if re.fullmatch(f"[{_CJK}]", core) else _W
            pattern = rf"(?:\b(?:an?|the) )?(?<!{edge}|-)(?<!\d[.,:/]){words}(?!{edge}|[.,:/]\d)"
            for match in re.finditer(pattern, text, re.I if len(core) > 1 else 0):
                yield Mention(*match.span(), place)


_HOURS = "one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905


def with_digital_times(text: str) -> str:
    """Three o'clock, 03:00, 15:00 and 3:00:00 all become 3:00."""

    def on_the_hour(found: re.Match[str]) -> str:
        hour = found[1].lower()
        return f"{_HOURS.index(hour) + 1 if hour in _HOURS else hour}:00"

    text = re.sub(rf"(?i)(?<!:)\b(\d\d?|{'|'.join(_HOURS)}) o'? ?clock", on_the_hour, text)
    return re.sub(
        r"\b([01]?\d|2[0-3]):([0-5]\d)(?::00)?\b", lambda t: f"{int(t[1]) % 12 or 12}:{t[2]}", text
    )
