"""The demo model's parsing of free-form prompts."""

from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from atlas_widgets import Conversation
from atlas_widgets.travel import find_city, trip_architect, trip_planner
from atlas_widgets.travel.demo.planner.trip_request import parse_request


@pytest.mark.parametrize(
    ("prompt", "goal", "airports", "nights"),
    [
        ("plan a weekend in lisbon, flying from berlin", "trip", "BER LIS", 2),
        ("PLAN A WEEKEND IN LISBON FROM BERLIN", "trip", "BER LIS", 2),
        ("from new york to rio de janeiro for 5 nights", "trip", "JFK GIG", 5),
        ("Berlin to Lisbon", "trip", "BER LIS", 2),
        ("BER-LIS", "trip", "BER LIS", 2),
        ("ber to lis", "trip", "BER LIS", 2),
        ("Oslo → Nice, three days", "trip", "OSL NCE", 2),
        ("flights LGW to JFK", "flights", "LGW JFK", 2),
        ("Flights from SEA to MAD", "flights", "SEA MAD", 2),
        ("flights between Zürich and São Paulo", "flights", "ZRH GRU", 2),
        ("I want to fly to Kraków from Malmö for a week", "trip", "MMX KRK", 7),
        ("Plan a nice long weekend in Split from Dublin", "trip", "DUB SPU", 3),
        ("4 days in Paris, Texas from St. Louis", "trip", "STL PRX", 3),
        ("trip to paris texas from portland, ME", "trip", "PWM PRX", 2),
        ("A 5-day trip to Washington, D.C. from Salt Lake City", "trip", "SLC IAD", 4),
        ("I live in Cork and want to visit Ho Chi Minh City for two weeks", "trip", "ORK SGN", 14),
        ("Lisbon weekend from Berlin", "trip", "BER LIS", 2),
        ("Lisbon's sights please", "activities", "LIS", 2),
        ("Find flights and a hotel in Rome from Vienna in May", "trip", "VIE FCO", 2),
        ("I'm interested in museums. Plan a trip to Rome from Vienna", "trip", "VIE FCO", 2),
        ("things to do in mexico city this weekend", "activities", "MEX", 2),
        ("where to stay in Venice for 3 nights?", "hotels", "VCE", 3),
        (
            "road trip from Munich to Venice via Salzburg, Innsbruck and Verona",
            "road_trip",
            "MUC SZG INN VRN VCE",
            2,
        ),
        ("road trip: Lisbon to Porto to Madrid", "road_trip", "LIS OPO MAD", 2),
        ("Road trip through Lisbon, Porto and Madrid", "road_trip", "LIS OPO MAD", 2),
    ],
)
def test_the_route_is_read(prompt, goal, airports, nights):
    trip_request = parse_request(prompt, None).trip_request
    route = " ".join(
        find_city(p).airport["iata"]
        for p in (trip_request.origin, *trip_request.via, trip_request.destination)
        if p
    )
    assert (trip_request.goal, route, trip_request.nights) == (goal, airports, nights)


@pytest.mark.parametrize("date_text", ["2040-05-12", "12 May 2040", "May 12th, 2040", "the 12th of may 2040"])
def test_a_date_is_read(date_text):
    trip_request = parse_request(
        f"Fly from Oslo to Rome on {date_text} for 3 nights, 2 people", None
    ).trip_request
    assert (trip_request.start, trip_request.nights, trip_request.passengers) == (date(2040, 5, 12), 3, 2)


@pytest.mark.parametrize(
    "date_text",
    [
        "from 12 May to 18 May 2040",
        "12-18 May 2040",
        "May 12-18, 2040",
        "May 12 - May 18, 2040",
        "2040-05-12 until 2040-05-18",
        "for 2, 12 May 2040, 6 nights",
    ],
)
def test_a_range_gives_the_date_and_the_nights(date_text):
    trip_request = parse_request(f"Trip to Rome from Oslo {date_text}", None).trip_request
    assert (trip_request.start, trip_request.nights) == (date(2040, 5, 12), 6)


@pytest.mark.parametrize(
    ("date_text", "days"), [("in 2 weeks", 14), ("in ten days", 10), ("the day after tomorrow", 2)]
)
def test_a_relative_date_is_not_read_as_a_duration(date_text, days):
    trip_request = parse_request(f"A weekend in Rome for two from Oslo {date_text}", None).trip_request
    assert (trip_request.start, trip_request.nights, trip_request.passengers) == (
        date.today() + timedelta(days=days),
        2,
        2,
    )


def test_an_interest_that_is_declined_is_omitted():
    assert parse_request("Things to do in Rome, no museums", None).trip_request.interests == (
        "food",
        "outdoors",
        "nightlife",
    )


