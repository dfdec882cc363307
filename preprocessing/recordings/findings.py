"""Something about a recording that its owner should know."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    kind: str
    what: str
    advice: str
