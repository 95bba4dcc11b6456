"""Converts files, bytes, PIL images and matplotlib figures to the log's image payloads."""

import base64
import io
import os
from pathlib import Path
from typing import Any, cast, get_args, get_type_hints

lazy import filetype  # type: ignore[import-untyped]
lazy import PIL.Image
lazy from PIL import ImageOps
lazy from PIL.Image import Image

from ...errors import ValidationError
from ...events.payloads import ImageContent
from ...utils.instances import is_instance

MAX_SIDE_PIXELS = 1568
MAX_IMAGE_BYTES = 4_000_000
MAX_PROMPT_IMAGE_COUNT = 4
MIME_TYPES: tuple[str, ...] = get_args(get_type_hints(ImageContent)["mimeType"])

_MAX_SOURCE_BYTES = 50_000_000
_MAX_SOURCE_PIXELS = 80_000_000
_MAX_NAME_LENGTH = 120
_FIGURE_DPI = 144
_MIN_DPI = 16  # below this matplotlib cannot render text
_RENDERING_INFO_KEYS = {
    *("jfif", "jfif_version", "jfif_unit", "jfif_density", "adobe", "adobe_transform", "progressive"),
    *("progression", "dpi", "aspect", "gamma", "srgb", "chromaticity", "icc_profile", "transparency"),
    *("interlace", "background", "loop", "duration", "timestamp", "Software"),
}
"""The keys of Pillow's `info` that contain no author or location metadata."""


def is_image(value: object) -> bool:
    """Whether `value` is a PIL image or a matplotlib figure."""
    return is_instance(value, "PIL.Image", "Image") or is_instance(value, "matplotlib.figure", "Figure")


def encode_image(source: Any, name: str = "") -> ImageContent:
    """Encode a path, an image file's bytes, a PIL image or a figure. Raises `ValidationError`."""
    is_path = isinstance(source, str | os.PathLike)
    name = (name or (Path(source).name if is_path else ""))[:_MAX_NAME_LENGTH]
    try:
        mime_type, data = _encode_source(_read_image_file(Path(source)) if is_path else source)
    except Exception as error:  # decoders and matplotlib artists raise many exception types
        cause = error if isinstance(error, ValidationError) else f"it could not be read ({error!s:.200})"
        raise ValidationError(f"{name or 'The image'} cannot be used: {cause}.") from None
    return ImageContent(mimeType=cast("Any", mime_type), data=base64.b64encode(data).decode(), name=name)


def encode_images(images: Any) -> list[ImageContent]:
    """Encode a prompt's `images`: one or a list of `encode_image` sources or payloads of an earlier turn."""
    sources = [] if images is None else list(images) if isinstance(images, list | tuple) else [images]
    check_image_count(len(sources))
    return [_encode_prompt_image(source) for source in sources]


def check_image_count(count: int) -> None:
    if count > MAX_PROMPT_IMAGE_COUNT:
        raise ValidationError(f"A prompt takes up to {MAX_PROMPT_IMAGE_COUNT} images; got {count}.")


def _encode_prompt_image(source: Any) -> ImageContent:
    return encode_image(source, str(source.get("name", "")) if isinstance(source, dict) else "")


def _read_image_file(path: Path) -> bytes:
    if not os.path.isfile(path := path.expanduser()):  # noqa: PTH113  (Path raises for a very long name)
        raise ValidationError(f"there is no file at {path!s:.200}")
    with path.open("rb") as file:
        return file.read(_MAX_SOURCE_BYTES + 1)


def _encode_source(source: Any) -> tuple[str, bytes]:
    if isinstance(source, bytes | bytearray | memoryview):
        return _encode_file_bytes(bytes(source))
    if isinstance(source, dict) and "data" in source:
        return _encode_file_bytes(base64.b64decode(source["data"]))
    if is_instance(source, "PIL.Image", "Image"):
        return _reencode_image(source)
    if is_instance(source, "matplotlib.figure", "Figure"):
        inches = source.get_size_inches()
        dpi = max(_MIN_DPI, min(_FIGURE_DPI, MAX_SIDE_PIXELS / max(inches)))
        _check_pixel_count(*(round(side * dpi) for side in inches))
        source.savefig(buffer := io.BytesIO(), format="png", dpi=dpi, bbox_inches="tight")
        return _encode_file_bytes(buffer.getvalue())
    raise ValidationError(
        f"it is a {type(source).__name__}, not a path, bytes, a PIL image or a matplotlib figure"
    )


def _encode_file_bytes(data: bytes) -> tuple[str, bytes]:
    if len(data) > _MAX_SOURCE_BYTES:
        raise ValidationError(f"it is over {_MAX_SOURCE_BYTES // 10**6} MB")
    if (mime_type := filetype.guess_mime(data)) == "image/apng":
        mime_type = "image/png"
    if mime_type not in MIME_TYPES:
        unknown_type_message = "it is no known image" if data else "it is empty"
        message = f"its type is {mime_type}" if mime_type else unknown_type_message
        raise ValidationError(f"{message}. Use PNG, JPEG, WebP or GIF")
    return _reencode_if_needed(mime_type, data)


def _reencode_if_needed(mime_type: str, data: bytes) -> tuple[str, bytes]:
    """Return `data` unchanged if it needs no conversion, to avoid quality loss; otherwise re-encode it."""
    with PIL.Image.open(io.BytesIO(data)) as image:
        if (
            max(image.size) > MAX_SIDE_PIXELS
            or len(data) > MAX_IMAGE_BYTES
            or mime_type == "image/gif"  # Gemini rejects GIFs, and OpenAI animated ones
        ):
            return _reencode_image(image)
        image.load()  # a truncated file fails here, not at the provider
        # Metadata may contain a photo's location, as well as its orientation.
        if image.getexif() or image.info.keys() - _RENDERING_INFO_KEYS:
            return _reencode_image(image)
    return mime_type, data


def _check_pixel_count(width: int, height: int) -> None:
    if not 0 < width * height <= _MAX_SOURCE_PIXELS:
        raise ValidationError(f"it has {width:,} × {height:,} pixels; the limit is {_MAX_SOURCE_PIXELS:,}")


def _reencode_image(source: Image) -> tuple[str, bytes]:
    _check_pixel_count(*source.size)
    image = ImageOps.exif_transpose(source)
    if image.mode.startswith("I;16"):  # a plain conversion would clip nearly everything to white
        image = image.convert("I").point(lambda level: level / 256)
    elif image.mode in ("I", "F"):
        low, high = cast("tuple[float, float]", image.getextrema())
        if high > 255 or low < 0 or high <= 1:
            image = image.convert("F").point(lambda level: (level - low) * (255 / ((high - low) or 1)))
    image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    image.info = {key: value for key, value in image.info.items() if key in _RENDERING_INFO_KEYS}
    image.thumbnail((MAX_SIDE_PIXELS, MAX_SIDE_PIXELS))
    if source.format not in ("JPEG", "MPO"):
        image.save(lossless := io.BytesIO(), "PNG", compress_level=3)
        if lossless.tell() <= MAX_IMAGE_BYTES:
            return "image/png", lossless.getvalue()
    image_format = "WEBP" if image.mode == "RGBA" else "JPEG"
    image.save(lossy := io.BytesIO(), image_format, quality=85, alpha_quality=70)
    return f"image/{image_format.lower()}", lossy.getvalue()
