"""Geocoding with geopy's Nominatim client against a loopback server."""

import json
from urllib.parse import parse_qs, urlsplit

import pytest
from geopy.extra.rate_limiter import RateLimiter
from geopy.geocoders import Nominatim
from support.http import QuietHandler, run_server

from atlas_widgets.errors import ValidationError
from atlas_widgets.testing import ScriptedModel, call
from atlas_widgets.travel import trip_architect

# Coordinates written by a language model without a reference source.
MADRID, PRADO, TOLEDO, OHIO = (40.417, -3.704), (40.414, -3.692), (39.857, -4.024), (41.654, -83.538)
BARCELONA, NEW_YORK, MOMA = (41.383, 2.177), (40.713, -74.006), (40.762, -73.978)
HITS = {
    "Madrid": [MADRID],
    "Spain": [(39.326, -4.838, ["35.9", "43.8", "-9.4", "4.4"])],
    "Toledo": [OHIO, TOLEDO],
    "Prado": [PRADO],
    "Barcelona": [BARCELONA],
    "New York": [NEW_YORK],
    "MoMA": [MOMA],
    "Glass Museum": [OHIO],
}


class SearchHandler(QuietHandler):
    def do_GET(self):
        query = parse_qs(urlsplit(self.path).query)["q"][0]
        self.server.asked.append((query, self.headers["User-Agent"]))
        hits = [
            {"display_name": query, "lat": str(lat), "lon": str(lon)}
            | ({"boundingbox": box[0]} if box else {})
            for lat, lon, *box in HITS.get(query.partition(",")[0], [])
        ]
        self.send_body(self.server.status, json.dumps(hits).encode(), "application/json")


@pytest.fixture
def server():
    with run_server(SearchHandler) as server:
        server.asked, server.status = [], 200
        yield server


@pytest.fixture
def agent(server):
    return trip_architect(
        geocoder=Nominatim(domain=urlsplit(server.url).netloc, scheme="http", user_agent="t", timeout=30)
    )


@pytest.fixture
def plan_trip(create_conversation, agent):
    def plan_trip(*places, agent=agent, **options):
        script = [
            call("propose_stop", name=name, region=region, lat=lat, lng=lng, category="sight", note="Good.")
            for name, region, (lat, lng) in places
        ]
        chat = create_conversation(agent, model=ScriptedModel([*script, "Done."]), **options)
        chat.ask("go")
        return chat

    return plan_trip


def get_pins(chat):
    return [((stop["lat"], stop["lng"]), stop["approximate"]) for stop in chat.state["itinerary"]["stops"]]


@pytest.mark.parametrize(
    ("region", "estimated_point"),
    [("Madrid", (39.9, -4)), ("Madrid", OHIO), ("Spain", OHIO), ("Toledo", (39.9, -4))],
)
def test_toledo_in_a_madrid_trip_is_in_spain(plan_trip, region, estimated_point):
    chat = plan_trip(("Prado", "Madrid", MADRID), ("Toledo", region, estimated_point))
    assert get_pins(chat) == [(PRADO, False), (TOLEDO, False)]
    assert chat.state["itinerary"]["note"].startswith("Places © OpenStreetMap contributors")


def test_a_whole_country_can_be_the_region(plan_trip):
    assert get_pins(plan_trip(("Barcelona", "Spain", (41, 2)))) == [(BARCELONA, False)]


@pytest.mark.parametrize("region", ["Madrid", "Nowhere"])
def test_a_hit_far_from_the_region_is_not_taken(plan_trip, region):
    chat = plan_trip(("Glass Museum", region, MADRID))
    assert get_pins(chat) == [(MADRID, True)]
    assert "approximate" in chat.state["itinerary"]["note"]


def test_a_guess_far_from_its_region_is_flagged(plan_trip):
    chat = plan_trip(("Glass Museum", "Madrid", OHIO))
    assert get_pins(chat) == [(OHIO, True)]
    assert "km from Madrid, and may be wrong" in chat.state["itinerary"]["stops"][0]["note"]


