"""The demo model's rules for TripPlanner and ExperienceCurator."""
