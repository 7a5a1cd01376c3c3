"""The description of a model that a method lacks."""

from dataclasses import dataclass


@dataclass(frozen=True)
class MissingDependency:
    message: str
    action_label: str | None
    """The label of a button that downloads it; None if only the user can provide it."""
