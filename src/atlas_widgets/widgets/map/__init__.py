"""The itinerary map."""