@pytest.mark.parametrize(
    "prompt", ["Fly from Auckland to Honolulu today", "Road trip from Rome to Rome via Naples"]
)
def test_an_unusual_trip_is_planned_with_no_failure(create_conversation, prompt):
    assert {
        tool_call.status for tool_call in create_conversation(trip_planner(delay=0)).ask(prompt).tool_calls
    } == {"done"}


@pytest.mark.parametrize("hour", range(24))
@pytest.mark.parametrize("route", ["Auckland to Honolulu", "Honolulu to Auckland"])
def test_a_trip_today_across_the_date_line_works_at_every_hour(
    create_conversation, time_machine, route, hour
):
    time_machine.move_to(now := datetime(2027, 3, 10, hour, 45, tzinfo=UTC))
    calls = create_conversation(trip_planner(delay=0)).ask(f"Fly from {route} today").tool_calls
    assert {tool_call.status for tool_call in calls} == {"done"}
    assert all(datetime.fromisoformat(flight["departs"]) > now for flight in calls[0].result["flights"])


def test_the_user_can_choose_the_hotel(create_conversation):
    turn = create_conversation(trip_planner(delay=0)).ask("Let me choose a hotel in Rome")
    assert "| Hotel | Sample guesthouse" in turn.text


def test_a_date_without_a_year_is_the_next_one():
    past = date.today() - timedelta(days=40)
    start = parse_request(f"Oslo to Rome on 1 {past:%B}", None).trip_request.start
    assert start == date(past.year + 1, past.month, 1)


@pytest.mark.parametrize(
    "prompt", ["hi", "What is the weather in Paris?", "Tell me a joke in French", "???", "你好"]
)
def test_anything_else_is_declined_with_how_to_add_a_model(create_conversation, prompt):
    turn = create_conversation(trip_planner(delay=0)).ask(prompt)
    assert not turn.tool_calls
    assert "don't understand" in turn.text
    assert "GEMINI_API_KEY" in turn.text


@pytest.mark.parametrize(
    ("prompts", "question"),
    [
        (["Plan a weekend in Lisbon", "berlin"], "leaving from"),
        (["Plan a weekend in Lisbon", "a flight from BER please"], "leaving from"),
        (["Plan a weekend from Berlin", "Lisbon"], "Where would you like to go"),
        (["Plan a trip", "Lisbon", "I'm in Berlin"], "Where would you like to go"),
        (["Weekend in Lisbonn from Berlin", "Lisbon"], "Did you mean Lisbon, Portugal"),
        (["Weekend in Lisbon from Berlinn", "Berlin"], "Did you mean Berlin, Germany"),
        (["Weekend in Lisbon from Lisbon", "Berlin"], "leaving from"),
        (["Weekend in Lisbon from Berlin on 31 February", "Berlin to Lisbon"], "not in the calendar"),
        (["Berlin to Lisbon on 12/05/2040", "Berlin to Lisbon"], "ambiguous"),
        (["Berlin to Lisbon on 2020-01-01", "tomorrow"], "in the past"),
        (["Berlin to Lisbon for 12 people", "4 people"], "up to 9 people"),
        (["Berlin to Lisbon for 900 nights", "2 nights"], "up to 60 nights"),
        (["Road trip from Berlin to Boston", "Weekend in Lisbon"], "too far to drive"),
    ],
)
def test_a_question_is_answered_in_the_next_message(create_conversation, prompts, question):
    chat = create_conversation(trip_planner(delay=0))
    first, *_, last = map(chat.ask, prompts)
    assert question in first.text
    assert not first.tool_calls
    assert "### Berlin to Lisbon" in last.text
    assert "Hotel" in last.text


WORDS = """
plan weekend in to from via and , Lisbon porto Berlin Texas LHR Hope Atlantis 0 3 9999 days nights people
flights hotels road trip flight back another cheaper things do May 31 2020-01-01 9999-12-31 food no
museums continue stop enough day é _ - ' 東京
"""
sentences = st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=9).map(" ".join)


@pytest.mark.parametrize("make_agent", [trip_planner, trip_architect])
@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(prompts=st.lists(sentences, max_size=3), notes=st.lists(sentences, max_size=2), primed=st.booleans())
def test_any_word_sequence_gets_an_answer(make_agent, prompts, notes, primed):
    def resolve_interrupt(interrupt):
        if notes:
            return interrupt.reject(notes.pop())
        return interrupt.select(interrupt.options[0].id) if interrupt.options else interrupt.approve()

    with Conversation(make_agent(delay=0), on_interrupt=resolve_interrupt) as chat:
        for prompt in ["Plan a day in Porto from Berlin"] * primed + prompts:
            turn = chat.ask(prompt)
            assert turn.finish_reason == "STOP"
            assert turn.text
