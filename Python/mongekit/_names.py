"""The filters' names, and Python's."""

from __future__ import annotations

import re
from typing import Any, get_args


def snake_case(name: str) -> str:
    """MaximumIterations and "As Given" are maximum_iterations and as_given."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])| ", "_", name).lower()


def camel_case(name: str) -> str:
    return name.title().replace("_", "")


def choose(option: str, value: object, choices: Any) -> int:
    """The place of a value in a Literal, which is its number in Core and in the filters."""
    names = get_args(choices)
    if not isinstance(value, str) or snake_case(value) not in names:
        raise ValueError(f"{option} must be one of {', '.join(map(repr, names))}, not {value!r}.")
    return names.index(snake_case(value))
