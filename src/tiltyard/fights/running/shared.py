"""What a fight itself holds, such as a distance, in words."""

from fractions import Fraction
from typing import Any

from tiltyard import names
from tiltyard.rules import System, conditions
from tiltyard.rules.chances import spell


def shared_name(system: System, field: str) -> str:
    """A plain value has no field's name to go by, so a system's `wording` may give one for "shared"."""
    if field == "condition":
        return system.wording.get("shared", "shared state")
    return system.wording.get(field, names.words(field))


def shared_in_words(system: System, now: Any, before: Any = None) -> list[str]:
    """A phrase for each field, such as "distance: 24"; or only for those that differ from `before`."""
    earlier = {} if before is None else conditions.fields_of(before)
    return [
        f"{shared_name(system, name)}: {_spelled(value)}"
        for name, value in ({} if now is None else conditions.fields_of(now)).items()
        if name not in earlier or earlier[name] != value
    ]


def _spelled(value: Any) -> str:
    return f"{float(value):.10g}" if isinstance(value, Fraction | float) else spell(value)
