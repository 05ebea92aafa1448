from django.urls import include, path

from modelling.project_spaces.vector_download import progress_notice
from norms_site.outages import health
from norms_site.overview.views import choose_goal, overview

# Routes are tried in order, and nearly all of a crowd's requests are answers.
JOBS = [
    "annotation.work",
    "annotation.tasks.verifying",
    "annotation.tasks.verifying.rounds",
    "annotation.tasks.verifying.suggested",
    "annotation.tasks.listing",
    "annotation.studies",
    "annotation.audits",
    "annotation.blocks",
    "annotation.coding",
    "annotation.language_model",
    "annotation.words",
    "annotation.pictures",
    "annotation.presentation",
    "annotation.offline",
    "modelling.runs",
    "modelling.suggestions",
    "modelling.language_model",
    "modelling.simulations",
    "modelling.project_spaces",
    "modelling.explorer",
    "norms.people",
    "norms.projects",
    "workflows.importing",
    "workflows.planning",
    "norms.browsing",
    "publishing.exports",
    "publishing.fitness",
    "publishing.releases",
    "publishing.stimuli",
    "workflows",
    "norms_site.api",
]
urlpatterns = [
    *(path("", include(f"{job}.urls")) for job in JOBS),
    path("p/<slug:slug>/", overview, name="project"),
    path("p/<slug:slug>/goal/", choose_goal, name="choose-goal"),
    path("vectors/", progress_notice, name="vector-download"),
    path("healthz", health, name="health"),
]
handler500 = "annotation.studies.participant_views.server_error"
