import concurrent.futures

import ipyleaflet
import pytest
from support.agents import create_conversation, wait_until

from atlas_widgets import Agent, AtlasChat, ItineraryMap
from atlas_widgets.itinerary.model import Stop
from atlas_widgets.itinerary.projection import project_stop

LISBON, BERLIN, PORTO = (38.72, -9.14), (52.52, 13.4), (41.15, -8.61)


def set_stops(chat, *coordinates, **extra):
    stops = [
        {"name": f"Place {n}", "lat": lat, "lng": lng, **extra} for n, (lat, lng) in enumerate(coordinates)
    ]
    chat.state = {"itinerary": {"stops": stops}}
    wait_until(lambda: chat.session.callbacks.is_drained)


def assert_in_view(itinerary_map, width, height):
    x, y = project_stop(Stop(0, "", *itinerary_map.center, "stop", ()), itinerary_map.zoom)
    for stop in itinerary_map.stops:
        px, py = project_stop(stop, itinerary_map.zoom)
        assert (abs(px - x) < width / 2, abs(py - y) < height / 2) == (True, True)


def test_the_view_is_computed_in_a_worker_with_no_browser():
    chat = create_conversation()
    with concurrent.futures.ThreadPoolExecutor(1) as pool:
        itinerary_map = pool.submit(ItineraryMap, chat).result()
        pool.submit(set_stops, chat, LISBON).result()
        assert (itinerary_map.center, itinerary_map.zoom) == (pytest.approx(LISBON), 15)
        pool.submit(set_stops, chat, BERLIN, LISBON, PORTO).result()
    assert (
        isinstance(itinerary_map, ipyleaflet.Map),
        len(itinerary_map.pins.layers),
        itinerary_map.zoom,
    ) == (True, 3, 4)
    for size in [(300, 200), (1200, 900)]:
        itinerary_map.resize(*size)
        assert_in_view(itinerary_map, *size)
    set_stops(chat)
    assert (itinerary_map.pins.layers, itinerary_map.route.locations) == ((), [])


def test_a_trip_across_the_date_line_goes_the_short_way():
    chat = create_conversation()
    itinerary_map = ItineraryMap(chat)
    set_stops(chat, (-18.1, 178.4), (-13.8, -171.8))
    assert [lng for _, lng in itinerary_map.route.locations] == pytest.approx([178.4, 188.2])
    assert (itinerary_map.center[1], itinerary_map.zoom) == (pytest.approx(183.3), 5)


def test_stops_that_cannot_be_placed_are_named_and_keep_the_numbering():
    chat = create_conversation()
    itinerary_map = ItineraryMap(chat)
    set_stops(chat, (200, 0), ("north", 0), LISBON)
    assert ([stop.number for stop in itinerary_map.stops], itinerary_map.note.endswith("stop 1, 2.")) == (
        [3],
        True,
    )


def test_text_in_a_pin_stays_text():
    chat = create_conversation()
    itinerary_map = ItineraryMap(chat)
    set_stops(
        chat, LISBON, **dict.fromkeys(["name", "note", "kind", "time", "day", "category"], '"><img src=x>')
    )
    assert "<img" not in itinerary_map.pins.layers[0].icon.html


def test_the_basemap_can_be_changed_and_keeps_its_attribution():
    itinerary_map = AtlasChat(Agent("a")).map
    assert "OpenStreetMap" in itinerary_map.layers[0].attribution
    itinerary_map.basemap = {"url": "http://127.0.0.1:1/{z}/{x}/{y}.png", "attribution": "Our tiles"}
    assert [layer.attribution for layer in itinerary_map.layers if layer.base] == ["Our tiles"]
