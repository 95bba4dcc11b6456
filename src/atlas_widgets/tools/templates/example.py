"""The example definition in the Tools panel."""

from .definition_types import ToolDefinition

WEATHER_EXAMPLE = ToolDefinition(
    name="get_weather",
    description="Get the weather forecast for a city.",
    parameters=[
        {"name": "city", "type": "string", "required": True, "description": "The city's name"},
        {"name": "days", "type": "number", "required": False, "description": "How many days ahead"},
    ],
    template="""{
  "city": "{{city}}",
  "days_ahead": {{days}},
  "temperature_c": 21,
  "summary": "Sunny spells in {{city}}"
}""",
)
