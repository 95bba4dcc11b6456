import subprocess
import sys

import airportsdata
import pytest

from atlas_widgets import ToolError
from atlas_widgets.travel import cities, find_city
from atlas_widgets.travel.data import read_table
from atlas_widgets.travel.formatting import normalize_name
from atlas_widgets.travel.geometry import compute_distance_km

# Expected airport of each city. Written by a language model without a reference source.
EXPECTED_AIRPORTS = """
Lisbon LIS, Porto OPO, Faro FAO, Berlin BER, Munich MUC, München MUC, Frankfurt FRA, frankfurt am main FRA,
Cologne CGN, Dusseldorf DUS, Hamburg HAM, Bremen BRE, Vienna VIE, Zürich ZRH, Geneva GVA, Bern BRN,
Graz GRZ, Amsterdam AMS, Eindhoven EIN, Brussels BRU, Paris CDG, Nice NCE, Lyon LYS, Bordeaux BOD,
Montpellier MPL, Lille LIL, London LHR, Manchester MAN, Birmingham BHX, Cardiff CWL, Aberdeen ABZ,
Leeds LBA, Dublin DUB, Madrid MAD, Barcelona BCN, Seville SVQ, Sevilla SVQ, Valencia VLC, malaga AGP,
Alicante ALC, Rome FCO, Milan MXP, Venice VCE, Venezia VCE, Florence FLR, Naples NAP, Napoli NAP, Turin TRN,
Catania CTA, Bari BRI, Athens ATH, Istanbul IST, Izmir ADB, Prague PRG, Warsaw WAW, Krakow KRK, Kraków KRK,
Łódź LCJ, Wrocław WRO, Budapest BUD, Bucharest OTP, Belgrade BEG, Tirana TIA, Copenhagen CPH, Stockholm ARN,
Gothenburg GOT, Oslo OSL, Tromso TOS, Helsinki HEL, Tampere TMP, Reykjavik KEF, Kyiv KBP, Moscow SVO,
Saint Petersburg LED, St. Petersburg LED, New York JFK, NYC JFK, Los Angeles LAX, San Francisco SFO,
Chicago ORD, Washington IAD, Miami MIA, Dallas DFW, Houston IAH, Seattle SEA, Las Vegas LAS, St. Louis STL,
Tampa TPA, Baltimore BWI, Pittsburgh PIT, Cleveland CLE, Kansas City MCI, San Antonio SAT, Anchorage ANC,
Charlotte CLT, Indianapolis IND, Raleigh RDU, Milwaukee MKE, Albuquerque ABQ, Fort Lauderdale FLL,
Newark EWR, Columbus CMH, Toronto YYZ, Vancouver YVR, Montréal YUL, Halifax YHZ, Edmonton YEG, Winnipeg YWG,
Victoria YYJ, Mexico City MEX, Guadalajara GDL, Havana HAV, Nassau NAS, Panama City PTY, Bogota BOG,
Lima LIM, Santiago SCL, La Paz LPB, Buenos Aires EZE, Rio de Janeiro GIG, Sao Paulo GRU, Brasília BSB,
Caracas CCS, Cairo CAI, Marrakesh RAK, Tunis TUN, Dakar DSS, Nairobi NBO, Kigali KGL, Kampala EBB,
Cape Town CPT, Durban DUR, Dubai DXB, Doha DOH, Muscat MCT, Beirut BEY, Tehran IKA, Tel Aviv TLV, Delhi DEL,
Mumbai BOM, Bangalore BLR, Chennai MAA, Kolkata CCU, Karachi KHI, Dhaka DAC, Bangkok BKK, Singapore SIN,
Bali DPS, Saigon SGN, Hong Kong HKG, Beijing PEK, Xian XIY, Guangzhou CAN, Seoul ICN, Busan PUS, Tokyo HND,
Kyoto KIX, Nagoya NGO, Fukuoka FUK, Sydney SYD, Melbourne MEL, Perth PER, Hobart HBA, Auckland AKL,
Christchurch CHC
"""


def test_a_city_gets_the_airport_that_a_traveller_means():
    expected = dict(entry.strip().rsplit(" ", 1) for entry in EXPECTED_AIRPORTS.split(","))
    assert {name: find_city(name).airport["iata"] for name in expected} == expected


@pytest.mark.parametrize(
    ("text", "label", "code"),
    [
        ("Paris, Texas", "Paris, Texas, United States", "PRX"),
        ("portland, me", "Portland, Maine, United States", "PWM"),
        ("London, Ontario, Canada", "London, Ontario, Canada", "YXU"),
        ("London, UK", "London, United Kingdom", "LHR"),
        ("San José, Costa Rica", "San José, Costa Rica", "SJO"),
        ("Cordoba, Argentina", "Cordoba, Argentina", "COR"),
        ("LGW", "London, United Kingdom", "LGW"),
        ("CIA", "Rome, Italy", "CIA"),
        ("vce", "Venice, Italy", "VCE"),
        ("MAD", "Madrid, Spain", "MAD"),
        ("Tokyo (NRT)", "Tokyo, Japan", "NRT"),
        ("Berlin Germany", "Berlin, Germany", "BER"),
        ("Barcelona, Catalonia, Spain", "Barcelona, Spain", "BCN"),
        ("London Gatwick Airport", "London, United Kingdom", "LGW"),
        ("TYO", "Tokyo, Japan", "HND"),
        ("Goa", "Goa, India", "GOI"),
        ("GOA", "Genoa, Italy", "GOA"),
    ],
)
def test_an_area_or_a_code_disambiguates_a_city(text, label, code):
    city = find_city(text)
    assert (city.label, city.airport["iata"]) == (label, code)


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("Lisbonn", "Lisbon, Portugal"),
        ("Paris, Italy", "Paris, France"),
        ("Japan", "Tokyo, Japan or Osaka"),
        ("Fiji", "Nadi, Fiji"),
        ("TXL", "No city"),
        ("", "IATA code"),
    ],
)
def test_an_unknown_city_is_rejected_with_advice(text, advice):
    with pytest.raises(ToolError, match=advice):
        find_city(text)


def test_each_well_known_city_is_near_its_airport():
    codes = airportsdata.load("IATA")
    for row in read_table("cities.csv"):
        city = find_city(f"{row['names'].partition(';')[0]}, {row['country']}")
        assert city.airport["iata"] == row["airport"] or row["airport"] not in codes
        assert compute_distance_km(city.centre, city.airport_point) < 90, city.label


def test_every_label_leads_back_to_a_city_with_that_label():
    codes = airportsdata.load("IATA").keys() - {"GSE", "HEW", "ISL", "NAY", "PNH", "SXF", "THF", "TXL"}
    labels = {find_city(code).label for code in codes}
    assert {
        label for label in labels if normalize_name(find_city(label).label) != normalize_name(label)
    } == set()


def test_making_the_agents_loads_no_heavy_library():
    script = (
        "import sys; from atlas_widgets.travel import *; trip_planner(); trip_architect();"
        "print(sys.modules.keys() & {'airportsdata', 'geopy', 'pandas', 'icalendar'})"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_a_listed_airport_missing_from_the_data_falls_back_to_the_nearest(monkeypatch):
    airports = dict(cities._load_airports())
    airports["XLS"] = airports.pop("LIS") | {"iata": "XLS"}
    monkeypatch.setattr(cities, "_load_airports", lambda: airports)
    [lisbon] = [city for city in cities._load_well_known_cities.__wrapped__() if city.name == "Lisbon"]
    assert lisbon.airport["iata"] == "XLS"
