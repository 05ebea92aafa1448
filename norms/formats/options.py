from dataclasses import dataclass


@dataclass(frozen=True)
class ReadOptions:
    """What the user says about a file. A column is given by its name or by its number, counted from 1."""

    concept: str | int | None = None
    feature: str | int | None = None
    frequency: str | int | None = None
    participant: str | int | None = None
    min_frequency: float | None = None
    sheet: str | None = None
    transpose: bool = False
    encoding: str | None = None


NO_OPTIONS = ReadOptions()
