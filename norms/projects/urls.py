from django.urls import include, path

from norms.projects import views

routes = [
    path("settings/", views.project_settings, name="project-settings"),
    path("settings/delete/", views.delete, name="delete-project"),
]
urlpatterns = [
    path("", views.home, name="home"),
    path("start/", views.landing, name="landing"),
    path("p/<slug:slug>/", include(routes)),
]
