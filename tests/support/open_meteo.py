"""Open-Meteo's place search and forecast on loopback, in the shapes that its documentation gives."""

import json
import threading
from datetime import date, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

FIELDS = ("name", "admin1", "country_code", "population", "timezone", "latitude", "longitude")
PLACES = [
    ("Portland", "Oregon", "US", 650000, "America/Los_Angeles", 45.5, -122.7),
    ("Portland", "Maine", "US", 66000, "America/New_York", 43.7, -70.3),
    ("Bergen", "Vestland", "NO", 290000, "Europe/Oslo", 60.4, 5.3),
    ("Самарканд", "Самаркандская область", "UZ", 500000, "Asia/Samarkand", 39.7, 67.0),
    ("Самара", "Самарская область", "RU", 1100000, "Europe/Samara", 53.2, 50.2),
    ("三亚", "海南", "CN", 1000000, "Asia/Shanghai", 18.2, 109.5),
]


class OpenMeteo(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        self.server.queries.append(query)
        status, body = self.server.fault or (200, json.dumps((search if url.path == "/v1/search" else forecast)(query)))
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


def search(query):
    found = [
        dict(zip(FIELDS, each, strict=True)) for each in PLACES if each[0].lower().startswith(query["name"].lower())
    ]
    return {"generationtime_ms": 0.5} | ({"results": found} if found else {})


def forecast(query):
    """Clear today, and rain on every other day from tomorrow. The last of 16 days has no values."""
    days = [date.today() + timedelta(ahead) for ahead in range(int(query["forecast_days"]))]
    current = {"temperature_2m": -1.2, "relative_humidity_2m": 81, "wind_speed_10m": 22.3, "weather_code": 0}
    daily = {
        "weather_code": [61 if ahead % 2 else 0 for ahead in range(15)],
        "temperature_2m_min": [-3.4] * 15,
        "temperature_2m_max": [2.2] * 15,
        "precipitation_probability_max": [80 if ahead % 2 else 0 for ahead in range(15)],
        "wind_speed_10m_max": [30.1] * 15,
        "sunrise": [f"{day}T08:05" for day in days],
        "sunset": [f"{day}T16:30" for day in days],
    }
    return {
        "current": {name: current[name] for name in query["current"].split(",")},
        "daily": {"time": list(map(str, days))}
        | {name: [*daily[name], None][: len(days)] for name in query["daily"].split(",")},
    }


@pytest.fixture
def open_meteo(monkeypatch):
    """Ask for it before the guard, which reads the settings."""
    with ThreadingHTTPServer(("127.0.0.1", 0), OpenMeteo) as server:
        server.queries, server.fault = [], None
        monkeypatch.setenv("SAYSO_WEATHER__GEOCODING_URL", f"http://127.0.0.1:{server.server_port}/v1/search")
        monkeypatch.setenv("SAYSO_WEATHER__FORECAST_URL", f"http://127.0.0.1:{server.server_port}/v1/forecast")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
