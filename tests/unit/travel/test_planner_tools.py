"""The planner's tools, called by a scripted model, and the sample back end."""

from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import pytest

from atlas_widgets.testing import ScriptedModel, call
from atlas_widgets.travel import Booking, Flight, find_city, trip_planner
from atlas_widgets.travel.planner.samples import generate_sample_flights

DAY = date(2040, 5, 11)
SEARCH = call("search_flights", origin="Berlin", destination="Lisbon", date=str(DAY))
HOTELS = call("search_hotels", city="Lisbon", check_in=str(DAY), nights=2)


def get_flights(origin, destination, day=DAY):
    return generate_sample_flights(find_city(origin), find_city(destination), day)


def get_duration(flight):
    return datetime.fromisoformat(flight["arrives"]) - datetime.fromisoformat(flight["departs"])


def test_sample_flights_repeat_and_follow_distance():
    near, far = get_flights("Berlin", "Lisbon"), get_flights("Berlin", "Tokyo")
    assert near == get_flights("BER", "lisboa")
    assert near != get_flights("Berlin", "Lisbon", DAY + timedelta(days=1))
    assert timedelta(hours=3) < get_duration(near[0]) < timedelta(hours=4)
    assert min(flight["price"] for flight in far) > max(flight["price"] for flight in near)
    assert all(flight["stops"] for flight in get_flights("London", "Sydney"))


def test_times_are_local_even_on_the_night_that_the_clocks_change():
    evening = get_flights("New York", "London", date(2040, 3, 24))[-1]
    assert (evening["departs"][-6:], evening["arrives"][-6:]) == ("-04:00", "+01:00")
    assert get_duration(evening) == get_duration(get_flights("New York", "London")[-1])


@pytest.mark.parametrize(
    ("invalid_call", "message"),
    [
        (call("book_flight", flight_id="LH123"), "The latest ids are BER-LIS-400511A"),
        (call("book_flight", flight_id="Lisbon-LIS-hotel-4"), "No search has returned a flight"),
        (call("book_flight", flight_id="BER-LIS-400511A", passengers=0), "passengers"),
        (call("let_user_choose", question="?", option_ids=["made-up"]), "No search has returned"),
        (
            call("let_user_choose", question="?", option_ids=["BER-LIS-400511A", "Lisbon-LIS-hotel-4"]),
            "one kind",
        ),
        (call("search_flights", origin="Osaka", destination="Kyoto", date=str(DAY)), "no flights"),
        (call("search_flights", origin="Oslo", destination="Rome", date="2020-01-01"), "in the past"),
        (call("render_itinerary", title="T", stops=[{"place": "Xqzz", "kind": "stop"}]), "its lat and lng"),
        (
            call("render_itinerary", title="T", stops=[{"place": "BER-LIS-400511A", "kind": "origin"}]),
            "BER and LIS",
        ),
    ],
)
def test_an_invalid_call_is_rejected_before_the_user_is_asked(create_conversation, invalid_call, message):
    chat = create_conversation(
        trip_planner(delay=0), model=ScriptedModel([[SEARCH, HOTELS], invalid_call, "Sorry."])
    )
    rejected_call = chat.ask("go").tool_calls[-1]
    assert (rejected_call.status, rejected_call.pause) == ("error", None)
    assert message in rejected_call.output
    assert "itinerary" not in chat.state


def test_hotels_can_be_compared_too(create_conversation):
    choose = call(
        "let_user_choose", question="Which?", option_ids=["Lisbon-LIS-hotel-5", "Lisbon-LIS-hotel-2"]
    )
    turn = create_conversation(trip_planner(delay=0), model=ScriptedModel([HOTELS, choose, "Done."])).ask(
        "go"
    )
    rows = turn.tool_calls[-1].pause["options"]
    assert [row["badge"] for row in rows] == [None, "Cheapest"]
    assert list(rows[0]["details"]) == ["Stars", "About", "Per night"]


