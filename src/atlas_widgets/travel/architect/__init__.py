"""TripArchitect: a plan built one stop at a time."""
