"""The example's CSV data files."""

import csv
from importlib.resources import files


def read_table(name: str) -> list[dict[str, str]]:
    lines = files(__name__).joinpath(name).read_text(encoding="utf-8").splitlines()
    return list(csv.DictReader(line for line in lines if not line.startswith("#")))
