"""The demo model's rules for TripArchitect."""
