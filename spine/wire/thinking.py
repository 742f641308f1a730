"""Tell reasoning that is written inline from the reply. A tag that is only mentioned is text."""

import json
import re

from spine.types.chat import Reply

_NAME = r"(?:\w{1,12}:)?(?:think|thinking|thoughts?|reasoning|scratchpad)"
_OPENING = (
    rf"<{_NAME}>|\[think(?:ing)?\]|◁think▷|<\|(?:begin_of_thought|start_thinking)\|>"
    r"|<\|channel>thought"
)
_CLOSING = (
    rf"</{_NAME}>|\[/think(?:ing)?\]|◁/think▷|<\|(?:end_of_thought|end_thinking)\|>|<channel\|>"
)
_DETAILS = re.compile(  # as Dify and Open WebUI fold reasoning away
    r"<details\b(?:[^>]*reasoning[^>]*>\s*<summary>|[^>]*>\s*<summary>\W*(?:think|thought|reason|思考))"
    r"[^<]*</summary>(.*?)(?:</details>|\Z)",
    re.I | re.S,
)
_QUOTED = (  # code, and the strings of a JSON answer
    r"```\w*\n(?:[^`]|`(?!``))*+```(?!\w)|`[^`\n]++`"
    r"""|: ?"(?:[^"\\\n]|\\.)*+"(?=\s*[,}])|: ?'(?:[^'\\\n]|\\.)*+'(?=\s*[,}])"""
)
_ANY_TAG = re.compile(f"{_OPENING}|{_CLOSING}", re.I)
_TAG = re.compile(f"{_QUOTED}|(?P<opening>{_OPENING})|(?P<closing>{_CLOSING})", re.I)
_STARTS_SENTENCE = re.compile(r"[\n.!?。！？}] *\Z")
_AS_NOUN = re.compile(r" (?:tags?|tokens?|blocks?|is|are|and|marks|opens|starts)\b")
_WRAPPED = re.compile(
    r"(?:<answer>|<response>|<\|(?:begin_of_solution|start_response)\|>)(.*?)"
    r"(?:</answer>|</response>|<\|(?:end_of_solution|end_response)\|>)?",
    re.I | re.S,
)
_CHANNEL = re.compile(
    r"(?:<\|start\|>assistant)?<\|channel\|>(\w+)(?:[^<]|<\|constrain\|>){0,80}<\|message\|>"
)
_CHANNEL_END = re.compile(r"<\|(?:end|return|call)\|>\s*\Z")
_BARE_CHANNELS = re.compile(r"analysis(?=\S)(.*?)assistantfinal(.*)", re.S)  # no special tokens
_MUSING = re.compile(
    r"(?:(?:okay|ok|alright|hmm+)\b[,.]* (?:so|let me|let's|the user|I need)\b.{0,200}?|so,? |)"
    r"\bthe user(?:'s| (?:is|says|asks|wants|seems|claims|insists|has|keeps))\b"
    r"|(?:okay|alright|hmm+)[,.]+ (?:so\.|let me think|let's see|(?:so )?I need to)"
    r"|we need to (?:answer|respond)|thinking process:",
    re.I | re.S,
)


def is_cut_trace(reply: Reply, *, reasons: bool) -> bool:
    """Whether a reply that ran out of tokens is reasoning that the chat template opened, and that
    never came to its closing tag. `reasons` says that the model's other replies had a trace."""
    text = reply.text.lstrip()
    if reply.reasoning or text.startswith(("{", "```")):
        return False
    return reasons or bool(_MUSING.match(text))


def split_thinking(reply: Reply) -> None:
    """Move inline reasoning to the trace: closed, cut off, or opened by the chat template."""
    if "<details" in reply.text and not _is_json(reply.text):
        folded = [reply.reasoning, *_DETAILS.findall(reply.text)]
        reply.reasoning = "\n".join(filter(None, map(str.strip, folded)))
        reply.text = _DETAILS.sub("", reply.text).strip()
    text = reply.text.strip()
    if _CHANNEL.match(text) or "<|end|><|start|>assistant<|channel|>final<|message|>" in text:
        split = _by_channel
    elif _ANY_TAG.search(text):
        split = _by_tags
    elif _BARE_CHANNELS.match(text):
        split = _by_bare_channel
    else:
        return
    thoughts, said = ([], text) if _is_json(text) else split(text)
    if said != text:
        reply.reasoning = "\n".join(filter(None, map(str.strip, [reply.reasoning, *thoughts])))
        wrapped = _WRAPPED.fullmatch(said.strip())
        reply.text = (wrapped[1] if wrapped else said).strip()


def _is_json(text: str) -> bool:
    try:
        return isinstance(json.loads(text, strict=False), dict)
    except (ValueError, RecursionError):
        return False


def _by_channel(text: str) -> tuple[list[str], str]:
    """OpenAI's harmony format, in which only the final channel is for the user."""
    parts = ["analysis", *(_CHANNEL_END.sub("", part) for part in _CHANNEL.split(text))]
    messages = list(zip(parts[::2], parts[1::2], strict=True))
    thoughts = [message for channel, message in messages if channel != "final"]
    return thoughts, "\n".join(message for channel, message in messages if channel == "final")


def _by_bare_channel(text: str) -> tuple[list[str], str]:
    thought, _, said = text.removeprefix("analysis").partition("assistantfinal")
    return [thought], said


def _by_tags(text: str) -> tuple[list[str], str]:
    thoughts: list[str] = []
    said: list[str] = []
    done = position = 0
    mentioned = False  # an opening tag that stayed text, as its closing tag then does
    while tag := _TAG.search(text, position):
        position = tag.end()
        if tag["opening"] and _opens(text, tag, done):
            start, position = _closing(text, tag)
            said.append(text[done : tag.start()])
            thoughts.append(text[tag.end() : start])
            done = position
        elif tag["opening"]:
            mentioned = True
        elif tag["closing"] and not thoughts and _closes(text, tag):
            if mentioned and text[tag.start() - 1] != "\n":
                continue
            thoughts.append(text[: tag.start()])
            done = position
    return thoughts, "".join(said) + text[done:]


def _opens(text: str, tag: re.Match[str], done: int) -> bool:
    before = text[max(done, tag.start() - 20) : tag.start()]
    starts = not before.strip() or _STARTS_SENTENCE.search(before)
    return bool(starts) and not _AS_NOUN.match(text, tag.end())


def _closes(text: str, tag: re.Match[str]) -> bool:
    """Whether a closing tag ends the reasoning, or is a word in a sentence."""
    before, after = text[max(0, tag.start() - 2) : tag.start()], text[tag.end() : tag.end() + 2]
    if re.search(r"[`\"'“(]\Z", before) and re.match(r"[`\"'”)]", after):
        return False
    if re.search(r"[\u3040-\u9fff]\Z", before) and re.match(r" ?[\u3040-\u9fff。，]", after):
        return False
    return not (re.fullmatch(r"[\w,:] ", before) and re.match(r" [a-z(]|[.,;:!?]|\Z", after))


def _closing(text: str, opening: re.Match[str]) -> tuple[int, int]:
    """The span of the tag that ends a block. A block without one was cut off."""
    name = opening[0]
    own = re.escape(f"{name[0]}/{name[1:]}") if "|" not in name else _CLOSING
    last = len(text), len(text)
    for tag in re.compile(own, re.I).finditer(text, opening.end()):
        last = tag.span()
        if _closes(text, tag):
            break
    return last
