import base64
import io

import pytest
from mcp import types
from PIL import Image
from support.agents import create_conversation, serialize_events

from atlas_widgets.testing import call
from atlas_widgets.tools.mcp import mcp_tools

from .servers import create_custom_server


def call_with_result(*content, **fields):
    server = create_custom_server("get", result=types.CallToolResult(content=list(content), **fields))
    with mcp_tools(server, trusted=["get"]) as tools:
        chat = create_conversation(call("get"), "Done.", tools=[tools])
        [tool_call] = chat.ask("Go").tool_calls
    image_groups = [
        event["value"]["pictures"] for event in serialize_events(chat) if event.get("name") == "PICTURES"
    ]
    return tool_call, [image for result_images in image_groups for image in result_images]


def create_text_content(value):
    return types.TextContent(text=value)


def create_png():
    Image.new("RGB", (2, 2)).save(file := io.BytesIO(), "PNG")
    return base64.b64encode(file.getvalue()).decode()


@pytest.mark.parametrize(
    ("texts", "data", "result"),
    [
        (["One", "Two"], None, "One\n\nTwo"),
        (['{"a": 1}'], {"a": 1}, {"a": 1}),
        (["Hi"], {"result": "Hi"}, "Hi"),
        ([], {"result": []}, []),
        (["Stale by a day"], {"a": 1}, {"text": "Stale by a day", "data": {"a": 1}}),
    ],
)
def test_text_and_structured_content_are_deduplicated(texts, data, result):
    assert call_with_result(*map(create_text_content, texts), structured_content=data)[0].result == result


def test_images_are_attached_up_to_a_limit():
    blob = types.BlobResourceContents(uri="shop://logo", mime_type="image/png", blob=create_png())
    images = [types.ImageContent(data=create_png(), mime_type="image/png")] * 4
    tool_call, result_images = call_with_result(
        create_text_content("Logos"), types.EmbeddedResource(resource=blob), *images
    )
    assert (len(result_images), tool_call.result) == (
        4,
        "Logos\n\n[An image was left out: a result may have 4.]",
    )


def test_an_image_only_result_has_placeholder_text_for_the_model():
    tool_call, [image] = call_with_result(types.ImageContent(data=create_png(), mime_type="image/png"))
    assert (image["data"], "only pictures" in tool_call.output) == (create_png(), True)


def test_a_broken_image_does_not_fail_the_call():
    tool_call, result_images = call_with_result(types.ImageContent(data="bm90", mime_type="image/png"))
    assert (tool_call.status, result_images, "An image was left out" in tool_call.output) == (
        "done",
        [],
        True,
    )


def test_resources_and_audio_are_described():
    tool_call, _ = call_with_result(
        types.EmbeddedResource(resource=types.TextResourceContents(uri="shop://hours", text="9 to 5")),
        types.EmbeddedResource(resource=types.BlobResourceContents(uri="shop://db", blob="AAAA")),
        types.ResourceLink(name="prices", uri="shop://prices"),
        types.AudioContent(data="AAAA", mime_type="audio/wav"),
    )
    assert tool_call.result.split("\n\n") == [
        "[shop://hours]\n9 to 5",
        "[shop://db (binary), left out]",
        "[Link to prices: shop://prices]",
        "[Audio (audio/wav), left out]",
    ]


def test_an_error_with_no_text_is_still_an_error():
    tool_call, _ = call_with_result(is_error=True)
    assert (tool_call.status, "did not say why" in tool_call.output) == ("error", True)


def test_text_too_deep_to_parse_is_kept_beside_the_data():
    deep = "[" * 100_000
    tool_call, _ = call_with_result(create_text_content(deep), structured_content={"a": 1})
    assert (tool_call.status, tool_call.result) == ("done", {"text": deep, "data": {"a": 1}})
