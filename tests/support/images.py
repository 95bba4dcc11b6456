"""Helpers that create test images and decode the images sent to a model."""

import base64
import io

from PIL import Image


def create_image_bytes(size=(8, 6), kind="PNG", colour="red", **options):
    Image.new("RGB", size, colour).save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def create_rotated_photo():
    """Return an 80x40 JPEG, blue on the left, that its EXIF orientation rotates to 40x80, blue on top."""
    image, exif = Image.new("RGB", (80, 40), "red"), Image.Exif()
    image.paste("blue", (0, 0, 40, 40))
    exif[0x0112] = 6
    image.save(file := io.BytesIO(), "JPEG", exif=exif)
    return file.getvalue()


def decode_image(image_data):
    return Image.open(io.BytesIO(base64.b64decode(image_data["data"], validate=True)))


def is_upright(image):
    red, _, blue = image.convert("RGB").getpixel((35, 5))
    return image.size == (40, 80) and blue > 200 > red and 0x0112 not in image.getexif()
