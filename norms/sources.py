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

    @classmethod
    def of(
        cls, name: str, data: bytes, citation: str = "", terms: str = "", options: ReadOptions | None = None
    ) -> "Provenance":
        name = name.encode(errors="replace").decode()[-255:]
        return cls(name, hashlib.sha256(data).hexdigest(), citation, terms, options)

    def store(self, project: Project, by: User | None, report: dict) -> Source:
        return Source.objects.create(**self.source_fields(project, by, report))

    def source_fields(self, project: Project, by: User | None, report: dict) -> dict[str, Any]:
        given = asdict(self.options) if self.options else {}
        options = {key: value for key, value in given.items() if value or (key, value) == ("header_row", 0)}
        details = {"name": self.name, "sha256": self.sha256, "citation": self.citation, "terms": self.terms}
        return {**details, "project": project, "created_by": by, "report": {**for_pages(report), "options": options}}


def for_pages(report: dict) -> dict:
    """A report as it is kept. Only pages show it again, and they have forms where commands have flags."""
    return {**report, "warnings": list(map(without_flags, report["warnings"]))} if "warnings" in report else report
