import threading

import pytest

from atlas_widgets import ui
from atlas_widgets.testing import ScriptedModel, call
from atlas_widgets.travel import find_city, trip_architect
from atlas_widgets.travel.demo.architect.places import load_places_by_region
from atlas_widgets.travel.geometry import compute_distance_km

FINISH = call("finish_trip", summary="A fine trip.")


def create_proposal_call(name, **changes):
    place = {"region": "Lisbon, Portugal", "lat": 38.71, "lng": -9.14, "category": "sight", "note": "Lovely."}
    return call("propose_stop", name=name, **place | changes)


def create_skip_handler(note=""):
    return lambda interrupt: interrupt.reject(note)


def get_stops(chat):
    return chat.state["itinerary"]["stops"]


def get_proposals(turn):
    return [tool_call.args for tool_call in turn.tool_calls if tool_call.name == "propose_stop"]


def click_button(chat, name):
    """Send the action `name` to the latest card, as the widget does. Return the agent's prompt, if any."""
    card = [event for event in chat.events if event.type == "ACTIVITY_SNAPSHOT"][-1]
    assert name in str(card.content)
    action = {"name": name, "surfaceId": "", "sourceComponentId": "", "context": {}, "data": {}}
    prompt = chat.session.surfaces.handle_action(card.message_id, action)
    handled = threading.Event()
    chat.session.callbacks.submit("the test", handled.set)
    assert handled.wait(30)
    return prompt


def test_three_days_with_a_skip_and_a_rejection_note(create_conversation):
    chat = create_conversation(
        trip_architect(delay=0), create_skip_handler(), None, None, create_skip_handler("more local food")
    )
    turn = chat.ask("Plan three days in Lisbon")

    proposed = get_proposals(turn)
    assert len({place["name"] for place in proposed}) == len(proposed) == 11
    assert (proposed[3]["category"], proposed[4]["category"]) == ("viewpoint", "food")
    assert [stop["name"] for stop in get_stops(chat)] == [p["name"] for p in proposed[1:3] + proposed[4:]]
    assert [stop["day"] for stop in get_stops(chat)] == [1, 1, 1, 2, 2, 2, 3, 3, 3]
    assert all(stop["approximate"] for stop in get_stops(chat))
    assert 'geocoder="nominatim"' in chat.state["itinerary"]["note"]
    assert turn.tool_calls[0].pause["labels"] == ["Add to trip", "Skip"]
    assert turn.tool_calls[-1].name == "finish_trip"


@pytest.mark.parametrize("region", load_places_by_region())
def test_each_demo_city_has_places_near_it_for_three_days_and_some_skips(create_conversation, region):
    chat = create_conversation(trip_architect(delay=0), *[create_skip_handler()] * 4)
    chat.ask(f"plan 3 days in {region.lower()}")
    assert len(get_stops(chat)) == 9
    centre = find_city(region).centre
    assert (
        max(
            compute_distance_km(centre, (place["lat"], place["lng"]))
            for place in load_places_by_region()[region]
        )
        < 10
    )


def test_the_demo_talks_until_the_user_wants_to_plan(create_conversation):
    chat = create_conversation(trip_architect(delay=0))
    for prompt, reply in [
        ("hello", "Where would you like to go"),
        ("What is 2 + 2?", "GEMINI_API_KEY"),
        ("Plan two days in Berlin", "Lisbon, Porto, Paris, Rome and Tokyo only"),
        ("I'm thinking about Tokyo", "Shall I plan 2 days"),
    ]:
        turn = chat.ask(prompt)
        assert reply in turn.text
        assert not turn.tool_calls
    assert len(get_proposals(chat.ask("yes please"))) == 6


@pytest.mark.parametrize(
    ("note", "field", "value"),
    [
        ("something with a view", "category", "viewpoint"),
        ("not enough food", "category", "food"),
        ("belem tower!", "name", "Belém Tower"),
        ("no more churches", "category", "museum"),
        ("Porto instead", "region", "Porto, Portugal"),
    ],
)
def test_a_note_changes_the_next_proposal(create_conversation, note, field, value):
    turn = create_conversation(trip_architect(delay=0), create_skip_handler(note)).ask("Plan a day in Lisbon")
    assert get_proposals(turn)[1][field] == value


