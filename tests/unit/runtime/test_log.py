import random

from atlas_widgets.events.log import Log
from atlas_widgets.events.wire import create_event
from atlas_widgets.utils.json_codec import encode_json


def test_any_slicing_of_a_growing_log_adds_up_to_the_whole():
    rng = random.Random(1)
    log, written, read, position = Log(), {"a": "", "b": ""}, {"a": "", "b": ""}, 0
    log.start_run({"turn": False})
    for name in written:
        log.append(create_event("TEXT_MESSAGE_START", messageId=name, role="user"))
    slices = []
    for _ in range(2000):
        name = "a" if rng.random() < 0.9 else "b"
        delta = "".join(rng.choices("xy\r\n😊\ud83d", k=rng.randrange(4)))
        written[name] += delta
        log.append(create_event("TEXT_MESSAGE_CONTENT", messageId=name, delta=delta))
        if rng.random() < 0.3:
            slices.append((position, log.position, log.get_events(position)))
            position = log.position
    slices.append((position, log.position, log.get_events(position)))

    for start, end, events in slices:
        assert [e.get("delta") for e in events] == [e.get("delta") for e in log.get_events(start, end)]
        for log_event in events:
            if "delta" in log_event:
                read[log_event["messageId"]] += log_event["delta"]
    assert read == written
    assert [prompt.text for prompt in log.reducer.history] == list(written.values())
    assert b"\\ud83d" in encode_json(log.get_events())
