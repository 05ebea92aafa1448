from django.urls import include, path

from annotation.views import exporting, measures, releases

in_project = [
    path("export/", exporting.export, name="export"),
    path("export/<slug:format>/", exporting.download, name="download"),
    path("prediction-files/", exporting.predictions, name="prediction-file"),
    path("prediction-files/new/", exporting.prepare_predictions, name="prepare-predictions"),
    path("prediction-files/<int:pk>/", exporting.download_predictions, name="download-predictions"),
    path("releases/", releases.releases, name="releases"),
    path("releases/new/", releases.make_release, name="make-release"),
    path("releases/compare/", releases.compare_releases, name="compare-releases"),
    path("releases/compare/download/", releases.download_differences, name="download-differences"),
    path("releases/<int:pk>/", releases.release, name="release"),
    path("releases/<int:pk>/cancel/", releases.cancel_release, name="cancel-release"),
    path("releases/<int:pk>/download/", releases.download_release, name="download-release"),
    path("concepts/<int:pk>/measures/", measures.concept_measures, name="concept-measures"),
    path("features/<int:pk>/measures/", measures.feature_measures, name="feature-measures"),
]

urlpatterns = [path("p/<slug:slug>/", include(in_project))]
