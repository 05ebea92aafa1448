"""Starting from McRae's norms."""

from django.contrib.auth.models import User
from django.db import transaction

from norms import mcrae
from norms.access import projects_of
from norms.formats import NormTable
from norms.formats.reading import parse_norms
from norms.models import Project, Role
from norms.projects.actions import create_project, free_name
from norms.sources import Provenance
from workflows.importing.norm_sets import import_table


def mcrae_norms() -> tuple[NormTable, Provenance]:
    data = mcrae.download()
    return parse_norms(data), mcrae.credited(Provenance.of(mcrae.FILE_NAME, data))


def start_from_mcrae(*, by: User) -> Project:
    """Start the project. A second click opens the one that the first made."""
    table, provenance = mcrae_norms()
    name = mcrae.PROJECT_NAME
    with transaction.atomic():
        own = projects_of(by).filter(role=Role.ADMIN, sources__sha256=provenance.sha256, name__startswith=name)
        project = own.first() or create_project(name=free_name(name), by=by)
        import_table(project=project, table=table, provenance=provenance, by=by)
    return project
