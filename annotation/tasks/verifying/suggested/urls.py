from django.urls import include, path

from annotation.tasks.verifying.suggested import views

routes = [
    path("model/suggestions/<int:pk>/ask-all/", views.ask_all, name="ask-all-suggestions"),
    path("concepts/<int:pk>/add-feature/", views.add_feature, name="add-feature"),
]
urlpatterns = [path("p/<slug:slug>/", include(routes))]
