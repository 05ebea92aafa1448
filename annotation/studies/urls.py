from django.urls import include, path

from annotation.studies import link_views, participant_views

in_project = [
    path("consent/", participant_views.consent, name="consent"),
    path("raters/<int:pk>/", link_views.rater, name="rater"),
    path("study/links/", link_views.study_list, name="studies"),
    path("study/links/budget/", link_views.budget, name="study-budget"),
    path("study/links/<int:pk>/", link_views.study, name="study"),
    path("study/links/<int:pk>/state/", link_views.set_study_state, name="set-study-state"),
    path("study/links/<int:pk>/ids/", link_views.private_file, name="private-file"),
    path("study/links/<int:pk>/ids/delete/", link_views.delete_ids, name="delete-ids"),
]
in_study = [
    path("", participant_views.entry, name="study-entry"),
    path("attention/", participant_views.attention, name="study-attention"),
    path("done/", participant_views.done, name="study-done"),
]
urlpatterns = [path("p/<slug:slug>/", include(in_project)), path("s/<slug:token>/", include(in_study))]
