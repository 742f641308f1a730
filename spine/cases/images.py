"""Check that a file is an image that every route can take."""

import warnings
from pathlib import Path

from spine.readers.limits import MAX_IMAGE_BYTES, MAX_IMAGE_SIDE

EXTENSIONS = {"PNG": "png", "JPEG": "jpg", "MPO": "jpg", "WEBP": "webp", "GIF": "gif"}
_TOO_WIDE = f"larger than the limit of {MAX_IMAGE_SIDE:,} pixels a side; scale it down"


def image_problem(path: Path) -> str:
    """What is wrong with the image, or nothing. It is decoded in full."""
    from PIL import Image

    try:
        if not path.is_file():
            return "no such file (a path is read from the table's folder)"
        if path.stat().st_size > MAX_IMAGE_BYTES:
            return f"larger than the limit of {MAX_IMAGE_BYTES:,} bytes; scale it down"
        with warnings.catch_warnings(action="ignore"), Image.open(path) as image:
            if image.format not in EXTENSIONS:
                return f"{image.format} is not taken; save it as PNG, JPEG, WebP or GIF"
            if max(image.size) > MAX_IMAGE_SIDE:
                return _TOO_WIDE
            image.load()
    except Image.DecompressionBombError:
        return _TOO_WIDE
    except (OSError, SyntaxError, ValueError) as error:
        return getattr(error, "strerror", None) or "corrupt, or not an image"
    return ""
