"""Image, video, audio and icon components. No URL is fetched until the user clicks."""

from typing import Literal

from pydantic import Field

from .component import Component
from .part import Part
from .values import Binding, Str

IconName = Literal[
    "accountCircle", "add", "arrowBack", "arrowForward", "attachFile", "calendarToday", "call", "camera",
    "check", "close", "delete", "download", "edit", "event", "error", "fastForward", "favorite",
    "favoriteOff", "folder", "help", "home", "info", "locationOn", "lock", "lockOpen", "mail", "menu",
    "moreVert", "moreHoriz", "notificationsOff", "notifications", "pause", "payment", "person", "phone",
    "photo", "play", "print", "refresh", "rewind", "search", "send", "settings", "share", "shoppingCart",
    "skipNext", "skipPrevious", "star", "starHalf", "starOff", "stop", "upload", "visibility",
    "visibilityOff", "volumeDown", "volumeMute", "volumeOff", "volumeUp", "warning",
]  # fmt: skip
ImageVariant = Literal["icon", "avatar", "smallFeature", "mediumFeature", "largeFeature", "header"]


class SvgPath(Part):
    """The `d` of a filled SVG path in a 24 by 24 box."""

    svg_path: str = Field(kw_only=False)


class Icon(Component):
    """A small symbol."""

    name: IconName | SvgPath | Binding = Field(kw_only=False)


class Image(Component):
    """A picture, loaded when clicked."""

    url: Str = Field(kw_only=False)
    description: Str | None = None
    fit: Literal["contain", "cover", "fill", "none", "scaleDown"] = "fill"
    variant: ImageVariant = "mediumFeature"


class Video(Component):
    """A video, loaded when clicked."""

    url: Str = Field(kw_only=False)


class AudioPlayer(Component):
    """A recording, loaded when clicked."""

    url: Str = Field(kw_only=False)
    description: Str | None = None
