from django.urls import include, path

from publishing.exports import views
from publishing.exports.formats import Purpose

routes = [
    *(path(f"{purpose}/", views.export, {"purpose": purpose}, name=purpose.value) for purpose in Purpose),
    path("export/<slug:format>/", views.download, name="download"),
    path("export/<slug:format>/preview/", views.preview, name="export-preview"),
    path("prediction-files/", views.predictions, name="prediction-file"),
    path("prediction-files/new/", views.prepare_predictions, name="prepare-predictions"),
    path("prediction-files/<int:pk>/", views.download_predictions, name="download-predictions"),
]
urlpatterns = [path("p/<slug:slug>/", include(routes))]
