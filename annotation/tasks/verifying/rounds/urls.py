from django.urls import include, path

from annotation.tasks.verifying.rounds import views

routes = [
    path("", views.rounds, name="rounds"),
    path("progress/", views.round_progress, name="round-progress"),
    path("workload/", views.round_workload, name="round-workload"),
    path("train/", views.start_round, name="start-round"),
    path("propose/", views.propose_again, name="propose-again"),
    path("cancel/", views.cancel_round, name="cancel-round"),
    path("stop/", views.stop_going_on, name="stop-going-on"),
    path("ask-feature/<int:pk>/", views.ask_feature, name="ask-feature"),
    path("runs/<int:number>/use/", views.use_run, name="use-run"),
]
urlpatterns = [path("p/<slug:slug>/model/", include(routes))]
