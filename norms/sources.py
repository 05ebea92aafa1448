"""Where imported data came from."""

import hashlib
from dataclasses import asdict, dataclass
from typing import Any

from django.contrib.auth.models import User

from norms.formats import ReadOptions
from norms.formats.report import without_flags
from norms.models import Project, Source


@dataclass(frozen=True)
class Provenance:
    """Where a table came from."""

    name: str
    sha256: str
    citation: str = ""
    terms: str = ""
    options: ReadOptions | None = None
    shareable: bool | None = None  # None if nobody has said
    model_written: bool = False

    @classmethod
    def of(cls, name: str, data: bytes, *details: Any, **named_details: Any) -> "Provenance":
        """Describe a file by its name, its contents and the other fields."""
        name = name.encode(errors="replace").decode()[-255:]
        return cls(name, hashlib.sha256(data).hexdigest(), *details, **named_details)

    def store(self, project: Project, by: User | None, report: dict) -> Source:
        return Source.objects.create(**self.source_fields(project, by, report))

    def source_fields(self, project: Project, by: User | None, report: dict) -> dict[str, Any]:
        given = asdict(self.options) if self.options else {}
        options = {key: value for key, value in given.items() if value or (key, value) == ("header_row", 0)}
        details = {"name": self.name, "sha256": self.sha256, "citation": self.citation, "terms": self.terms}
        details_of_use = {"shareable": is_shareable(self.shareable, self.terms), "model_written": self.model_written}
        return {
            **details,
            **details_of_use,
            "project": project,
            "created_by": by,
            "report": {**for_pages(report), "options": options},
        }


def is_shareable(said: bool | None, terms: str) -> bool:
    """Say whether a release may pass a file on. Until someone says so, one that has terms of use may not."""
    return not terms if said is None else said


def for_pages(report: dict) -> dict:
    """Return a report as it is kept. Only pages show it again, and they have forms where commands have flags."""
    return {**report, "warnings": list(map(without_flags, report["warnings"]))} if "warnings" in report else report
