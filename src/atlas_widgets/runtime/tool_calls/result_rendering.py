"""Renders a tool's return value as text for the model and as a card for the user."""

import dataclasses
from typing import Any

from ...tools.builtin.render_ui import ModelGeneratedMessages, is_surface
from ...tools.capture import figures
from ...tools.capture.output import OutputCapture
from ...tools.choice import Choice
from ...tools.context import ToolContext
from ...tools.results.reprs import RenderedOutput, render_object, truncate_html
from ...tools.results.with_images import ResultWithImages
from ...tools.tool import AnyTool
from ...utils.markup import render_html
from ..callback_queue import resolve_awaitable
from ..state.surfaces import SurfaceRegistry
from . import results
from .results import ToolCallResult
lazy from ...tools.hooks import call_hook
lazy from ...tools.results.images import encode_image, is_image
lazy from ...tools.results.summary import format_result, is_structured
lazy from ...tools.signature import Arguments


def render_result(
    surfaces: SurfaceRegistry, tool: AnyTool, arguments: Arguments, context: ToolContext, result: Any
) -> ToolCallResult:
    if isinstance(result, ResultWithImages):
        call_result = render_result(surfaces, tool, arguments, context, result.result)
        return dataclasses.replace(call_result, images=[*result.images, *call_result.images])
    if isinstance(result, Choice):
        return ToolCallResult("done", "", result=result)
    try:
        if surfaces.find_updated_card_id(result):
            surfaces.show_surface(result, partial=False)
            return ToolCallResult("done", "The card is now up to date.", result=result)
        if is_surface(result):
            surface = surfaces.compile_source(result)
            call_result = ToolCallResult(
                "done", "The card is now shown to the user.", result=result, surface=surface
            )
            if isinstance(result, ModelGeneratedMessages):
                return call_result
            return dataclasses.replace(
                call_result, model_suffix=f" It holds: {format_result(surface.operations)}"
            )
        rendered = None if tool.card else _render_rich_result(result)
        if rendered is None:
            call_result = ToolCallResult(
                "done", format_result(result), result=result, is_json=not isinstance(result, str)
            )
        elif rendered.image:
            model_prefix = f"A picture, now shown to the user: {format_result(rendered.text)}"
            call_result = ToolCallResult(
                "done", "", model_prefix=model_prefix, result=result, images=[rendered.image]
            )
        else:
            call_result = ToolCallResult(
                "done", format_result(rendered.text), result=result, html=rendered.html
            )
    except Exception as error:
        return dataclasses.replace(results.create_error_result(error), result=result).prepend_note(
            "The tool ran, but what it returned could not be shown."
        )
    try:
        tree = tool.card and resolve_awaitable(call_hook(tool.card, arguments, context, result))
        return (
            call_result
            if tree is None
            else dataclasses.replace(call_result, surface=surfaces.compile_source(tree))
        )
    except Exception as error:  # the tool has already run, so a card error must not fail the call
        error_message = f"The card for this result could not be drawn. {type(error).__name__}: {error}"
        return dataclasses.replace(call_result, surface_error=error_message).prepend_note(error_message)


def render_image(image: Any) -> RenderedOutput:
    """Render `image`. A figure's titles and labels are its alt text, for screen readers and text models."""
    if (figure := figures.get_figure(image)) is None:
        return RenderedOutput("Image", image=encode_image(image, "Image"))
    figures.close_figure(figure)  # otherwise the inline backend would also display it in a cell
    labels = [
        label for axes in figure.axes for label in (axes.get_title(), axes.get_ylabel(), axes.get_xlabel())
    ]
    name = ", ".join(dict.fromkeys(filter(None, [figure.get_suptitle(), *labels])))[:200] or "Figure"
    return RenderedOutput(name, image=encode_image(figure, name))


def attach_captured_output(
    call_result: ToolCallResult, capture: OutputCapture, *, sends_output: bool
) -> ToolCallResult:
    """Add the tool's displayed output to `call_result`. Its printed output is already on the card."""
    outputs = capture.displays
    if markup := "".join(f"<div>{rendered.html}</div>" for rendered in outputs if rendered.html):
        is_plain = (
            call_result.status == "done"
            and call_result.text
            and not (call_result.is_json or call_result.surface)
        )
        result_html = call_result.html or (render_html(t"<pre>{call_result.text}</pre>") if is_plain else "")
        call_result = dataclasses.replace(call_result, html=truncate_html(markup) + result_html)
    images = [rendered.image for rendered in outputs if rendered.image]
    call_result = dataclasses.replace(call_result, images=[*images, *call_result.images])
    if not sends_output:
        return call_result
    parts = {
        "Printed": capture.printed,
        "Displayed": format_result("\n".join(rendered.text for rendered in outputs)),
        "Raised": call_result.traceback,
    }
    model_prefix = "".join(f"[{label}]\n{text.rstrip()}\n" for label, text in parts.items() if text)
    return (
        dataclasses.replace(call_result, model_prefix=f"{model_prefix}[Result]\n{call_result.model_prefix}")
        if model_prefix
        else call_result
    )


def _render_rich_result(result: Any) -> RenderedOutput | None:
    if figures.get_figure(result) is not None or is_image(result):
        return render_image(result)
    return None if is_structured(result) else render_object(result)