def test_a_model_can_pin_a_place_of_its_own(create_conversation):
    stops = [
        {"place": "LIS", "kind": "origin"},
        {"place": "Pena Palace", "kind": "stop", "lat": 38.79, "lng": -9.39},
    ]
    chat = create_conversation(
        trip_planner(delay=0), model=ScriptedModel([call("render_itinerary", title="T", stops=stops), "."])
    )
    chat.ask("go")
    pins = [(stop["name"], stop["approximate"]) for stop in chat.state["itinerary"]["stops"]]
    assert pins == [("Lisbon (LIS)", False), ("Pena Palace", True)]


def test_a_real_back_end_is_not_called_sample_data_and_its_text_stays_text(create_conversation, get_cards):
    def search_real_flights(origin, destination, day):
        times = {"departs": f"{day}T09:00+01:00", "arrives": f"{day}T11:30+00:00"}
        route = {"origin": origin.airport["iata"], "destination": destination.airport["iata"]}
        return [Flight(id="f1", name="![A|B](x)", price=99.5, currency="CHF", stops=0, **route, **times)]

    agent = trip_planner(
        delay=0, flights=search_real_flights, book=lambda flight, passengers: Booking(reference="R7")
    )
    turn = create_conversation(agent).ask("Flights from Zurich to Lisbon")
    assert "sample" not in f"{get_cards(turn)} {turn.text} {[c.output for c in turn.tool_calls]}".lower()
    assert r"| !\[A\|B\](x)" in turn.text
    assert "99.50 CHF" in turn.text
    assert "Reference R7. The flight is booked." in turn.text


def test_both_agents_get_todays_date_with_any_instructions(create_conversation):
    model = ScriptedModel([call("handoff_to", agent="ExperienceCurator"), "Hello."])
    create_conversation(trip_planner(instructions="Be brief."), model=model).ask("hi")
    planner, curator = (request.instructions for request in model.requests)
    assert planner.startswith("Be brief.\n\nToday is")
    assert str(date.today()) in planner
    assert str(date.today()) in curator


def test_a_back_end_may_be_async_and_use_pythons_own_types(create_conversation):
    async def search(origin, destination, day):
        custom_fields = {"id": 7, "price": Decimal("99.5"), "origin": "QQQ", "token": "t"}
        return iter(
            [get_flights("BER", "LIS")[0] | custom_fields | {"departs": datetime(2040, 5, 11, 5, tzinfo=UTC)}]
        )

    agent = trip_planner(delay=0, flights=search, book=lambda flight, _: {"reference": flight["token"]})
    model = ScriptedModel([SEARCH, call("book_flight", flight_id="7", passengers=2), "Done."])
    booking = create_conversation(agent, model=model).ask("go").tool_calls[1].result
    assert (booking["reference"], booking["total"]) == ("t", 199)


@pytest.mark.parametrize(
    ("create_result", "message"),
    [
        (lambda flight: [{"id": "1"}], "invalid Flight. name: Field required"),
        (lambda flight: [flight | {"departs": "2040-05-11T09:00"}], "UTC offset"),
        (lambda flight: [flight, flight], "the same id"),
        (lambda flight: flight, "a list of Flight"),
    ],
)
def test_a_mistake_in_a_back_end_is_named_at_the_search(create_conversation, create_result, message):
    agent = trip_planner(delay=0, flights=lambda *query: create_result(generate_sample_flights(*query)[0]))
    chat = create_conversation(agent, model=ScriptedModel([SEARCH, "Sorry."]))
    assert message in chat.ask("go").tool_calls[0].output
    assert "offers" not in chat.state


def test_a_booking_with_an_unreadable_answer_is_not_taken_for_a_failure_to_book(create_conversation):
    turn = create_conversation(trip_planner(delay=0, book=lambda *_: "R7")).ask(
        "Flights from Zurich to Lisbon"
    )
    assert "may have been booked" in turn.text
    assert "R7" in turn.text
