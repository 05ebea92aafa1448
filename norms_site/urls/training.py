from django.urls import include, path

from annotation.views import rounds, simulations
from modelling.views import runs

_routes = [
    path("", rounds.rounds, name="rounds"),
    path("progress/", rounds.round_progress, name="round-progress"),
    path("workload/", rounds.round_workload, name="round-workload"),
    path("train/", rounds.start_round, name="start-round"),
    path("propose/", rounds.propose_again, name="propose-again"),
    path("cancel/", rounds.cancel_round, name="cancel-round"),
    path("ask-feature/<int:pk>/", rounds.ask_feature, name="ask-feature"),
    path("runs/<int:number>/", runs.run, name="run"),
    path("runs/<int:number>/use/", rounds.use_run, name="use-run"),
    path("settings/", runs.model_settings, name="model-settings"),
    path("simulations/", simulations.simulate, name="simulate"),
    path("simulations/<int:pk>/", simulations.simulation, name="simulation"),
    path("simulations/<int:pk>/cancel/", simulations.cancel_simulation, name="cancel-simulation"),
]

urlpatterns = [path("p/<slug:slug>/model/", include(_routes))]
