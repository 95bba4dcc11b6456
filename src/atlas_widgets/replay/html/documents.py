"""Renders a recording as a cell output or a standalone HTML page."""

import base64
import functools
import hashlib
from collections.abc import Mapping, Sequence

from ... import assets
from ...events.wire import Event, is_turn_start
from ...utils.json_codec import encode_json
from ...utils.markup import Markup, join_html, render_html
from ..jsonl import dump_log
from .chunks import get_required_chunks
from .markup import format_count
from .packing import pack_content
from .props import build_player_props, compute_final_state
from .route import render_route
from .transcript import NO_TYPESET_CLASSES, render_collapsible, render_runs

# An iframe inherits `prefers-color-scheme` from its element, which passes the notebook theme to the sandbox.
_OUTPUT_STYLES = """
[data-jp-theme-light=true] .atlas-record>iframe,.vscode-light .atlas-record>iframe{color-scheme:light}
[data-jp-theme-light=false] .atlas-record>iframe,.vscode-dark .atlas-record>iframe,
[theme=dark] .atlas-record>iframe{color-scheme:dark}"""
_COMMON_STYLES = """
:root{color-scheme:light dark;font:14px/1.5 system-ui,sans-serif}
body{margin:0}
.atlas-replay{height:100%}"""
_FRAME_STYLES = "#atlas-stage{height:100vh}"
# A long transcript is slow to lay out, so layout waits 3 s for the player to start and collapse it.
_PAGE_STYLES = """
:root{color:#1f2328;background:#fff}
@media (prefers-color-scheme:dark){:root{color:#e6e8eb;background:#16181d}}
body{max-width:1200px;margin:auto;padding:12px}
#atlas-stage:has(.atlas-replay){height:max(420px,100dvh - 60px);margin-bottom:8px}
#atlas-stage:empty+details{max-width:780px;margin:auto}
@keyframes atlas-unlaid{from,to{content-visibility:hidden}}
@media (scripting:enabled){#atlas-stage:empty+details>div{animation:atlas-unlaid 3s}}
.atlas-record-run :is(td,th){padding:4px 10px;border-bottom:1px solid #8884;text-align:left}"""


def render_notebook_output(events: Sequence[Event], title: str, modules: Mapping[str, str]) -> str:
    """Render the sandboxed player and the transcript, which stays open if the host strips the player."""
    # As text, since it goes in an attribute.
    frame = str(_render_document(events, title, modules, _FRAME_STYLES))
    return render_html(
        t'<div class="atlas-record {NO_TYPESET_CLASSES}"><style>{Markup(_OUTPUT_STYLES)}</style>'
        t'<iframe sandbox="allow-scripts allow-popups allow-popups-to-escape-sandbox" '
        t'allow="clipboard-write *" title="Replay: {title}" '
        t'style="display:block;width:100%;height:620px;border:0" '
        t'onload="this.nextElementSibling.open=false" srcdoc="{frame}"></iframe>'
        t"{_render_transcript(events, title)}</div>"
    )


def render_standalone_page(events: Sequence[Event], title: str, modules: Mapping[str, str]) -> str:
    """Render one file that needs no network, and is readable without scripts."""
    return _render_document(events, title, modules, _PAGE_STYLES, _render_transcript(events, title))


def _render_transcript(events: Sequence[Event], title: str) -> str:
    turn_count = sum(map(is_turn_start, events))
    summary = " · ".join(filter(None, ("Transcript", title, format_count(turn_count, "turn"))))
    body = join_html([render_runs(events), render_route(compute_final_state(events))])
    return render_collapsible(body, summary, is_open=True, css_class="atlas-record-transcript")


def _render_document(
    events: Sequence[Event], title: str, modules: Mapping[str, str], styles: str, transcript: str = ""
) -> str:
    props = build_player_props(events, title, modules)
    del props["events"]  # the player reads them from the log
    scripts = join_html(map(_pack_script, ["player", "inspector", *get_required_chunks(events)]))
    boot_script = assets.read_script("boot").strip()
    return render_html(
        t"<!doctype html><html lang=en><head><meta charset=utf-8>"
        t"<meta http-equiv=Content-Security-Policy "
        t'content="{Markup(_build_content_security_policy(boot_script))}">'
        t'<meta name=viewport content="width=device-width"><meta name=referrer content=no-referrer>'
        t'<meta http-equiv=x-dns-prefetch-control content=off><link rel=icon href="data:,">'
        t"<title>{title}</title><style>{Markup(_COMMON_STYLES + styles)}</style></head>"
        t'<body><main class="atlas-record"><div id=atlas-stage></div>{transcript}</main>'
        t"{pack_content('log', dump_log(list(events), title))}"
        t"{pack_content('props', encode_json(props))}{scripts}"
        t"<script type=module>{Markup(boot_script.decode())}</script></body></html>"
    )


def _build_content_security_policy(boot_script: bytes) -> str:
    """Allow only `boot_script` and blob scripts. Images and media may load: cards require a click first."""
    digest = base64.b64encode(hashlib.sha256(boot_script).digest()).decode()
    return (
        f"default-src 'none'; script-src 'sha256-{digest}' blob:; worker-src blob:; "
        "style-src 'unsafe-inline'; img-src data: https: http:; media-src https: http:; "
        "base-uri 'none'; form-action 'none'"
    )


@functools.cache
def _pack_script(name: str) -> str:
    return pack_content(name, assets.read_script(name))
