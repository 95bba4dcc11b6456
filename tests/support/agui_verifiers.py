"""Two third-party AG-UI stream validators. Each detects errors that the other misses."""

import json
import subprocess

from ag_ui_validate import ValidatorOptions, create_validator

from .paths import ROOT

_UNKNOWN_CALL = "AGUI207"


def assert_verified(events, *, allow=()):
    """Assert that `events`, of one or more runs, pass ag-ui-validate and the official client."""
    assert events
    assert _get_validator_errors(events, allow) == []
    assert _get_client_errors(events) == []


def _get_validator_errors(events, allow):
    # The validator resets its call IDs after each run, so results of resumed calls are checked here.
    options = ValidatorOptions(severity_overrides=dict.fromkeys([_UNKNOWN_CALL, *allow], "off"))
    validator, started_call_ids, diagnostics = create_validator(options), set(), []
    for event in events:
        diagnostics += validator.feed(event)
        if event["type"] in ("TOOL_CALL_START", "TOOL_CALL_CHUNK"):
            started_call_ids.add(event.get("toolCallId"))
        elif event["type"] == "TOOL_CALL_RESULT" and _UNKNOWN_CALL not in allow:
            assert event["toolCallId"] in started_call_ids, f"A result for a call that never started: {event}"
    return [diagnostic for diagnostic in diagnostics + validator.finalize() if diagnostic.severity == "error"]


def _get_client_errors(events):
    runs = []
    for event in events:
        if event["type"] == "RUN_STARTED" or not runs:
            runs.append([])
        runs[-1].append(event)
    script = ROOT / "js/tests/verify-ag-ui.mjs"
    process = subprocess.run(
        ["node", script], input=json.dumps(runs), capture_output=True, text=True, timeout=60
    )
    assert process.returncode == 0, process.stderr
    return json.loads(process.stdout)
