from django.urls import include, path

from publishing.releases import views

routes = [
    path("releases/", views.releases, name="releases"),
    path("releases/new/", views.make_release, name="make-release"),
    path("releases/compare/", views.compare_releases, name="compare-releases"),
    path("releases/compare/download/", views.download_differences, name="download-differences"),
    path("releases/<int:pk>/", views.release, name="release"),
    path("releases/<int:pk>/figure/", views.release_figure, name="release-figure"),
    path("releases/<int:pk>/cancel/", views.cancel_release, name="cancel-release"),
    path("releases/<int:pk>/download/", views.download_release, name="download-release"),
]
urlpatterns = [path("p/<slug:slug>/", include(routes))]
