"""Buffers uploaded images. Each is a separate message, since Jupyter drops messages over 10 MB."""

from collections import defaultdict, deque
from collections.abc import Sequence

from ...errors import ValidationError
from ...events.payloads import ImageContent
from ...tools.results.images import MAX_PROMPT_IMAGE_COUNT, check_image_count, encode_image


class Attachments:
    def __init__(self) -> None:
        self._images_by_client: defaultdict[str, deque[bytes]] = defaultdict(
            lambda: deque(maxlen=MAX_PROMPT_IMAGE_COUNT)
        )

    def add_images(self, client_id: str, buffers: Sequence[memoryview]) -> None:
        self._images_by_client[client_id].extend(map(bytes, buffers))

    def pop_images(self, client_id: str, names: Sequence[str]) -> list[ImageContent]:
        """Clear the buffer of `client_id` and return its latest images, one for each of `names`."""
        buffered_images = list(self._images_by_client.pop(client_id, ()))
        check_image_count(len(names))
        if len(buffered_images) < len(names):
            raise ValidationError("An image did not reach the kernel. Send the message again.")
        return list(
            map(encode_image, buffered_images[len(buffered_images) - len(names) :], names, strict=False)
        )
