"""Two ways to start without a file of one's own."""

import tomllib
from importlib.resources import files

from django.contrib.auth.models import User
from django.db import transaction

from norms import mcrae
from norms.access import projects_of
from norms.formats import NormTable, Pair
from norms.formats.reading import parse_norms
from norms.models import Project, Role
from norms.projects.actions import MAX_NAME_LENGTH, create_project, find_project
from norms.sources import Provenance
from workflows.importing.norm_sets import import_table

DEMO_NAME = "Model-written sample"
DEMO_TERMS = "A model-written demo for trying Normsmith out. No people listed these features: do not use it as data."


def mcrae_norms() -> tuple[NormTable, Provenance]:
    data = mcrae.download()
    return parse_norms(data), mcrae.credited(Provenance.of(mcrae.FILE_NAME, data))


def demo_norms() -> tuple[NormTable, Provenance]:
    data = files("workflows.importing").joinpath("demo.toml").read_bytes()
    pairs = [
        Pair(concept, feature, type=kind)
        for kind, features in tomllib.loads(data.decode()).items()
        for feature, concepts in features.items()
        for concept in concepts.split()
    ]
    provenance = Provenance.of(DEMO_NAME.lower(), data, terms=DEMO_TERMS, shareable=True, model_written=True)
    return NormTable(sorted(pairs)), provenance


def free_name(wanted: str) -> str:
    stem = " ".join(wanted.split())[: MAX_NAME_LENGTH - 5] or "Norms"
    names = (stem if number == 1 else f"{stem} {number}" for number in range(1, 10_000))
    return next(name for name in names if not find_project(name))


def _project_from(by: User, name: str, table: NormTable, provenance: Provenance, *, is_demo: bool) -> Project:
    """Start the project. A second click opens the one that the first made."""
    with transaction.atomic():
        own = projects_of(by).filter(role=Role.ADMIN, sources__sha256=provenance.sha256, name__startswith=name)
        project = own.first() or create_project(name=free_name(name), by=by, is_demo=is_demo)
        import_table(project=project, table=table, provenance=provenance, by=by)
    return project


def start_from_mcrae(*, by: User) -> Project:
    return _project_from(by, mcrae.PROJECT_NAME, *mcrae_norms(), is_demo=False)


def start_from_demo(*, by: User) -> Project:
    return _project_from(by, DEMO_NAME, *demo_norms(), is_demo=True)
