"""The itinerary in shared state, and its projection onto a map."""
