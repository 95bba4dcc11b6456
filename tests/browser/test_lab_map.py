from playwright.sync_api import expect

TRIP = """
from atlas_widgets import Agent, AtlasChat
chat = AtlasChat(Agent("a"))
chat.map.basemap = {{"url": "{url}/{{z}}/{{x}}/{{y}}.png", "attribution": "Test tiles"}}
places = {places}
chat.state["itinerary"] = {{"stops": [dict(name=n, lat=a, lng=b, note="Worth it") for n, a, b in places]}}
"""
IBERIA = [("Lisbon", 38.72, -9.14), ("Madrid", 40.42, -3.7), ("Barcelona", 41.39, 2.17)]
PACIFIC = [("Auckland", -36.85, 174.76), ("Apia", -13.83, -171.77), ("Papeete", -17.54, -149.57)]


def expect_fitted(lab_page, count):
    """Wait until all `count` pins are inside the map and span over 30% of its width or height."""

    def is_fitted():
        frame = lab_page.page.locator(".leaflet-container").bounding_box()
        pins = [pin.bounding_box() for pin in lab_page.page.locator(".atlas-pin").all()]
        if not frame or len(pins) != count or None in pins:
            return False
        relative_positions = [
            [(pin[a] + 13 - frame[a]) / frame[b] for pin in pins]
            for a, b in (("x", "width"), ("y", "height"))
        ]
        inside = all(0.02 < position < 0.98 for axis in relative_positions for position in axis)
        return inside and max(max(axis) - min(axis) for axis in relative_positions) > 0.3

    lab_page.wait_until(is_fitted)


def test_pins_route_and_list_stay_usable_when_tiles_are_refused(notebook, request_recorder):
    lab_page = notebook(TRIP.format(url=request_recorder.url, places=IBERIA) + "chat")
    lab_page.run_cell(0)
    expect_fitted(lab_page, 3)
    lab_page.expect_text("Map tiles did not load")
    lab_page.expect_text("Test tiles")
    expect(lab_page.chat.locator("path.leaflet-interactive")).to_be_visible()
    lab_page.chat.get_by_role("img", name="2. Madrid").hover()
    expect(lab_page.chat.locator(".atlas-pin-card:visible")).to_contain_text("Worth it")
    lab_page.get_button("Remove Madrid").click()
    expect(lab_page.chat.locator(".atlas-pin")).to_have_text(["1", "2"])
    assert lab_page.evaluate("[stop['name'] for stop in chat.state['itinerary']['stops']]") == [
        "Lisbon",
        "Barcelona",
    ]
    assert request_recorder.paths


def test_the_divider_drags_and_the_map_goes_below_when_narrow(notebook, page, request_recorder):
    lab_page = notebook(TRIP.format(url=request_recorder.url, places=PACIFIC) + "chat")
    lab_page.run_cell(0)
    expect_fitted(lab_page, 3)
    pane = lab_page.chat.get_by_role("complementary")
    before = pane.bounding_box()
    lab_page.chat.get_by_role("separator").hover()
    page.mouse.down()
    page.mouse.move(before["x"] - 200, before["y"] + 200)
    page.mouse.up()
    assert pane.bounding_box()["width"] > before["width"] + 150
    expect_fitted(lab_page, 3)
    page.set_viewport_size({"width": 600, "height": 1600})
    lab_page.wait_until(lambda: pane.bounding_box()["y"] > lab_page.message_input.bounding_box()["y"])
    expect_fitted(lab_page, 3)


def test_a_map_made_in_a_closed_tab_fits_once_it_is_opened(notebook, page, request_recorder):
    for expression in ("chat", "chat.map"):
        tabs = f"import ipywidgets as w\nw.Tab([w.Label('First'), {expression}], titles=['One', 'Two'])"
        lab_page = notebook(TRIP.format(url=request_recorder.url, places=IBERIA) + tabs)
        lab_page.run_cell(0)
        page.locator(".leaflet-container").wait_for(state="attached")
        page.get_by_role("tab", name="Two").click()
        expect_fitted(lab_page, 3)
        is_covered_script = """map => {
            const frame = map.getBoundingClientRect();
            const tiles = [...map.querySelectorAll(".leaflet-tile")].map((t) => t.getBoundingClientRect());
            return tiles.some((t) => t.left <= frame.left && t.top <= frame.top)
                && tiles.some((t) => t.right >= frame.right && t.bottom >= frame.bottom);
        }"""
        page.wait_for_function(is_covered_script, arg=page.locator(".leaflet-container").element_handle())
        lab_page.save()


def test_hundreds_of_pins_follow_the_map_and_the_list_reaches_them_all(notebook, request_recorder):
    stops = [(f"Place {n}", 37 + n // 20 / 3, -9 + n % 20 / 3) for n in range(300)]
    shorten = "del chat.state['itinerary']['stops'][3:]"
    lab_page = notebook(
        TRIP.format(url=request_recorder.url, places=stops) + "chat", "import time; time.sleep(99)", shorten
    )
    lab_page.run_cell(0)
    pins, frame = lab_page.chat.locator(".atlas-pin"), lab_page.chat.locator(".leaflet-container")
    expect(pins).to_have_count(300)
    lab_page.get_button("Remove Place 299").click()
    expect(pins).to_have_count(299)
    lab_page.chat.get_by_role("button", name="151 Place 150").click()
    selected_pin = lab_page.chat.get_by_role("img", name="151. Place 150")

    def is_centred():
        pin, box = selected_pin.bounding_box(), frame.bounding_box()
        axes = [("x", "width"), ("y", "height")]
        return pin and all(abs(pin[a] - box[a] + (pin[size] - box[size]) / 2) < 3 for a, size in axes)

    lab_page.wait_until(is_centred)
    selected_pin.hover()
    expect(lab_page.chat.locator(".atlas-pin-card:visible")).to_contain_text("Place 150")

    def get_pin_distance():
        return pins.evaluate_all(
            "all => all[151].getBoundingClientRect().x - all[150].getBoundingClientRect().x"
        )

    before = get_pin_distance()
    lab_page.run_cell(1)  # block the kernel: pins must be repositioned without it
    lab_page.chat.get_by_role("button", name="Zoom out").click()
    lab_page.wait_until(lambda: abs(get_pin_distance() - before / 2) < 3)
    lab_page.execute_command("kernelmenu:interrupt")
    lab_page.expect_cell_output(1, "KeyboardInterrupt")
    lab_page.evaluate("1")
    lab_page.run_cell(2)
    expect(pins).to_have_text(["1", "2", "3"])
