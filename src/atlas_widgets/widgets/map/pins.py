"""Renders a stop's pin as HTML for Leaflet. All text is escaped."""

from ...itinerary.model import KIND_COLOURS, Stop
from ...itinerary.projection import PIN_SIZE
from ...utils.markup import join_html, render_html

# The map can be displayed without the chat, so pins include their own stylesheet.
PIN_STYLES = f"""<style>
.leaflet-div-icon:has(.atlas-pin){{border:0;background:none}}
.atlas-pin{{position:absolute;display:grid;place-items:center;box-sizing:border-box;width:{PIN_SIZE}px;
height:{PIN_SIZE}px;transform:translate(-50%,-50%);border:2px solid #fff;border-radius:50%;color:#fff;
font:600 12px/1 system-ui,sans-serif;box-shadow:0 1px 4px #0007}}
.atlas-pin-origin,.atlas-pin-stay{{border-radius:8px}}
.atlas-pin-card{{display:none;position:absolute;width:max-content;max-width:200px;padding:6px 10px;
border-radius:8px;background:#1f2328;color:#fff;font:12px/1.45 system-ui,sans-serif;overflow-wrap:anywhere;
pointer-events:none;box-shadow:0 0 0 1px #fff3,0 2px 8px #0006}}
.atlas-pin-sheet>*{{position:absolute}}
.atlas-pin-sheet>:is(:hover,:focus-visible){{z-index:1}}
.atlas-pin-card>*{{display:block}}
.leaflet-div-icon:is(:hover,:focus-visible) .atlas-pin-card{{display:block}}
</style>"""


def render_pin(stop: Stop, offset: tuple[int, int], flip: tuple[bool, bool]) -> str:
    """Render `stop`. `flip` is whether the tooltip opens (leftwards, upwards), to stay inside the map."""
    x, y = offset
    colour = KIND_COLOURS[stop.kind]
    horizontal_style = f"right:{-x - PIN_SIZE // 2}px" if flip[0] else f"left:{x - PIN_SIZE // 2}px"
    vertical_style = f"bottom:{PIN_SIZE - 8 - y}px" if flip[1] else f"top:{PIN_SIZE - 8 + y}px"
    lines = join_html(t"<span>{line[:300]}</span>" for line in stop.details)
    name = stop.name[:200]
    return render_html(
        t'<span class="atlas-pin atlas-pin-{stop.kind}" role="img" aria-label="{stop.number}. {name}" '
        t'style="left:{x}px;top:{y}px;background:{colour}">{stop.number}</span>'
        t'<span class="atlas-pin-card" style="{horizontal_style};{vertical_style}"><b>{name}</b>'
        t"{lines}</span>"
    )
