"""What all results share."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from ._names import camel_case, snake_case


@dataclass(repr=False, eq=False)
class Result:
    """`details` holds the filter's scalar results. Each is also an attribute, in snake case."""

    details: dict[str, Any]

    @property
    def converged(self) -> bool:
        """Whether the measured error is within the tolerance. A closed form has none."""
        return bool(self.details.get("Converged", True))

    def __getattr__(self, name: str) -> Any:
        details = vars(self).get("details", {})
        if name.startswith("_") or camel_case(name) not in details:
            raise AttributeError(f"This {type(self).__name__} has no {name!r}.")
        return details[camel_case(name)]

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *map(snake_case, self.details)})

    def __repr__(self) -> str:
        lines = {snake_case(name): value for name, value in self.details.items()}
        for field in fields(self):
            if isinstance(value := getattr(self, field.name), np.ndarray):
                lines[field.name] = f"array of shape {value.shape}"
        return type(self).__name__ + "".join(f"\n  {key}: {text}" for key, text in lines.items())
