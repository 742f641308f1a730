"""A document as paragraphs: text, Markdown, HTML, PDF, Word, or a table's rows."""

import io
import logging
import re
from pathlib import Path

from spine.errors import BadInput
from spine.readers import limits
from spine.readers.problems import Problems
from spine.readers.reading import Reading
from spine.readers.rows import FORMATS, scan_rows, unpacked
from spine.readers.text import read_bytes, read_text
from spine.readers.workbook import require_small_archive

_PLAIN, _MARKDOWN, _HTML = (".txt", ".text", ".rst"), (".md", ".markdown"), (".html", ".htm")
_BLOCKS = "p div li dt dd tr h1 h2 h3 h4 h5 h6 pre blockquote section article summary table ul ol"
_UNREAD = "script, style, head, nav, template, noscript, svg"
MAX_PAGES = 2_000


def read_document(path: Path, reading: Reading) -> tuple[list[str], bool]:
    """Its paragraphs, and whether each is a table's row and stands alone."""
    suffix = unpacked(path).suffix.lower()
    if suffix in FORMATS and suffix not in _PLAIN:
        return _table(path, reading), True
    if suffix == ".pdf":
        text = _pdf(path, read_bytes(path))
    elif suffix == ".docx":
        text = _html(path, _word(path, read_bytes(path)))
    elif suffix in _MARKDOWN:
        from markdown_it import MarkdownIt

        written = read_text(path, encoding=reading.encoding)
        text = _html(path, MarkdownIt().enable("table").render(written))
    elif suffix in (*_PLAIN, *_HTML):
        text = read_text(path, encoding=reading.encoding)
        text = _html(path, text) if suffix in _HTML else text
    else:
        known = " ".join(dict.fromkeys((*_PLAIN, *_MARKDOWN, *_HTML, ".pdf", ".docx", *FORMATS)))
        raise BadInput(f"{path}: unknown format; the name must end in one of {known}")
    if len(text) > limits.MAX_BYTES:
        raise BadInput(f"{path}: {limits.TOO_MUCH_TEXT}")
    parts = re.split(r"\n\s*\n|\n(?=\s*[-*•]\s)", text.encode(errors="replace").decode())
    return [" ".join(part.split()) for part in parts if part.strip()], False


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


def _html(path: Path, markup: str) -> str:
    from bs4 import BeautifulSoup, ParserRejectedMarkup

    if markup.count("<") > limits.MAX_TAGS:
        raise BadInput(f"{path}: more than {limits.MAX_TAGS:,} tags, which is the limit")
    try:
        page = BeautifulSoup(f"{markup}\n", "html.parser")
    except ParserRejectedMarkup:
        raise BadInput(f"{path}: its markup cannot be read; save it as text") from None
    for unread in page.select(_UNREAD):
        unread.decompose()
    for row in page.find_all("tr"):  # a cell means little without the top of its column
        table = row.find_parent("table")
        if table and (top := table.find("tr")) and top is not row and not row.find("table"):
            heads, cells = (r.find_all(["td", "th"], recursive=False) for r in (top, row))
            if len(heads) == len(cells) > 2 or all(head.name == "th" for head in heads):
                for head, cell in zip(heads, cells, strict=False):
                    cell.insert(0, f"{head.get_text().strip()}: ")
    for tag in page.find_all([*_BLOCKS.split(), "br", "td", "th"]):
        inside_row = tag.name != "tr" and tag.parent and tag.parent.name in ("tr", "td", "th")
        gap = " " if inside_row or tag.name == "br" else "\n\n"
        tag.insert(0, gap)
        tag.append(" | " if tag.name in ("td", "th") and tag.find_next_sibling() else gap)
    return str(page.get_text())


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


def _word(path: Path, data: bytes) -> str:
    import mammoth

    try:
        require_small_archive(path, data)
        no_pictures = mammoth.images.img_element(lambda image: {})
        return str(mammoth.convert_to_html(io.BytesIO(data), convert_image=no_pictures).value)
    except BadInput:
        raise
    except Exception:  # a damaged file fails in many ways
        raise BadInput(f"{path}: not a Word file, or it is damaged or has a password") from None
