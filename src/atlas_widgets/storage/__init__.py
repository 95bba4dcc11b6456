"""On-disk storage under `ATLAS_HOME`."""
