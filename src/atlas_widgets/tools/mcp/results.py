"""Converts an MCP server's response to a tool result."""

import base64
import json
from typing import Any

from mcp import types

from ...errors import ToolError
from ...events.payloads import ImageContent
from ..results.images import encode_image
from ..results.with_images import ResultWithImages

MAX_IMAGE_COUNT = 4


def convert_result(response: types.CallToolResult) -> Any:
    images: list[ImageContent] = []
    texts = [text for block in response.content if (text := _convert_block(block, images))]
    data = response.structured_content
    if response.is_error:
        details = "" if data is None else json.dumps(data, ensure_ascii=False)
        raise ToolError("\n\n".join(texts) or details or "The tool failed, and its server did not say why.")
    result = "\n\n".join(texts) if data is None else _merge_structured_content(data, texts)
    if not images:
        return result
    return ResultWithImages("The tool returned only pictures." if result == "" else result, images)


def _merge_structured_content(data: Any, texts: list[str]) -> Any:
    """Combine `data` with `texts`, dropping any text that only duplicates the structured content."""
    # SDK servers wrap non-object values in {"result": ...}, and send one text block per list item.
    value = data["result"] if isinstance(data, dict) and data.keys() == {"result"} else data
    items = value if isinstance(value, list) else []
    if len(items) == len(texts) and all(map(_is_duplicate_text, texts, items, strict=False)):
        return value
    extra_texts = [
        text for text in texts if not (_is_duplicate_text(text, data) or _is_duplicate_text(text, value))
    ]
    return {"text": "\n\n".join(extra_texts), "data": value} if extra_texts else value


def _is_duplicate_text(text: str, value: Any) -> bool:
    try:
        return bool(text == value or json.loads(text) == value)
    except ValueError, RecursionError:
        return False


def _convert_block(block: types.ContentBlock, images: list[ImageContent]) -> str:
    """Return `block` as text. An image is appended to `images` instead."""
    match block:
        case types.TextContent():
            return block.text
        case types.ImageContent():
            return _add_image(block.data, f"image {len(images) + 1}", images)
        case types.AudioContent():
            return f"[Audio ({block.mime_type}), left out]"
        case types.ResourceLink():
            return f"[Link to {block.name}: {block.uri}] {block.description or ''}".strip()
    resource = block.resource
    if isinstance(resource, types.TextResourceContents):
        return f"[{resource.uri}]\n{resource.text}"
    if (resource.mime_type or "").startswith("image/"):
        return _add_image(resource.blob, resource.uri, images)
    return f"[{resource.uri} ({resource.mime_type or 'binary'}), left out]"


def _add_image(encoded: str, name: str, images: list[ImageContent]) -> str:
    if len(images) == MAX_IMAGE_COUNT:
        return f"[An image was left out: a result may have {MAX_IMAGE_COUNT}.]"
    try:
        images.append(encode_image(base64.b64decode(encoded), name))
    except ValueError as error:  # the call succeeded, so an invalid image must not fail it
        return f"[An image was left out: {error}]"
    return ""