def test_a_trip_across_continents_keeps_its_far_stop_and_flags_it(plan_trip, get_cards):
    chat = plan_trip(("Prado", "Madrid", MADRID), ("MoMA", "New York", NEW_YORK))
    assert get_pins(chat) == [(PRADO, False), (MOMA, False)]
    flagged = ["km from the rest of the plan" in str(card) for card in get_cards(chat.turns[0])]
    assert flagged == [False, False, True, True]
    assert "km from the rest of the plan" in chat.turns[0].tool_calls[1].output


def test_each_query_is_sent_once_and_never_for_a_skipped_place(plan_trip, server):
    for _ in range(2):
        plan_trip(("Prado", "Madrid", MADRID), ("Toledo", "Madrid", TOLEDO))
    plan_trip(("MoMA", "New York", NEW_YORK), on_interrupt=lambda interrupt: interrupt.reject())
    assert [query for query, _ in server.asked] == ["Madrid", "Prado, Madrid", "Toledo, Madrid"]


@pytest.mark.parametrize("status", [403, 429, 500])
def test_a_failure_leaves_an_approximate_pin_and_is_not_cached(plan_trip, server, status):
    server.status = status
    chat = plan_trip(("Prado", "Madrid", MADRID))
    assert get_pins(chat) == [(MADRID, True)]
    assert "The geocoder failed" in chat.turns[0].tool_calls[0].output
    assert len(server.asked) == 1
    server.status = 200
    assert get_pins(plan_trip(("Prado", "Madrid", MADRID))) == [(PRADO, False)]


@pytest.mark.parametrize("hit", [(*MADRID, ["<b>said</b>"] * 4), ("<b>said</b>", 0)])
def test_words_in_place_of_numbers_lose_no_stop_and_reach_no_log(plan_trip, monkeypatch, hit):
    monkeypatch.setitem(HITS, "Madrid", [hit])
    chat = plan_trip(("Prado", "Madrid", MADRID))
    assert get_pins(chat) == [(MADRID, True)]
    assert "<b>said" not in json.dumps(chat.record().wire)


def test_nominatim_by_name_follows_the_usage_policy(plan_trip, server, monkeypatch):
    waits = []
    monkeypatch.setenv("ATLAS_NOMINATIM_URL", server.url)
    monkeypatch.setattr(RateLimiter, "_clock", lambda _: sum(waits))
    monkeypatch.setattr(RateLimiter, "_sleep", lambda _, seconds: waits.append(seconds))
    for name in ("Prado", "Toledo"):
        plan_trip((name, "Madrid", MADRID), agent=trip_architect(geocoder="nominatim"))
    assert [agent.split()[0] for _, agent in server.asked] == ["atlas-widgets"] * 3
    assert waits == [1, 1]


def test_nothing_is_looked_up_unless_asked_for(plan_trip, server, monkeypatch):
    monkeypatch.setenv("ATLAS_NOMINATIM_URL", server.url)
    assert get_pins(plan_trip(("Prado", "Madrid", MADRID), agent=trip_architect())) == [(MADRID, True)]
    assert not server.asked


@pytest.mark.parametrize("invalid_geocoder", ["google", True, Nominatim])
def test_an_invalid_geocoder_is_rejected_immediately(invalid_geocoder):
    with pytest.raises(ValidationError, match="a geopy geocoder"):
        trip_architect(geocoder=invalid_geocoder)


def test_a_geocoders_own_error_does_not_lose_the_stop(plan_trip):
    class Broken:
        def geocode(self, query, *, exactly_one):
            raise KeyError("lat")

    assert get_pins(plan_trip(("Prado", "Madrid", MADRID), agent=trip_architect(geocoder=Broken()))) == [
        (MADRID, True)
    ]
