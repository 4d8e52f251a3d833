"""The text of a screenshot, by OCR."""

import io
import warnings
from functools import cache
from typing import Any

from geocore.errors import InputError, missing_extra
from geocore.formats.limits import IMAGE_PIXELS
from geocore.formats.source import Source

EXTENSIONS = (".png", ".jpg", ".jpeg", ".webp", ".bmp")


def read_image(source: Source) -> str:
    """A line a paragraph: lines that only wrapped are joined again, or names would be cut in two."""
    from PIL import Image, ImageOps

    data = source.data
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            opened = Image.open(io.BytesIO(data))
        if opened.width * opened.height > IMAGE_PIXELS:
            raise Image.DecompressionBombError
        picture = ImageOps.exif_transpose(opened).convert("RGBA")
    except Image.DecompressionBombError as error:
        raise InputError(f"{source.name}: the image has over {IMAGE_PIXELS:,} pixels. Cut it into parts.") from error
    except (OSError, ValueError) as error:
        raise InputError(f"{source.name}: this image cannot be read. Save it again as PNG or JPEG.") from error
    picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB")
    return _paragraphs(_lines(picture, _engine(source.name)))


def _lines(picture: Any, engine: Any) -> list[tuple[float, float, str]]:
    """Each line's right edge, height and text. A long screenshot is read in overlapping strips, not shrunk."""
    step, margin, pieces = max(1500, picture.width), 120, []
    for top in range(0, picture.height, step):
        above = max(0, top - margin)
        found = engine(picture.crop((0, above, picture.width, min(picture.height, top + step + margin))))
        for box, words in zip(found.boxes if found.txts else (), found.txts or (), strict=True):
            (left, high), (right, low) = box.min(axis=0), box.max(axis=0)
            if top <= (middle := above + (high + low) / 2) < top + step:
                pieces.append((middle, left, right, low - high, words))
    rows: list[list[Any]] = []
    for piece in sorted(pieces):
        if rows and piece[0] - rows[-1][0][0] < piece[3] / 2:
            rows[-1].append(piece)
        else:
            rows.append([piece])
    rows = [sorted(row, key=lambda piece: piece[1]) for row in rows]
    return [(row[-1][2], row[-1][3], " ".join(piece[4] for piece in row)) for row in rows]


def _paragraphs(lines: list[tuple[float, float, str]]) -> str:
    margin = max((right for right, _, _ in lines), default=0)
    wraps = [
        right > margin - 1.5 * height and len(words) > 12 and words[-1] not in "。：:" for right, height, words in lines
    ]
    return "".join(
        words + ("" if wrapped else "\n") for (_, _, words), wrapped in zip(lines, wraps, strict=True)
    ).strip()


def _engine(name: str) -> Any:
    try:
        return _load_engine()
    except ModuleNotFoundError as error:
        raise missing_extra(f"{name}: reading images", "ocr") from error


@cache
def _load_engine() -> Any:
    from rapidocr import RapidOCR

    return RapidOCR(params={"Global.log_level": "error", "Global.use_cls": False})
