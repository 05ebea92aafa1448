from dataclasses import dataclass

from norms.errors import UserError

DOCUMENT_UNITS = ("lines", "paragraphs", "files")
RANGES = {
    "dimensions": (2, 10_000),
    "window": (1, 50),
    "min_count": (1, 10**6),
    "max_words": (10, 1_000_000),
    "epochs": (1, 100),
    "threads": (1, 64),
    "seed": (0, 2**32 - 1),
}


@dataclass(frozen=True)
class BuildSettings:
    method: str = "ppmi-svd"
    dimensions: int | None = None  # None stands for the method's own default
    window: int = 5
    min_count: int = 5
    max_words: int = 100_000
    epochs: int = 5
    documents: str = "lines"
    encoding: str | None = None
    # gensim repeats itself exactly only on one thread.
    threads: int = 1
    seed: int = 0

    def __post_init__(self) -> None:
        for name, (least, most) in RANGES.items():
            if (value := getattr(self, name)) is not None and not least <= value <= most:
                raise UserError(
                    f"The {name.replace('_', ' ')} setting must be from {least:,} to {most:,}, not {value:,}."
                )
        if self.documents not in DOCUMENT_UNITS:
            raise UserError(f"Documents are one of {', '.join(DOCUMENT_UNITS)}, not “{self.documents}”.")
