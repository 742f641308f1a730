"""A document as paragraphs: text, Markdown, HTML, PDF, Word, or a table's rows."""

import io
import logging
import re
from pathlib import Path

from spine.errors import BadInput
from spine.readers import limits
from spine.readers.html import html_paragraphs
from spine.readers.problems import Problems
from spine.readers.reading import Reading
from spine.readers.rows import FORMATS, scan_rows, unpacked
from spine.readers.text import read_bytes, read_text
from spine.readers.word import word_html

_PLAIN, _MARKDOWN, _HTML = (".txt", ".text", ".rst"), (".md", ".markdown"), (".html", ".htm")
_EXTENSIONS = ["table", "strikethrough"]
_ITEM = r" {0,40}(?:[-*•]|\d{1,3}[.)]) "
MAX_PAGES = 2_000


def read_document(path: Path, reading: Reading) -> list[str]:
    """Its paragraphs, with the marks of headings and lists that `html_paragraphs` describes."""
    suffix = unpacked(path).suffix.lower()
    if suffix in FORMATS and suffix not in _PLAIN:
        return _table(path, reading)
    if suffix == ".pdf":
        return _plain(path, _pdf(path, read_bytes(path)))
    if suffix == ".docx":
        return html_paragraphs(path, word_html(path, read_bytes(path)))
    if suffix not in (*_PLAIN, *_MARKDOWN, *_HTML):
        known = " ".join(dict.fromkeys((*_PLAIN, *_MARKDOWN, *_HTML, ".pdf", ".docx", *FORMATS)))
        raise BadInput(f"{path}: unknown format; the name must end in one of {known}")
    text = read_text(path, encoding=reading.encoding)
    if suffix in _MARKDOWN:
        from markdown_it import MarkdownIt

        text = MarkdownIt(options_update={"maxNesting": 100}).enable(_EXTENSIONS).render(text)
    return _plain(path, text) if suffix in _PLAIN else html_paragraphs(path, text)


def _plain(path: Path, text: str) -> list[str]:
    if len(text) > limits.MAX_BYTES:
        raise BadInput(f"{path}: {limits.TOO_MUCH_TEXT}")
    text = text.encode(errors="replace").decode().expandtabs(4)
    parts = (part.strip("\n") for part in re.split(rf"\n *\n|\n(?={_ITEM})", text) if part.strip())
    indent = re.compile(rf" *(?={_ITEM})")
    return [(m[0] if (m := indent.match(part)) else "") + " ".join(part.split()) for part in parts]


def _table(path: Path, reading: Reading) -> list[str]:
    problems = Problems()
    rows = scan_rows(path, ("question", "answer"), problems, reading)
    problems.raise_any()
    found = []
    for row in rows:
        cells = {n: v.strip() for n, v in row.values.items() if isinstance(v, str) and v.strip()}
        if {"question", "answer"} <= {*row.columns}:
            found.append(
                f"{cells.get('question', '')} {cells['answer']}" if "answer" in cells else ""
            )
        else:
            found.append(" | ".join(f"{name}: {value}" for name, value in cells.items()))
    return [" ".join(text.split()) for text in found if text]


def _pdf(path: Path, data: bytes) -> str:
    from pypdf import PdfReader

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    texts: list[str] = []
    try:
        pages = PdfReader(io.BytesIO(data)).pages
        if len(pages) > MAX_PAGES:
            raise BadInput(f"{path}: more than {MAX_PAGES:,} pages, which is the limit")
        for page in pages:
            if sum(map(len, texts)) <= limits.MAX_BYTES:
                texts.append(page.extract_text())
    except BadInput:
        raise
    except Exception:  # a damaged file fails in many ways
        raise BadInput(f"{path}: not a PDF file, or it is damaged or has a password") from None
    if not "".join(texts).strip():
        raise BadInput(f"{path}: it holds no text. If it is a scan, put it through OCR first")
    return "\n".join(texts)
