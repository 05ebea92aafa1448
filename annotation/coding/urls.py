from django.urls import include, path

from annotation.coding import progress_views, screen_views, views
from annotation.coding.samples import views as sample_views

routes = [
    path("coding/", progress_views.words, name="coding"),
    path("coding/propose/", progress_views.propose, name="propose-coding"),
    path("coding/progress/", progress_views.progress, name="coding-progress"),
    path("coding/jobs/<int:pk>/cancel/", progress_views.cancel, name="cancel-coding"),
    path("coding/words/<int:pk>/", screen_views.screen, name="code-word"),
    path("coding/words/<int:pk>/decide/", screen_views.decide, name="decide-codes"),
    path("coding/words/<int:pk>/answers/", screen_views.answers_behind, name="coded-answers"),
    path("coding/queue/", screen_views.queue_screen, name="coding-queue"),
    path("coding/duplicates/", progress_views.likely_duplicates, name="duplicates"),
    path("coding/options/", screen_views.feature_options, name="coding-options"),
    path("coding/features/", progress_views.features, name="coded-features"),
    path("coding/features/<int:pk>/", progress_views.feature, name="coded-feature"),
    path("coding/publish/", sample_views.publish, name="publish-sample"),
    path("coding/sample/", sample_views.sample, name="sample"),
    path("coding/sample/free-text/", sample_views.free_text, name="free-text"),
    path("write-ins/", progress_views.write_in_queue, name="write-ins"),
    path("write-ins/<int:pk>/", views.decide_write_in, name="decide-write-in"),
    path("features/<int:pk>/edit/", views.edit_feature, name="edit-feature"),
    path("features/<int:pk>/retire/", views.retire_feature, name="retire-feature"),
]
urlpatterns = [path("p/<slug:slug>/", include(routes))]
