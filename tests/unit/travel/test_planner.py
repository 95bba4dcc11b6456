"""End-to-end tests of the trip planner with its demo model."""

import threading

import pytest

from atlas_widgets.travel import trip_planner
from atlas_widgets.travel.planner.samples import (
    generate_sample_activities,
    generate_sample_flights,
    generate_sample_hotels,
)

WEEKEND = "Plan a weekend in Lisbon, flying from Berlin"
ACTIVITY_CALL_NAMES = ["handoff_to", "find_activities", "handoff_to", "render_itinerary"]


def get_call_names(turn):
    return [call.name for call in turn.tool_calls]


def get_only_call(turn, name):
    (call,) = [call for call in turn.tool_calls if call.name == name]
    return call


def test_a_weekend_goes_from_searches_to_pins(create_conversation):
    chat = create_conversation(
        trip_planner(delay=0), lambda interrupt: interrupt.select(interrupt.options[2].id)
    )
    turn = chat.ask(WEEKEND)

    assert get_call_names(turn) == [
        "search_flights",
        "search_hotels",
        "let_user_choose",
        "book_flight",
        *ACTIVITY_CALL_NAMES,
    ]
    assert {call.status for call in turn.tool_calls} == {"done"}
    assert (chat.model.label, turn.usage, turn.finish_reason) == ("Demo model", None, "STOP")
    assert "Lisbon, Portugal" in turn.thoughts
    flight = get_only_call(turn, "search_flights").result["flights"][2]
    assert get_only_call(turn, "book_flight").args["flight_id"] == flight["id"]
    assert f"| €{flight['price']} |" in turn.text
    assert "Nothing was booked" in turn.text
    kinds = [stop["kind"] for stop in chat.state["itinerary"]["stops"]]
    assert kinds == ["origin", "destination", "stay", *["stop"] * 4]


def test_flights_and_hotels_are_searched_concurrently(create_conversation):
    barrier = threading.Barrier(2, timeout=30)

    def wrap_with_barrier(search):
        return lambda *args: (barrier.wait(), search(*args))[1]

    turn = create_conversation(
        trip_planner(
            delay=0,
            flights=wrap_with_barrier(generate_sample_flights),
            hotels=wrap_with_barrier(generate_sample_hotels),
        )
    ).ask(WEEKEND)
    assert [call.status for call in turn.tool_calls[:2]] == ["done", "done"]


def test_every_card_and_result_says_that_it_is_sample_data(create_conversation, get_cards):
    turn = create_conversation(trip_planner(delay=0)).ask(WEEKEND)
    assert len(get_cards(turn)) == 6
    for card in get_cards(turn):
        assert "sample data" in str(card).lower()
        assert "Text" not in {component["component"] for component in card}
    for call in turn.tool_calls:
        if call.name != "handoff_to":
            assert "sample data" in (call.output + str(call.pause)).lower()


@pytest.mark.parametrize("prompt", trip_planner().sample_prompts)
def test_each_sample_prompt_ends_on_the_map(create_conversation, prompt):
    chat = create_conversation(trip_planner(delay=0))
    turn = chat.ask(prompt)
    assert {call.status for call in turn.tool_calls} == {"done"}
    assert f"### {chat.state['itinerary']['title']}" in turn.text
    assert len(chat.state["itinerary"]["stops"]) > 1


def test_a_delay_does_not_change_the_text(create_conversation):
    slow, fast = (create_conversation(trip_planner(delay=delay)).ask(WEEKEND) for delay in (0.01, 0))
    assert slow.text == fast.text


def test_after_a_rejection_the_plan_continues_without_a_booking(create_conversation):
    booked = []
    turn = create_conversation(
        trip_planner(delay=0, book=lambda *args: booked.append(args)), None, lambda p: p.reject()
    ).ask(WEEKEND)
    assert not booked
    assert get_call_names(turn)[-4:] == ACTIVITY_CALL_NAMES
    assert "the flight is not booked" in turn.text


def test_declining_every_flight_leaves_flights_out(create_conversation):
    chat = create_conversation(trip_planner(delay=0), lambda interrupt: interrupt.reject())
    turn = chat.ask(WEEKEND)
    assert "book_flight" not in get_call_names(turn)
    assert "You chose no flight" in turn.text
    assert get_call_names(chat.ask("another flight")) == [
        "let_user_choose",
        "book_flight",
        "render_itinerary",
    ]


def test_a_note_can_ask_for_another_flight(create_conversation):
    answers = [None, lambda p: p.reject("too expensive"), lambda p: p.select(p.options[1].id)]
    turn = create_conversation(trip_planner(delay=0), *answers).ask(WEEKEND)
    bookings = [
        (call.args["flight_id"][-1], call.status) for call in turn.tool_calls if call.name == "book_flight"
    ]
    assert bookings == [("A", "rejected"), ("B", "done")]


