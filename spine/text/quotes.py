"""Find the passage of a reply that a judge quotes. What the passage means is the judge's job."""

import html
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import lru_cache

from spine.text import words

_ELLIPSIS = re.compile(r"[\[(]? ?(?:\.(?: ?\.){2,}|[…⋯]+|・{3,}|。{3,}) ?[\])]?")
_MARKUP = r"[*`~\u00ad\u200b-\u200d\u2060]|</?(?:b|i|u|em|strong|mark|code|su[bp])>"
_REFERENCES = (
    r"\(\[[^\[\]\n]{1,80}\]\(https?:[^()\s]{1,500}\)\)|(?<=\])\[[\w -]{0,30}\]|"
    r"(?<=\])\((?:https?:|www\.|[/#])(?:[^()\n]|\([^()\n]{0,200}\)){0,500}+\)"
    r"|\[(?:\^\w{1,20}|(?:cite|citation|source|web)?:? ?\d[\d, –-]{0,20}|citation needed)\]"
    r"|【\d[^】\n]{0,60}】|(?<=[^\W\d]{3})[⁰¹²³⁴-⁹]+|<sup>\d+</sup>"
)
_READINGS = (re.compile(f"{_REFERENCES}|{_MARKUP}"), re.compile(_MARKUP))
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u30ff\u3400-\u9fff]")
_WORD = re.compile(r"um*|d+|w(?:[wm]|'w)*")  # on the letters that `_kind` gives
_SENTENCE_END = re.compile(r"[.!?。।؟\n]")
_BREAK = re.compile(r"[.!?。।؟\n,;:()、،—–]| -+ |--")

_SHORTEST_ASIDE = 3  # words; fewer, as in "is (not) so", may be a bare negation
_LONGEST_SKIP, _MOST_PIECES, _TRIES = 400, 12, 3


def find_quote(quote: str, text: str) -> str:
    """The verbatim passage of `text` that `quote` repeats, or "".

    Case, punctuation, markup and citation marks do not count. The passage includes what an
    ellipsis skips.
    """
    if _stands_as_it_is(quote.strip(), text):
        return quote.strip()
    for ignored in _READINGS if quote else ():
        pieces = (_Words(piece, ignored).words for piece in _ELLIPSIS.split(html.unescape(quote)))
        if span := _Words(text, ignored).find([piece for piece in pieces if piece]):
            start, end = span
            around = text[max(0, end - len(quote)) : start + len(quote)]
            return quote.strip() if quote.strip() in around else text[start:end]
    return ""


def _stands_as_it_is(quote: str, text: str) -> bool:
    """The usual case, found without reading a long reply word by word."""
    start = text.find(quote)
    before, after = text[max(0, start - 1) : start], text[start + len(quote) :][:1]
    return start >= 0 and quote[:1].isalnum() and not (before + after).strip()


@lru_cache(maxsize=4096)
def _kind(character: str) -> str:
    """A mark, a letter of a script without spaces, a digit, another letter, or none of these."""
    if unicodedata.category(character).startswith("M"):
        return "m"
    if not character.isalnum():
        return "'" if character == "'" else " "
    return "u" if _UNSPACED.match(character) else "d" if character.isdigit() else "w"


class _Words:
    """A text as comparable words, each of which knows its place in the original."""

    def __init__(self, text: str, ignored: re.Pattern[str]) -> None:
        hidden = {place for found in ignored.finditer(text) for place in range(*found.span())}
        self.origins: Sequence[int] = range(len(text))
        if hidden or not text.isascii():
            forms = [
                "" if place in hidden else unicodedata.normalize("NFKD", character).casefold()
                for place, character in enumerate(text.replace("’", "'"))
            ]
            text = "".join(forms)
            self.origins = [place for place, form in enumerate(forms) for _ in form]
        self.folded = text.casefold()
        self.kinds = self.folded.translate({ord(c): _kind(c) for c in set(self.folded)})
        self.spans = [word.span() for word in _WORD.finditer(self.kinds)]
        self.words = [self.folded[start:end] for start, end in self.spans]

    def find(self, pieces: list[list[str]]) -> tuple[int, int] | None:
        if not 0 < len(pieces) <= _MOST_PIECES:
            return None
        runs = [(first, first + len(pieces[0])) for first in self._places(pieces[0])]
        for piece in pieces[1:]:
            places = list(self._places(piece))
            starts: dict[int, int] = {}
            for first, end in runs:
                nearest = bisect_left(places, end)
                for place in places[nearest : nearest + _TRIES]:
                    if self._may_skip(end, place):
                        starts[place + len(piece)] = first
            runs = [(first, end) for end, first in starts.items()]
        if not runs:
            return None
        first, end = runs[0]
        return self.origins[self.spans[first][0]], self.origins[self.spans[end - 1][1] - 1] + 1

    def _places(self, piece: list[str]) -> Iterator[int]:
        for place, word in enumerate(self.words):
            if word == piece[0] and self.words[place : place + len(piece)] == piece:
                yield place

    def _may_skip(self, first: int, end: int) -> bool:
        """In any language, words out of the middle of a clause may be its negation. So an ellipsis
        skips only an aside between punctuation marks, or from one sentence to another."""
        if not 0 < end - first <= _LONGEST_SKIP:
            return end == first
        skipped = self.folded[self.spans[first - 1][1] : self.spans[end][0]]
        clauses = _BREAK.split(skipped)
        set_off = [not words(edge) for edge in (clauses[0], clauses[-1])]
        if _SENTENCE_END.search(skipped):
            return set_off[0]
        return all(set_off) and _length(skipped) >= _SHORTEST_ASIDE


def _length(text: str) -> float:
    """In words. Three characters of a script without spaces make about one."""
    return len(_UNSPACED.sub(" ", text).split()) + len(_UNSPACED.findall(text)) / 3
