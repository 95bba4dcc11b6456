"""Strategies that mutate valid JSON, which reaches much more parser code than random JSON does."""

import copy

from hypothesis import strategies as st

_EDGE_CASE_STRINGS = [
    "",
    " ",
    "a",
    "__proto__",
    "constructor",
    "/",
    "~",
    "é😀",
    "\x00",
    "{",
    "null",
    "1e999",
]
_EDGE_CASE_NUMBERS = [0, 1, -1, 0.5, 2**53, -(2**70), 10**400, 1e308]
LEAVES = (
    st.none()
    | st.booleans()
    | st.sampled_from(_EDGE_CASE_NUMBERS)
    | st.sampled_from([*_EDGE_CASE_STRINGS, "\ud83d"])
)
JSON = st.recursive(
    LEAVES,
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(_EDGE_CASE_STRINGS), inner, max_size=2)
    ),
    max_leaves=4,
)


@st.composite
def mutate_json(draw, original, max_mutation_count=3):
    """Draw a copy of the list or dict `original` with values replaced, deleted, moved or duplicated."""
    mutated, rng = copy.deepcopy(original), draw(st.randoms(use_true_random=True))
    for _ in range(draw(st.integers(1, max_mutation_count))):
        if not (locations := list(_iter_locations(mutated))):
            break
        container, key = rng.choice(locations)
        match rng.choice(["replace", "replace", "drop", "borrow", "borrow", "rearrange"]):
            case "replace":
                container[key] = copy.deepcopy(draw(JSON))
            case "drop":
                del container[key]
            case "borrow":
                same_key_values = [other[name] for other, name in locations if name == key]
                container[key] = copy.deepcopy(rng.choice(same_key_values))
            case "rearrange" if isinstance(mutated, list):
                moved_item = rng.choice([mutated.pop, mutated.__getitem__])(rng.randrange(len(mutated)))
                mutated.insert(rng.randint(0, len(mutated)), copy.deepcopy(moved_item))
    return mutated


def _iter_locations(value):
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for key in keys:
        yield value, key
        yield from _iter_locations(value[key])
