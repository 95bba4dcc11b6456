"""Detects API errors that are caused by the images in a request."""

import re

from .errors import ApiError

_ERROR_STATUSES = (400, 404, 415, 422, 500)
_IMAGES_UNSUPPORTED_PATTERN = re.compile(
    r"(not|n't) support (image input|images|vision|multi-?modal)|not a (multi-?modal|vision)"
    r"|image_url is only supported|image input (modality )?is not (supported|enabled)"
    r"|no endpoints found that support image|content.{0,3} must be a string|unknown variant .?image_url",
    re.I,
)
_IMAGE_ERROR_PATTERN = re.compile(r"image|\bvision\b|multi-?modal|inline_?data|payload size", re.I)


def is_image_error(error: Exception) -> bool:
    if not isinstance(error, ApiError):
        return False
    mentions_images = is_images_unsupported_error(error) or bool(_IMAGE_ERROR_PATTERN.search(error.message))
    return error.status == 413 or (error.status in _ERROR_STATUSES and mentions_images)


def is_images_unsupported_error(error: Exception) -> bool:
    """Whether `error` says that the model accepts no images, as opposed to one image or its size."""
    return isinstance(error, ApiError) and bool(_IMAGES_UNSUPPORTED_PATTERN.search(error.text))
