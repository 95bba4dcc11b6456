"""Deterministic Hypothesis settings. `STRESS_SCALE=20` runs 20 times as many examples, with random seeds."""

import os

from hypothesis import HealthCheck, Phase, settings

SCALE = int(os.environ.get("STRESS_SCALE", 0))


def create_settings(example_count, *, shrinks=True, **options):
    """Pass `shrinks=False` for multithreaded tests: shrinking loses a failure that is not reproducible."""
    return settings(
        max_examples=example_count * (SCALE or 1),
        derandomize=not SCALE,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
        phases=[Phase.explicit, Phase.generate, *[Phase.shrink] * shrinks],
        **options,
    )
