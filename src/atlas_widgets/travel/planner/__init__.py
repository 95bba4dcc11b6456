"""TripPlanner and ExperienceCurator: flights, hotels and things to do."""
