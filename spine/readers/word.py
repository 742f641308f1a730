"""A Word file as HTML, without the text that its page strikes out or hides."""

import io
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from spine.errors import BadInput
from spine.readers.workbook import require_small_archive

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_NOT_IN_FORCE = ("vanish", "strike", "dstrike")
_TEXTS = ("word/document", "word/footnotes", "word/endnotes")


def word_html(path: Path, data: bytes) -> str:
    import mammoth

    try:
        require_small_archive(path, data)
        no_pictures = mammoth.images.img_element(lambda image: {})
        return str(mammoth.convert_to_html(_in_force(data), convert_image=no_pictures).value)
    except BadInput:
        raise
    except Exception:  # a damaged file fails in many ways
        raise BadInput(f"{path}: not a Word file, or it is damaged or has a password") from None


def _in_force(data: bytes) -> io.BytesIO:
    """mammoth reads hidden and doubly struck text, and text that a style strikes out."""
    from lxml import etree

    source, copy = ZipFile(io.BytesIO(data)), io.BytesIO()
    parser = etree.XMLParser(resolve_entities=False)
    styles: dict[str, Any] = {}
    if "word/styles.xml" in source.namelist():
        found: Any = etree.fromstring(source.read("word/styles.xml"), parser)
        styles = {style.get(f"{_W}styleId"): style for style in found.iter(f"{_W}style")}
    with ZipFile(copy, "w") as archive:
        for name in source.namelist():
            content = source.read(name)
            if name.startswith(_TEXTS) and name.endswith(".xml"):
                root: Any = etree.fromstring(content, parser)
                for run in [*root.iter(f"{_W}r")]:
                    moved = run.getparent().tag == f"{_W}moveFrom"
                    if moved or any(_is_on(mark, run, styles) for mark in _NOT_IN_FORCE):
                        run.getparent().remove(run)
                content = etree.tostring(root)
            archive.writestr(name, content)
    return copy


def _is_on(mark: str, run: Any, styles: dict[str, Any]) -> bool:
    """By the run itself, or else by its style, or else by its paragraph's."""
    holders, paragraph = [run], next(run.iterancestors(f"{_W}p"), run)
    for link in (run.find(f"{_W}rPr/{_W}rStyle"), paragraph.find(f"{_W}pPr/{_W}pStyle")):
        while link is not None:
            if (style := styles.get(link.get(f"{_W}val"))) is None or style in holders:
                break
            holders.append(style)
            link = style.find(f"{_W}basedOn")
    settings = (holder.find(f"{_W}rPr/{_W}{mark}") for holder in holders)
    setting = next((each for each in settings if each is not None), None)
    return setting is not None and setting.get(f"{_W}val") not in ("0", "false", "off")