def test_the_user_can_finish_early(create_conversation):
    chat = create_conversation(trip_architect(delay=0), None, create_skip_handler("that's enough"))
    assert (
        chat.ask("Plan three days in Lisbon").tool_calls[-1].args["summary"].startswith("1 stop over 1 day")
    )


def test_skipping_everything_ends(create_conversation):
    turn = create_conversation(trip_architect(delay=0), on_interrupt=create_skip_handler()).ask(
        "Plan a day in Porto"
    )
    assert "I know no more places in Porto" in turn.text


def test_a_second_city_gets_the_days_after_the_first(create_conversation):
    chat = create_conversation(trip_architect(delay=0))
    chat.ask("Plan a day in Lisbon")
    chat.ask("Then a day in Porto")
    assert [stop["day"] for stop in get_stops(chat)] == [1, 1, 1, 2, 2, 2]
    assert chat.state["itinerary"]["title"] == "Trip to Lisbon, Porto"


def test_add_another_stop_fills_the_gap_of_a_removed_one(create_conversation):
    chat = create_conversation(trip_architect(delay=0))
    chat.ask("Plan two days in Rome")
    removed = get_stops(chat).pop(1)
    turn = chat.ask(click_button(chat, "add_another_stop"))
    assert [tool_call.name for tool_call in turn.tool_calls] == ["propose_stop", "finish_trip"]
    assert (get_stops(chat)[1]["day"], get_stops(chat)[1]["time"]) == (removed["day"], removed["time"])
    assert get_stops(chat)[1]["name"] != removed["name"]
    chat.ask(click_button(chat, "add_another_stop"))
    assert len(get_stops(chat)) == 7


def test_start_over_clears_the_map_and_the_memory(create_conversation):
    chat = create_conversation(trip_architect(delay=0), create_skip_handler())
    first = get_proposals(chat.ask("Plan a day in Lisbon"))
    assert click_button(chat, "start_over") is None
    assert get_stops(chat) == []
    assert "pressed Start over" in chat.agent.build_instructions(chat.state)
    assert get_proposals(chat.ask("Plan a day in Lisbon"))[0] == first[0]
    assert len(get_stops(chat)) == 3


def test_a_proposal_cancelled_by_stop_is_repeated(create_conversation):
    chat = create_conversation(trip_architect(delay=0), lambda _: chat.cancel())
    assert get_proposals(chat.ask("Plan a day in Paris"))[0] == get_proposals(chat.ask("continue"))[0]


def test_only_the_first_of_parallel_proposals_runs(create_conversation):
    model = ScriptedModel([[*map(create_proposal_call, "ABCDE"), FINISH], "Done."])
    chat = create_conversation(trip_architect(), model=model)
    assert [tool_call.status for tool_call in chat.ask("go").tool_calls] == ["done", *["error"] * 5]
    assert [stop["name"] for stop in get_stops(chat)] == ["A"]


@pytest.mark.parametrize(("answer", "verb"), [(None, "added"), (create_skip_handler(), "skipped")])
def test_a_decided_place_is_rejected_however_it_is_spelt(create_conversation, answer, verb):
    duplicates = [
        create_proposal_call("the BELEM  tower"),
        create_proposal_call("Belém-Tower", region="Belém"),
    ]
    model = ScriptedModel([create_proposal_call("Belém Tower"), *duplicates, "Done."])
    for repeat in create_conversation(trip_architect(), answer, model=model).ask("go").tool_calls[1:]:
        assert repeat.pause is None
        assert f"already {verb} Belém Tower" in repeat.output


def test_the_same_name_in_another_town_is_a_different_place(create_conversation):
    script = [
        create_proposal_call("Cathedral"),
        create_proposal_call("Cathedral", region="Porto", lat=41.14, lng=-8.61),
        "Done.",
    ]
    chat = create_conversation(trip_architect(), model=ScriptedModel(script))
    chat.ask("go")
    assert len(get_stops(chat)) == 2


def test_an_edit_cannot_add_a_place_twice(create_conversation):
    model = ScriptedModel([create_proposal_call("A"), create_proposal_call("B"), "Done."])
    chat = create_conversation(
        trip_architect(), None, lambda interrupt: interrupt.approve({"name": "a"}), model=model
    )
    assert chat.ask("go").tool_calls[1].status == "error"
    assert len(get_stops(chat)) == 1


