import json
import sys
from datetime import date, datetime, timedelta

import pytest
from icalendar import Calendar

from atlas_widgets import AtlasError
from atlas_widgets.travel import to_dataframe, to_geojson, to_ics, trip_architect, trip_planner


@pytest.fixture
def lisbon_chat(create_conversation):
    chat = create_conversation(trip_architect(delay=0))
    chat.ask("Plan two days in Lisbon")
    return chat


@pytest.fixture
def pacific_chat(create_conversation):
    chat = create_conversation(trip_planner(delay=0))
    chat.ask("A weekend in Honolulu from Tokyo on 2035-05-11")
    return chat


def test_the_table_has_a_row_for_each_stop(lisbon_chat, pacific_chat):
    table = to_dataframe(lisbon_chat)
    assert list(table["day"]) == [1, 1, 1, 2, 2, 2]
    assert table.loc[0, "name"] == "São Jorge Castle"
    assert list(to_dataframe(pacific_chat)["kind"][:3]) == ["origin", "destination", "stay"]


def test_without_pandas_the_error_names_the_install_command(lisbon_chat, monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(AtlasError, match="pip install pandas"):
        to_dataframe(lisbon_chat)


def test_geojson_has_the_points_then_the_route(lisbon_chat):
    *points, route = json.loads(json.dumps(to_geojson(lisbon_chat)))["features"]
    assert points[0]["geometry"] == {"type": "Point", "coordinates": [-9.1335, 38.7139]}
    assert points[0]["properties"]["approximate"] is True
    assert route["geometry"]["coordinates"] == [point["geometry"]["coordinates"] for point in points]


def test_a_route_is_split_at_the_date_line(pacific_chat):
    west, east = to_geojson(pacific_chat)["features"][-1]["geometry"]["coordinates"]
    assert (west[-1][0], east[0][0]) == (180, -180)
    assert west[0][1] > west[-1][1] == east[0][1] > east[1][1]


def test_the_calendar_counts_days_from_the_start(lisbon_chat):
    lisbon_chat.state["itinerary"]["stops"][0]["name"] = special_name = "Café; a, b\nEND:VEVENT"
    events, second_events = (
        Calendar.from_ical(to_ics(lisbon_chat, start)).events for start in ("2035-05-11", date(2035, 5, 11))
    )
    assert [event.start for event in events[2:4]] == [datetime(2035, 5, 11, 16), datetime(2035, 5, 12, 10)]
    assert events[0]["summary"] == special_name
    assert [event.uid for event in events] == [event.uid for event in second_events]
    assert len({event.uid for event in events}) == 6


def test_a_planned_trip_brings_its_dates_and_time_zones(pacific_chat):
    calendar = Calendar.from_ical(to_ics(pacific_chat))
    departure, arrival, hotel = calendar.events[:3]
    assert departure.start.date() == date(2035, 5, 11)
    assert timedelta(hours=7) < arrival.start - departure.start < timedelta(hours=9)
    assert hotel.start == date(2035, 5, 10)
    assert "Sample data" in hotel["description"]
    assert {zone.tz_name for zone in calendar.timezones} == {"Asia/Tokyo", "Pacific/Honolulu"}


@pytest.mark.parametrize("start", [None, "next week"])
def test_a_calendar_needs_a_date(lisbon_chat, start):
    with pytest.raises(AtlasError, match="Pass the date of day 1"):
        to_ics(lisbon_chat, start)


def test_before_any_plan(create_conversation):
    chat = create_conversation(trip_architect())
    assert to_dataframe(chat).empty
    assert to_geojson(chat) == {"type": "FeatureCollection", "features": []}
    with pytest.raises(AtlasError, match="no stops"):
        to_ics(chat, "2035-05-11")


def test_two_visits_to_one_place_in_a_day_are_two_events(pacific_chat):
    hotel = pacific_chat.state["itinerary"]["stops"][2]
    pacific_chat.state["itinerary"]["stops"] = [hotel, hotel]
    assert len({event["uid"] for event in Calendar.from_ical(to_ics(pacific_chat)).events}) == 2