def test_a_note_can_change_the_destination(create_conversation):
    chat = create_conversation(
        trip_planner(delay=0), lambda interrupt: interrupt.reject("actually, Rome instead")
    )
    assert "### Berlin to Rome" in chat.ask(WEEKEND).text
    assert chat.state["itinerary"]["stops"][1]["name"] == "Rome (FCO)"


@pytest.mark.parametrize("note", ["my cat is ill", "never mind"])
def test_any_other_note_ends_the_turn_until_told_to_continue(create_conversation, note):
    chat = create_conversation(trip_planner(delay=0), None, lambda interrupt: interrupt.reject(note))
    turn = chat.ask(WEEKEND)
    assert get_call_names(turn)[-1] == "book_flight"
    assert "stopped" in turn.text
    assert get_call_names(chat.ask("continue")) == ["book_flight", *ACTIVITY_CALL_NAMES]


def test_the_summary_follows_edited_arguments(create_conversation):
    def approve_with_edits(interrupt):
        interrupt.approve({"flight_id": interrupt.args["flight_id"][:-1] + "D", "passengers": 3})

    turn = create_conversation(trip_planner(delay=0), None, approve_with_edits).ask(WEEKEND)
    flight = get_only_call(turn, "search_flights").result["flights"][3]
    assert f"3 passengers | €{3 * flight['price']} |" in turn.text


def test_an_edit_to_an_unknown_flight_books_nothing(create_conversation):
    turn = create_conversation(
        trip_planner(delay=0), None, lambda interrupt: interrupt.approve({"flight_id": "X"})
    ).ask(WEEKEND)
    assert get_only_call(turn, "book_flight").status == "error"
    assert "`book_flight` failed: No search has returned" in turn.text


def test_a_failed_search_is_reported_and_can_be_tried_again(create_conversation):
    failures = [OSError("the <b>hotel</b> service is down")]

    def search_hotels(*args):
        if failures:
            raise failures.pop()
        return generate_sample_hotels(*args)

    chat = create_conversation(trip_planner(delay=0, hotels=search_hotels))
    assert r"the \<b\>hotel\</b\> service is down" in chat.ask(WEEKEND).text
    assert get_call_names(chat.ask("try again")) == ["search_hotels", "render_itinerary"]


def test_follow_ups_repeat_only_what_they_change(create_conversation):
    chat = create_conversation(trip_planner(delay=0))
    chat.ask(WEEKEND)
    assert get_call_names(chat.ask("make it 4 nights")) == ["search_hotels", *ACTIVITY_CALL_NAMES]
    assert get_only_call(chat.ask("more food please"), "find_activities").args["interests"] == ["food"]
    assert not chat.ask("thanks!").tool_calls
    return_args = get_only_call(chat.ask("and a flight back"), "search_flights").args
    assert (return_args["origin"], return_args["destination"]) == ("Lisbon", "Berlin")
    assert chat.state["itinerary"]["title"] == "Berlin to Lisbon"
    assert "### Berlin to Athens" in chat.ask("Now plan a weekend in Athens").text


def test_the_hotel_starts_on_the_day_that_the_flight_lands(create_conversation):
    chat = create_conversation(trip_planner(delay=0))
    chat.ask("A weekend in Sydney from Berlin")
    assert [stop["day"] for stop in chat.state["itinerary"]["stops"]] == [1, 2, 2, 3, 3, 4, 4]


def test_a_flight_over_the_date_line_can_land_the_day_before(create_conversation):
    chat = create_conversation(trip_planner(delay=0))
    chat.ask("A weekend in Honolulu from Auckland")
    assert [stop["day"] for stop in chat.state["itinerary"]["stops"][:3]] == [2, 1, 1]


def test_stop_at_an_interrupt_can_be_continued(create_conversation):
    chat = create_conversation(trip_planner(delay=0), lambda _: chat.cancel())
    assert chat.ask(WEEKEND).finish_reason == "CANCELLED"
    assert get_call_names(chat.ask("continue")) == ["let_user_choose", "book_flight", *ACTIVITY_CALL_NAMES]


@pytest.mark.parametrize(("prompt", "title"), [("go on", "Lisbon"), ("Weekend in Rome from Berlin", "Rome")])
def test_a_turn_that_starts_with_the_curator_still_fits_its_handoffs(create_conversation, prompt, title):
    def search_activities(*args):
        if len(chat.turns) == 1:
            chat.cancel()
        return generate_sample_activities(*args)

    chat = create_conversation(trip_planner(delay=0, activities=search_activities))
    assert chat.ask(WEEKEND).finish_reason == "CANCELLED"
    turn = chat.ask(prompt)
    assert get_call_names(turn).count("handoff_to") == 1
    assert f"### Berlin to {title}" in turn.text
    assert len(chat.state["itinerary"]["stops"]) == 7