def test_nothing_is_proposed_after_the_recap_until_the_user_speaks(create_conversation):
    chat = create_conversation(
        trip_architect(),
        model=ScriptedModel([FINISH, create_proposal_call("A"), "Done.", create_proposal_call("A"), "Done."]),
    )
    rejected_call = chat.ask("go").tool_calls[1]
    assert (rejected_call.status, rejected_call.pause) == ("error", None)
    assert chat.ask("one more").tool_calls[0].status == "done"


def test_the_route_is_in_order_of_day_and_time(create_conversation):
    times = {
        "E": (2, "1 pm"),
        "D": (2, "09:00"),
        "B": (1, "2:15 p.m."),
        "C": (1, "evening"),
        "A": (1, "9.30"),
    }
    script = [create_proposal_call(name, day=day, time=time) for name, (day, time) in times.items()]
    chat = create_conversation(trip_architect(), model=ScriptedModel([*script, "Done."]))
    chat.ask("go")
    assert [stop["name"] for stop in get_stops(chat)] == list("ABCDE")


def test_the_model_learns_that_a_stop_was_removed(create_conversation):
    model = ScriptedModel([create_proposal_call("Castle"), "Done.", "Noted."])
    chat = create_conversation(trip_architect(instructions="Be brief."), model=model)
    chat.ask("go")
    chat.patch_state([{"op": "remove", "path": "/itinerary/stops/0"}])
    chat.ask("and now?")
    assert "- Day 1: Castle" in model.requests[1].instructions
    assert "The plan on the map is empty" in model.requests[2].instructions


def test_the_stop_card_can_be_replaced(create_conversation, get_cards):
    agent = trip_architect(stop_card=lambda stop: ui.Badge(f"Go to {stop['name']}"))
    turn = create_conversation(agent, model=ScriptedModel([create_proposal_call("A"), "Done."])).ask("go")
    assert ["Go to A" in str(card) for card in get_cards(turn)] == [True, True]


def test_a_stop_card_can_have_data(create_conversation, get_cards):
    agent = trip_architect(stop_card=lambda stop: ui.Surface(ui.Badge(ui.bind("/name")), stop))
    turn = create_conversation(agent, model=ScriptedModel([create_proposal_call("A"), "Done."])).ask("go")
    assert turn.tool_calls[0].status == "done"
    assert "/name" in str(get_cards(turn)[0])


def test_start_over_works_in_a_loaded_conversation(create_conversation):
    first = create_conversation(trip_architect(delay=0))
    proposed = get_proposals(first.ask("Plan a day in Lisbon"))
    chat = create_conversation(trip_architect(delay=0))
    chat.load(first.record())
    (cleared,) = chat.ask(click_button(chat, "start_over")).tool_calls
    assert (cleared.status, cleared.pause, get_stops(chat)) == ("done", None, [])
    assert get_proposals(chat.ask("Plan a day in Lisbon")) == proposed


@pytest.mark.parametrize(("answer", "remaining_count"), [(None, 0), (create_skip_handler(), 3)])
def test_without_the_click_the_user_is_asked_before_the_plan_is_cleared(
    create_conversation, answer, remaining_count
):
    chat = create_conversation(trip_architect(delay=0), None, None, None, answer)
    chat.ask("Plan a day in Lisbon")
    (tool_call,) = chat.ask("let's start over").tool_calls
    assert tool_call.pause["labels"] == ["Clear the plan", "Keep it"]
    assert len(get_stops(chat)) == remaining_count


def test_a_place_that_is_declined_by_name_is_not_proposed(create_conversation):
    turn = create_conversation(trip_architect(delay=0), create_skip_handler("not Belém Tower")).ask(
        "Plan five days in Lisbon"
    )
    assert "Belém Tower" not in [place["name"] for place in get_proposals(turn)]


@pytest.mark.parametrize(
    ("prompt", "reply"),
    [("remove Belém Tower", "plan panel"), ("What's the weather in Paris?", "don't understand")],
)
def test_the_demo_says_what_it_cannot_do(create_conversation, prompt, reply):
    chat = create_conversation(trip_architect(delay=0))
    assert "ask for Porto afterwards" in chat.ask("Plan a day in Lisbon and a day in Porto").text
    turn = chat.ask(prompt)
    assert reply in turn.text
    assert not turn.tool_calls
