"""Surfaces that together use every built-in component."""

from atlas_widgets import ui

PHOTO = "https://photos.example/harbour.jpg"
SALES = [
    {"month": month, "online": online, "in_store": in_store}
    for month, online, in_store in [
        ("Jan", 1200, 900),
        ("Feb", 1850, 1100),
        ("Mar", 1600, 1400),
        ("Apr", 2400, 1250),
        ("May", 2900, 1500),
    ]
]
SHARES = [{"label": "Rail", "value": 46}, {"label": "Air", "value": 31}, {"label": "Coach", "value": 23}]
POINTS = [{"km": 80 * n, "fare": 20 + 9 * n + 14 * (n % 3), "by": ["Rail", "Air"][n % 2]} for n in range(14)]
FARES = [
    {"carrier": "Northwind", "departs": "07:10", "stops": 0, "fare": 129},
    {"carrier": "Azul", "departs": "11:45", "stops": 1, "fare": 94.5},
    {"carrier": "Meridian", "departs": "18:30", "stops": None, "fare": 1210},
]
TONES = ["neutral", "info", "success", "warning", "danger"]

SHOWCASE = {
    "words": ui.Stack(
        ui.Column(ui.Overline("Day 2"), ui.Heading("Along the river", level=2), "Three stops, all on foot."),
        ui.Row(ui.Badge(tone.title(), tone=tone) for tone in TONES),
        ui.Text("Start **early**, and bring `cash`."),
        ui.BulletList(["Market hall", "Tile museum"]),
        ui.Callout("The museum closes on Mondays.", title="Before you go", tone="warning"),
        ui.Callout("Tickets are on your phone."),
        ui.Row(ui.Icon("locationOn"), "A long line beside an icon stays beside it, and wraps within itself."),
    ),
    "figures": ui.Column(
        ui.Grid(
            ui.StatCard("Revenue", 48294, delta="+12%", trend="up", caption="on May"),
            ui.StatCard("Refunds", "3.1%", delta="-0.4", trend="down", tone="success"),
            ui.StatCard("Orders", 1204),
            ui.StatCard("Rating", 4.7, caption="312 reviews"),
            columns=4,
        ),
        ui.Section(
            ui.ProgressBar(64, label="Spent"),
            ui.ProgressBar(3, max=4, label="Booked", tone="success"),
            title="Budget",
            description="For the whole trip",
        ),
        ui.Divider(),
        ui.DataTable(
            FARES,
            columns=["carrier", "departs", "stops", ui.TableColumn("fare", currency="EUR")],
            caption="Fares",
        ),
    ),
    "form": ui.Surface(
        ui.Column(
            ui.Row(ui.TextField("Name", value=ui.bind("/name")), ui.TextField("Code", variant="obscured")),
            ui.TextField("Notes", variant="longText"),
            ui.Row(
                ui.DateTimeInput("Arrival", value=ui.bind("/day"), enable_date=True),
                ui.Slider("Nights", value=ui.bind("/nights"), min=1, max=14),
            ),
            ui.ChoicePicker("Room", options=["Single", "Double"], value=["Double"]),
            ui.ChoicePicker(
                "Extras",
                options=["Breakfast", "Parking", "Late check-out"],
                value=["Parking"],
                variant="multipleSelection",
                display_style="chips",
                filterable=True,
            ),
            ui.CheckBox("Send me the receipt", value=True),
            ui.ChoiceChips(["Cheaper", "More central"], label="Or ask for", action="steer"),
            ui.Row(
                ui.Button("Book", action="book", variant="primary"),
                ui.Button("Later", action="later"),
                ui.Button("Terms", action=ui.open_url("https://hotel.example"), variant="borderless"),
            ),
        ),
        data={"name": "Ada", "day": "2027-03-05", "nights": 3},
    ),
    "media": ui.Tabs(
        ui.Tab(
            "Pictures",
            ui.Column(
                ui.Image(PHOTO, description="The harbour", variant="header"),
                ui.Row(
                    [ui.Image(PHOTO, variant=variant) for variant in ("icon", "avatar", "smallFeature")],
                    ui.Divider(axis="vertical"),
                    ui.Icon(ui.SvgPath("M12 3 22 21H2z")),
                    align="center",
                ),
                ui.AudioPlayer("https://sounds.example/tour.mp3", description="Audio tour"),
                ui.List([ui.Card(f"Stop number {n}") for n in range(1, 8)], direction="horizontal"),
                ui.Modal(ui.Button("Watch", action="watch"), ui.Video("https://films.example/tour.mp4")),
            ),
        ),
        ui.Tab("Notes", "Nothing yet."),
    ),
    "bars": ui.Grid(
        ui.BarChart(SALES, x="month", y=["online", "in_store"], title="Sales", y_label="EUR"),
        ui.HorizontalBarChart(SALES, x="month", y=["online", "in_store"], stacked=True, title="Stacked"),
    ),
    "curves": ui.Column(
        ui.LineChart(SALES, x="month", y=["online", "in_store"], title="Trend"),
        ui.Row(
            ui.DonutChart(SHARES, title="Journeys"),
            ui.ScatterChart(POINTS, x="km", y="fare", group="by", title="Fare by distance"),
        ),
    ),
}
