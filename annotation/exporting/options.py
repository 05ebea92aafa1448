from dataclasses import dataclass

DEFAULT_TOP = 20
MAX_TOP = 10_000


@dataclass(frozen=True, kw_only=True)
class ExportOptions:
    include_false: bool = False
    additions_only: bool = False
    imported_columns: bool = False
    raw: bool = False
    top: int = DEFAULT_TOP  # predictions for each word
